MPI_Comm world;
int rank, ranks;
const char *scratch = "mpimark-reproducer.dat";
char *program, **program_arguments;
static int faults;

void mismatch(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    if (!faults++) vsnprintf(text, sizeof text, format, arguments), fprintf(stderr, "rank %d: %s\n", rank, text);
    va_end(arguments);
}

void require_success(const char *call, int code) {
    char text[MPI_MAX_ERROR_STRING] = "";
    if (code == MPI_SUCCESS) return;
    if (strncmp(call, "MPI_T_", 6)) MPI_Error_string(code, text, &(int){0});
    else snprintf(text, sizeof text, "error %d", code);
    mismatch("%s: %s", call, text);
    MPI_Abort(world, 1);
}

_Noreturn void machine_failure(const char *subject) { perror(subject), exit(2); }
void absent(const char *reason) { puts(reason); }
void observe(const char *remark) { puts(remark); }
void excuse(const char *reason) { (void)reason; }

int main(int count, char **arguments) {
    program = arguments[0], program_arguments = arguments + count;
    alarm(30); /* Ends a hang. */
    start_mpi();
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &ranks);
    if (ranks != RANKS) return fprintf(stderr, "start this on %d ranks\n", RANKS), 2;
    /* Races and damage to the heap may need several tries, and some libraries change algorithm after a few calls. */
    int has_failed = 0;
    for (int tries = 0; tries < TRIES && !has_failed; tries++) {
        alarm(30);
        CHECK();
        MPI_Allreduce(&faults, &has_failed, 1, MPI_INT, MPI_MAX, world);
    }
    end_mpi();
    return faults || has_failed;
}
