/* Found before the real mpi.h, to carry what mpi-sys has no other way to be told. */
#include_next <mpi.h>

/* mpi-sys wraps the Fortran handle conversions, which a library may lack. mpimark never calls the wrappers. */
#undef MPI_Fint
#define MPI_Fint int
#define MPIMARK_UNUSED(argument, type) ((void)(argument), __builtin_trap(), (type)0)
