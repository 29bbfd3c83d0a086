/* Preloaded, makes every MPI_Send a microsecond slower. */
#include <mpi.h>

int MPI_Send(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
    for (double start = MPI_Wtime(); MPI_Wtime() - start < 1e-6;)
        continue;
    return PMPI_Send(data, count, type, peer, tag, comm);
}
