/* With FOREIGN set, a rank has the fingerprint of a machine whose long is half as wide. */
#include <mpi.h>

#include "settings.h"

int MPI_Type_size(MPI_Datatype type, int *size) {
    int code = PMPI_Type_size(type, size);
    if (type == MPI_LONG && *setting("FOREIGN"))
        *size /= 2;
    return code;
}

/* With LIBRARY set, that is what the library says of itself. */
int MPI_Get_library_version(char *text, int *length) {
    if (!*setting("LIBRARY"))
        return PMPI_Get_library_version(text, length);
    *length = sprintf(text, "%s", setting("LIBRARY"));
    return MPI_SUCCESS;
}

/* With RANKS set, every communicator claims that size. */
int MPI_Comm_size(MPI_Comm comm, int *size) {
    int code = PMPI_Comm_size(comm, size);
    if (*setting("RANKS"))
        *size = atoi(setting("RANKS"));
    return code;
}
