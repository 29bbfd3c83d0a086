/* What standalone.c is to a reproducer, for the checks that run inside mpimark. */
#include "check.h"
#include "written.h"
#include "data.h"
#include "files.h"
#include "heap.h"
#include "operations.h"

#include <signal.h>

#include "data.c"
#include "files.c"
#include "heap.c"
#include "operations.c"

/* In the order of `Event` in mod.rs. */
enum event { MISMATCH, FAILED_CALL, MACHINE_FAILURE, ABSENT, OBSERVATION, EXCUSE };

MPI_Comm world;
int rank, ranks;
const char *scratch;
char *program, **program_arguments;
#ifdef HAS_MPI_SESSION_INIT
MPI_Session session;
#endif
static void (*report)(enum event, const char *text, int code);
static int faults;

void mpimark_enter(MPI_Comm comm, const char *file, char **command, void (*listener)(enum event, const char *, int)) {
    world = comm, scratch = file, program = command[0], program_arguments = command + 1;
    report = listener, faults = 0;
    PMPI_Comm_rank(world, &rank);
    PMPI_Comm_size(world, &ranks);
}

void mismatch(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    if (!faults++) vsnprintf(text, sizeof text, format, arguments), report(MISMATCH, text, 0);
    va_end(arguments);
}

void require_success(const char *call, int code) {
    if (code != MPI_SUCCESS) report(FAILED_CALL, call, code);
}

_Noreturn void machine_failure(const char *subject) { report(MACHINE_FAILURE, subject, 0), abort(); }
void absent(const char *reason) { report(ABSENT, reason, 0); }
void observe(const char *remark) { report(OBSERVATION, remark, 0); }
void excuse(const char *reason) { report(EXCUSE, reason ? reason : "", 0); }

static char call_under_way[64];
static const char *between_calls;

void mpimark_set_call(const char *name, size_t length) {
    snprintf(call_under_way, sizeof call_under_way, "%.*s", (int)length, name);
}

static void name_call(int number) {
    char line[128] = "rank ? got a fatal signal ";
    line[5] = '0' + rank;
    strcat(strcat(strcat(line, *call_under_way ? "in " : between_calls), call_under_way), "\n");
    if (write(STDERR_FILENO, line, strlen(line))) raise(number);
}

/* It takes the place of a library's backtrace, which costs up to a second. The reproducer gives that. */
void mpimark_name_calls_that_crash(const char *otherwise) {
    between_calls = otherwise;
    const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    struct sigaction action = {.sa_handler = name_call, .sa_flags = SA_RESETHAND | SA_ONSTACK};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) sigaction(signals[i], &action, NULL);
}

/* The value of a name that a generated case may use. Gives 0 for any other name. */
int mpimark_constant(const char *name, int64_t *value) {
#define X(known) if (!strcmp(name, #known)) return *value = (intptr_t)(known), 1;
    X(world) X(scratch) X(NULL) X(add) X(compose)
    X(INT8) X(INT16) X(INT32) X(INT64) X(BOOL) X(FLOAT) X(DOUBLE) X(LONG_DOUBLE) X(TRUTH_OF)

    X(MPI_CHAR) X(MPI_WCHAR) X(MPI_BYTE) X(MPI_PACKED) X(MPI_C_BOOL) X(MPI_AINT) X(MPI_OFFSET) X(MPI_COUNT)
    X(MPI_SIGNED_CHAR) X(MPI_SHORT) X(MPI_INT) X(MPI_LONG) X(MPI_LONG_LONG)
    X(MPI_UNSIGNED_CHAR) X(MPI_UNSIGNED_SHORT) X(MPI_UNSIGNED) X(MPI_UNSIGNED_LONG) X(MPI_UNSIGNED_LONG_LONG)
    X(MPI_INT8_T) X(MPI_INT16_T) X(MPI_INT32_T) X(MPI_INT64_T)
    X(MPI_UINT8_T) X(MPI_UINT16_T) X(MPI_UINT32_T) X(MPI_UINT64_T)
    X(MPI_FLOAT) X(MPI_DOUBLE) X(MPI_LONG_DOUBLE)
    X(MPI_C_FLOAT_COMPLEX) X(MPI_C_DOUBLE_COMPLEX) X(MPI_C_LONG_DOUBLE_COMPLEX)
    X(MPI_2INT) X(MPI_SHORT_INT) X(MPI_LONG_INT) X(MPI_FLOAT_INT) X(MPI_DOUBLE_INT) X(MPI_LONG_DOUBLE_INT)

    X(MPI_SUM) X(MPI_PROD) X(MPI_MIN) X(MPI_MAX) X(MPI_MINLOC) X(MPI_MAXLOC) X(MPI_REPLACE) X(MPI_NO_OP)
    X(MPI_LAND) X(MPI_LOR) X(MPI_LXOR) X(MPI_BAND) X(MPI_BOR) X(MPI_BXOR)

    X(MPI_COMM_NULL) X(MPI_DATATYPE_NULL) X(MPI_INFO_NULL) X(MPI_MESSAGE_NULL) X(MPI_REQUEST_NULL)
    X(MPI_COMM_SELF) X(MPI_ERRORS_RETURN) X(MPI_MESSAGE_NO_PROC)
    X(MPI_BOTTOM) X(MPI_IN_PLACE) X(MPI_STATUS_IGNORE) X(MPI_STATUSES_IGNORE) X(MPI_UNWEIGHTED)
    X(MPI_ANY_SOURCE) X(MPI_ANY_TAG) X(MPI_PROC_NULL) X(MPI_ROOT) X(MPI_UNDEFINED)
    X(MPI_ORDER_C) X(MPI_ORDER_FORTRAN) X(MPI_DISTRIBUTE_BLOCK) X(MPI_DISTRIBUTE_CYCLIC) X(MPI_DISTRIBUTE_DFLT_DARG)
    X(MPI_LOCK_SHARED) X(MPI_LOCK_EXCLUSIVE) X(MPI_MODE_NOCHECK) X(MPI_MODE_NOPRECEDE) X(MPI_MODE_NOSUCCEED)
#ifdef HAS_MPI_FILE_OPEN
    X(MPI_MODE_RDONLY) X(MPI_MODE_WRONLY) X(MPI_MODE_RDWR) X(MPI_SEEK_SET)
#endif
#undef X
    return 0;
}
