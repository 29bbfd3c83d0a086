#include "shim.h"

#include <string.h>

#define MPIMARK_DEFINE(type, name) type const mpimark_##name = MPI_##name;
MPIMARK_CONSTANTS(MPIMARK_DEFINE)

void mpimark_store_long_double(double value, void *bytes) {
    long double wide = value;
    memcpy(bytes, &wide, sizeof wide);
}

double mpimark_load_long_double(const void *bytes) {
    long double wide;
    memcpy(&wide, bytes, sizeof wide);
    return (double)wide;
}

/* The standard names the classes, and leaves their values to each library. */
const char *mpimark_error_class_name(int class) {
#define X(name) if (class == MPI_ERR_##name) return "MPI_ERR_" #name;
    X(ACCESS) X(AMODE) X(ARG) X(ASSERT) X(BAD_FILE) X(BASE) X(BUFFER) X(COMM) X(CONVERSION) X(COUNT)
    X(DIMS) X(DISP) X(DUP_DATAREP) X(FILE) X(FILE_EXISTS) X(FILE_IN_USE) X(GROUP) X(INFO) X(INFO_KEY)
    X(INFO_NOKEY) X(INFO_VALUE) X(INTERN) X(IN_STATUS) X(IO) X(KEYVAL) X(LOCKTYPE) X(NAME) X(NOT_SAME)
    X(NO_MEM) X(NO_SPACE) X(NO_SUCH_FILE) X(OP) X(OTHER) X(PENDING) X(PORT) X(QUOTA) X(RANK) X(READ_ONLY)
    X(REQUEST) X(RMA_ATTACH) X(RMA_CONFLICT) X(RMA_FLAVOR) X(RMA_RANGE) X(RMA_SHARED) X(RMA_SYNC) X(ROOT)
    X(SERVICE) X(SIZE) X(SPAWN) X(TAG) X(TOPOLOGY) X(TRUNCATE) X(TYPE) X(UNKNOWN) X(UNSUPPORTED_DATAREP)
    X(UNSUPPORTED_OPERATION) X(WIN)
#undef X
    return "of a class that MPI 3.1 does not name";
}

MPI_Aint mpimark_Aint_add(MPI_Aint base, MPI_Aint displacement) {
#ifdef HAS_MPI_AINT_ADD
    return MPI_Aint_add(base, displacement);
#else
    return base + displacement; /* What MPI 3.0 prescribes. */
#endif
}
