/* A linker refuses thread-local data under a name that a shared library exports as code. */
__thread int probe_clash_with_@NAME@ __asm__("@NAME@");
void *probe_address_of_@NAME@(void) { return &probe_clash_with_@NAME@; }
