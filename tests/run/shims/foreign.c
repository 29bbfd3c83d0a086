/* With FOREIGN set, a rank has the fingerprint of a machine whose long is half as wide. */
#include <mpi.h>

#include "settings.h"

int MPI_Type_size(MPI_Datatype type, int *size) {
    int code = PMPI_Type_size(type, size);
    if (type == MPI_LONG && *setting("FOREIGN"))
        *size /= 2;
    return code;
}
