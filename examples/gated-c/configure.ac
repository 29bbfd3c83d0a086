AC_INIT([broadcast], [1])
AC_PROG_CC

MPIMARK_CHECK_MPI([mpi_features.h], [--require MPI_Bcast])
MPIMARK_IF([HAVE_MPI_BCAST_INIT], [persistent=1], [persistent=0])
AC_MSG_NOTICE([Persistent broadcast: $persistent])

AC_CONFIG_FILES([autoconf.mk])
AC_OUTPUT
