/* Broadcasts a number: persistently where the MPI can, and plainly elsewhere. */
#include <mpi.h>
#include <stdio.h>

#include "mpi_features.h"

static const char *broadcast(int *number)
{
#ifdef HAVE_MPI_BCAST_INIT
    MPI_Request request;
    MPI_Bcast_init(number, 1, MPI_INT, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    return "MPI_Bcast_init";
#else
    MPI_Bcast(number, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return "MPI_Bcast";
#endif
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int number = rank == 0 ? 42 : 0;
    const char *procedure = broadcast(&number);
    printf("rank %d has %d from %s\n", rank, number, procedure);
    return MPI_Finalize();
}
