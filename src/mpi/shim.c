#include "shim.h"

#include <string.h>

#define MPIMARK_DEFINE(type, name) type const mpimark_##name = MPI_##name;
MPIMARK_CONSTANTS(MPIMARK_DEFINE)
#ifdef HAS_MPI_BUFFER_AUTOMATIC
MPIMARK_DEFINE(void *, BUFFER_AUTOMATIC)
#endif

void mpimark_store_long_double(double value, void *bytes) {
    long double wide = value;
    memcpy(bytes, &wide, sizeof wide);
}

double mpimark_load_long_double(const void *bytes) {
    long double wide;
    memcpy(&wide, bytes, sizeof wide);
    return (double)wide;
}

MPI_Aint mpimark_Aint_add(MPI_Aint base, MPI_Aint displacement) {
#ifdef HAS_MPI_AINT_ADD
    return MPI_Aint_add(base, displacement);
#else
    return base + displacement; /* What MPI 3.0 prescribes. */
#endif
}
