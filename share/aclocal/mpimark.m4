# serial 1

# MPIMARK_CHECK_MPI(HEADER, [OPTIONS])
# Runs mpimark-probe with OPTIONS, and writes its answers as macros into HEADER. The MPI is that of MPICC if it
# is set, and otherwise the one that CC, CPPFLAGS, LDFLAGS and LIBS lead to.
AC_DEFUN([MPIMARK_CHECK_MPI], [
AC_REQUIRE([AC_PROG_CC])
AC_ARG_VAR([MPIMARK_PROBE], [path of mpimark-probe])
AC_PATH_PROG([MPIMARK_PROBE], [mpimark-probe])
AS_IF([test -z "$MPIMARK_PROBE"], [AC_MSG_ERROR([mpimark-probe is not on PATH; set MPIMARK_PROBE to its path])])
AS_IF([test -n "$MPICC"], [mpimark_mpi=--mpicc=$MPICC], [mpimark_mpi=--libs=$LIBS])
mpimark_header="$1"
AC_MSG_NOTICE([creating $mpimark_header])
AS_MKDIR_P(["`AS_DIRNAME(["$mpimark_header"])`"])
CC=$CC CPPFLAGS=$CPPFLAGS CFLAGS=$CFLAGS LDFLAGS=$LDFLAGS \
  "$MPIMARK_PROBE" "$mpimark_mpi" --format c-header m4_normalize([$2]) >"$mpimark_header" || {
  rm -f "$mpimark_header"
  AC_MSG_ERROR([this MPI will not do, for the reason above])
}
])

# MPIMARK_IF(MACRO, [IF-TRUE], [IF-FALSE])
# Branches on an answer of the last MPIMARK_CHECK_MPI, such as HAVE_MPI_BCAST_INIT.
AC_DEFUN([MPIMARK_IF], [AS_IF([grep -x "@%:@define $1 1" "$mpimark_header" >/dev/null], [$2], [$3])])
