/* The least that can time an 8-byte ping-pong. Prints microseconds: the median over BATCHES runs of round trips,
 * so that with -DBATCHES=1 it is the plain mean, from one clock reading at each end of the loop. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 8, WARMUP = 20000, BATCH = 200000 / BATCHES };
static _Alignas(4096) char out[4096], in[4096];
static double times[BATCHES];

static double time_round_trips(int rank, int count) {
    double start = rank == 0 ? MPI_Wtime() : 0;
    for (int i = 0; i < count; i++) {
        if (rank == 0)
            MPI_Send(out, SIZE, MPI_CHAR, 1, 1, MPI_COMM_WORLD);
        MPI_Recv(in, SIZE, MPI_CHAR, 1 - rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(out, SIZE, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
    }
    return rank == 0 ? MPI_Wtime() - start : 0;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    time_round_trips(rank, WARMUP);
    for (int batch = 0; batch < BATCHES; batch++)
        times[batch] = time_round_trips(rank, BATCH);
    qsort(times, BATCHES, sizeof *times, ascending);
    if (rank == 0)
        printf("%.5f\n", times[BATCHES / 2] * 1e6 / BATCH / 2);
    return MPI_Finalize();
}
