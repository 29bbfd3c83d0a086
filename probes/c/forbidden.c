/* Compiles only if the macro expands to a static assertion, and the assertion is false. */
#undef _Static_assert
#define _Static_assert(condition, reason) enum { probe_is_allowed = (condition) }
void probe_forbidden_@NAME@(void)
{
    @NAME@@ARGUMENTS@;
    typedef char probe_check[probe_is_allowed ? -1 : 1];
}
