/* Counts the bytes that a rank receives through the PMPI_ names, which carry mpimark's own traffic and no
 * benchmark's. Each rank writes its count to bookkeeping-RANK. */
#include <dlfcn.h>
#include <mpi.h>

#include "settings.h"

static long received;

/* Counts only the program's own calls: a library may use these names too. */
static void count(void *caller, long elements, MPI_Datatype type) {
    Dl_info object;
    int size;
    if (dladdr(caller, &object) && strstr(strrchr(object.dli_fname, '/'), "mpimark") && elements > 0)
        received += elements * (PMPI_Type_size(type, &size), size);
}

static int ranks(MPI_Comm comm) {
    int size;
    return PMPI_Comm_size(comm, &size), size;
}

static int is_root(int root, MPI_Comm comm) {
    int rank;
    return PMPI_Comm_rank(comm, &rank), rank == root;
}

static long total(const int *counts, MPI_Comm comm) {
    long sum = 0;
    for (int rank = 0; rank < ranks(comm); rank++)
        sum += counts[rank];
    return sum;
}

#define COUNTED(name, elements, parameters, arguments)                                                       \
    int name parameters {                                                                                    \
        count(__builtin_return_address(0), elements, type);                                                  \
        return ((int(*) parameters)dlsym(RTLD_NEXT, #name))arguments;                                        \
    }

typedef const void *In;
typedef const int *Ints;
typedef MPI_Datatype Type;

COUNTED(PMPI_Recv, n, (void *r, int n, Type type, int peer, int tag, MPI_Comm c, MPI_Status *status),
        (r, n, type, peer, tag, c, status))
COUNTED(PMPI_Bcast, is_root(root, c) ? 0 : n, (void *r, int n, Type type, int root, MPI_Comm c),
        (r, n, type, root, c))
COUNTED(PMPI_Allreduce, n, (In s, void *r, int n, Type type, MPI_Op op, MPI_Comm c), (s, r, n, type, op, c))
COUNTED(PMPI_Allgather, (long)n * ranks(c), (In s, int m, Type t, void *r, int n, Type type, MPI_Comm c),
        (s, m, t, r, n, type, c))
COUNTED(PMPI_Allgatherv, total(n, c), (In s, int m, Type t, void *r, Ints n, Ints at, Type type, MPI_Comm c),
        (s, m, t, r, n, at, type, c))
COUNTED(PMPI_Gather, is_root(root, c) ? (long)n * ranks(c) : 0,
        (In s, int m, Type t, void *r, int n, Type type, int root, MPI_Comm c), (s, m, t, r, n, type, root, c))
COUNTED(PMPI_Gatherv, is_root(root, c) ? total(n, c) : 0,
        (In s, int m, Type t, void *r, Ints n, Ints at, Type type, int root, MPI_Comm c),
        (s, m, t, r, n, at, type, root, c))
COUNTED(PMPI_Scatter, n, (In s, int m, Type t, void *r, int n, Type type, int root, MPI_Comm c),
        (s, m, t, r, n, type, root, c))
COUNTED(PMPI_Scatterv, n, (In s, Ints m, Ints at, Type t, void *r, int n, Type type, int root, MPI_Comm c),
        (s, m, at, t, r, n, type, root, c))

__attribute__((destructor)) static void report(void) {
    char path[32];
    snprintf(path, sizeof path, "bookkeeping-%d", own_rank());
    FILE *file = received ? fopen(path, "w") : NULL;
    if (file)
        fprintf(file, "%ld", received), fclose(file);
}
