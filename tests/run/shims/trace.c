/* Writes the name of each call to trace-RANK, with the clock's readings and the program's allocations. */
#include <fcntl.h>

#include "intercept.h"
#include "settings.h"

static _Thread_local int calls_mpi;

static void record(const char *name) {
    static int file;
    if (!file) {
        char path[32];
        snprintf(path, sizeof path, "trace-%d", own_rank());
        file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
    }
    calls_mpi = 1;
    inside++;
    dprintf(file, "%s\n", name);
    inside--;
}

static word around(Call *call) {
    record(call->name);
    return proceed(call);
}

double MPI_Wtime(void) {
    if (!inside)
        record("MPI_Wtime");
    return PMPI_Wtime();
}

/* Not in the catalogue, but what the library allocates in it is not the program's either. */
int MPI_Comm_free(MPI_Comm *comm) {
    inside++;
    int code = PMPI_Comm_free(comm);
    inside--;
    return code;
}

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t);

static void *allocated(void *memory) {
    if (calls_mpi && !inside)
        record("allocation");
    return memory;
}

void *malloc(size_t size) { return allocated(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return allocated(__libc_calloc(count, size)); }
void *realloc(void *old, size_t size) { return allocated(__libc_realloc(old, size)); }
int posix_memalign(void **memory, size_t alignment, size_t size) {
    return !(*memory = allocated(__libc_memalign(alignment, size)));
}
