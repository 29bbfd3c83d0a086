/* Finalizes MPI for a program that ends without doing so. Its launcher would otherwise take the first rank's
 * exit for a failure, and kill any rank that is still there. */
#include <mpi.h>

__attribute__((destructor)) static void finalize(void) {
    int initialized, finalized;
    PMPI_Initialized(&initialized);
    PMPI_Finalized(&finalized);
    if (initialized && !finalized)
        MPI_Finalize();
}
