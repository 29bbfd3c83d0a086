/* HOST is the name of a rank's host. Each rank writes its peak memory, in KiB, to memory-RANK. */
#include <mpi.h>
#include <sys/resource.h>

#include "settings.h"

int MPI_Get_processor_name(char *name, int *length) {
    *length = sprintf(name, "%s", *setting("HOST") ? setting("HOST") : "host");
    return MPI_SUCCESS;
}

int MPI_Finalize(void) {
    char path[32];
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    snprintf(path, sizeof path, "memory-%d", own_rank());
    FILE *file = fopen(path, "w");
    fprintf(file, "%ld", usage.ru_maxrss);
    fclose(file);
    return PMPI_Finalize();
}
