/* What mpi-sys cannot bind: constants and procedures that mpi.h may define as macros, and long double. */
#include <float.h>
#include <mpi.h>

/* Rust's MPI_X is mpimark_X. */
#define MPIMARK_CONSTANTS(X)                                                                       \
    X(MPI_Datatype, BYTE) X(MPI_Datatype, CHAR) X(MPI_Datatype, C_BOOL)                            \
    X(MPI_Datatype, SIGNED_CHAR) X(MPI_Datatype, SHORT) X(MPI_Datatype, INT)                       \
    X(MPI_Datatype, LONG) X(MPI_Datatype, LONG_LONG)                                               \
    X(MPI_Datatype, UNSIGNED_CHAR) X(MPI_Datatype, UNSIGNED_SHORT) X(MPI_Datatype, UNSIGNED)       \
    X(MPI_Datatype, UNSIGNED_LONG) X(MPI_Datatype, UNSIGNED_LONG_LONG)                             \
    X(MPI_Datatype, INT8_T) X(MPI_Datatype, INT16_T)                                               \
    X(MPI_Datatype, INT32_T) X(MPI_Datatype, INT64_T)                                              \
    X(MPI_Datatype, UINT8_T) X(MPI_Datatype, UINT16_T)                                             \
    X(MPI_Datatype, UINT32_T) X(MPI_Datatype, UINT64_T)                                            \
    X(MPI_Datatype, FLOAT) X(MPI_Datatype, DOUBLE) X(MPI_Datatype, LONG_DOUBLE)                    \
    X(MPI_Datatype, C_FLOAT_COMPLEX) X(MPI_Datatype, C_DOUBLE_COMPLEX)                             \
    X(MPI_Datatype, C_LONG_DOUBLE_COMPLEX)                                                         \
    X(MPI_Op, REPLACE) X(MPI_Op, NO_OP)                                                            \
    X(int, LOCK_SHARED) X(int, LOCK_EXCLUSIVE)                                                     \
    X(int, MODE_CREATE) X(int, MODE_EXCL) X(int, MODE_RDWR) X(int, ORDER_C)                        \
    X(MPI_T_enum, T_ENUM_NULL) X(int, T_BIND_NO_OBJECT) X(int, T_BIND_MPI_COMM)                    \
    X(int, T_PVAR_CLASS_COUNTER) X(int, T_PVAR_CLASS_AGGREGATE) X(int, T_PVAR_CLASS_TIMER)         \
    X(MPI_Datatype, COUNT)                                                                         \
    X(void *, IN_PLACE)

#define MPIMARK_DECLARE(type, name) extern type const mpimark_##name;
MPIMARK_CONSTANTS(MPIMARK_DECLARE)

enum {
#ifdef HAS_MPIX_GPU_SUPPORT_CUDA
    mpimark_GPU_SUPPORT_CUDA = MPIX_GPU_SUPPORT_CUDA,
#endif
#ifdef HAS_MPIX_GPU_SUPPORT_HIP
    mpimark_GPU_SUPPORT_HIP = MPIX_GPU_SUPPORT_HIP,
#endif
#ifdef HAS_MPIX_GPU_SUPPORT_ZE
    mpimark_GPU_SUPPORT_ZE = MPIX_GPU_SUPPORT_ZE,
#endif
    /* What a call gives if the loaded library lacks its procedure. No library has this error code. */
    mpimark_NOT_LOADED = 0x7fffffff,
    mpimark_MAX_ERROR_STRING = MPI_MAX_ERROR_STRING,
    mpimark_LONG_DOUBLE_SIZE = sizeof(long double),
    mpimark_LONG_DOUBLE_DIGITS = LDBL_MANT_DIG
};

void mpimark_store_long_double(double value, void *bytes);
double mpimark_load_long_double(const void *bytes);

const char *mpimark_error_class_name(int class);

MPI_Aint mpimark_Aint_add(MPI_Aint base, MPI_Aint displacement);
