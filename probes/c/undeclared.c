/* Compiles only while the name is free, so one run can prove any number of names absent. */
#ifdef @NAME@
#error @NAME@ is a macro
#endif
enum { @NAME@ };
