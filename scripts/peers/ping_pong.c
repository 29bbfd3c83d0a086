/* The least that can time an 8-byte ping-pong: one clock reading at each end of the loop. Prints microseconds. */
#include <mpi.h>
#include <stdio.h>

enum { SIZE = 8, WARMUP = 20000, ITERATIONS = 200000 };
static _Alignas(4096) char out[4096], in[4096];

int main(int argc, char **argv) {
    int rank;
    double start = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = -WARMUP; i < ITERATIONS; i++) {
        if (i == 0)
            start = MPI_Wtime();
        if (rank == 0)
            MPI_Send(out, SIZE, MPI_CHAR, 1, 1, MPI_COMM_WORLD);
        MPI_Recv(in, SIZE, MPI_CHAR, 1 - rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(out, SIZE, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%.5f\n", (MPI_Wtime() - start) * 1e6 / ITERATIONS / 2);
    return MPI_Finalize();
}
