#ifdef __GLIBC__
#include <malloc.h>
#endif

void poison_heap(int is_on) {
#ifdef M_PERTURB
    if (!getenv("MALLOC_PERTURB_")) mallopt(M_PERTURB, is_on ? 0x3c : 0);
#endif
    (void)is_on;
}
