/* Prints the microseconds that an allreduce of argv[1] bytes takes, until its slowest rank is done. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int count = atoi(argv[1]) / sizeof(float), calls = count > 8192 ? 10 : 100, rank;
    float *operand = calloc(count, sizeof(float)), *sum = calloc(count, sizeof(float));
    double start = 0;
    for (int call = -2; call < calls; call++) {
        if (call == 0) {
            MPI_Barrier(MPI_COMM_WORLD);
            start = MPI_Wtime();
        }
        MPI_Allreduce(operand, sum, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("%f\n", (MPI_Wtime() - start) / calls * 1e6);
    return MPI_Finalize();
}
