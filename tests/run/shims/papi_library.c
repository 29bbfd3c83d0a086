/* A stand-in for libpapi.so, to be preloaded as well. Its events are named after the procedures whose calls they
 * count: a call of MPI_Send adds 10 to the event MPI_Send on rank 0, 20 on rank 1, and so on. */
#include <papi.h>

#include "intercept.h"
#include "settings.h"

static struct {
    char *name;
    long long count;
} events[8];
static int added, is_counting;

static word around(Call *call) {
    for (int event = 0; event < added; event++)
        events[event].count += is_counting * is(call, events[event].name) * 10 * (own_rank() + 1);
    return proceed(call);
}

int PAPI_library_init(int version) { return version == PAPI_VER_CURRENT ? version : PAPI_EINVAL; }
int PAPI_create_eventset(int *set) { return *set == PAPI_NULL ? (*set = 0, PAPI_OK) : PAPI_EINVAL; }
int PAPI_start(int set) { return is_counting = 1, PAPI_OK; }
int PAPI_stop(int set, long long *counts) { return is_counting = 0, PAPI_read(set, counts); }
int PAPI_cleanup_eventset(int set) { return added = 0, PAPI_OK; }
int PAPI_destroy_eventset(int *set) { return *set = PAPI_NULL, PAPI_OK; }

int PAPI_add_named_event(int set, const char *name) {
    if (strncmp(name, "MPI_", 4))
        return PAPI_ENOEVNT;
    if (added == 2)
        return PAPI_ECNFLCT;
    events[added].count = 0;
    events[added++].name = strdup(name);
    return PAPI_OK;
}

int PAPI_read(int set, long long *counts) {
    for (int event = 0; event < added; event++)
        counts[event] = events[event].count;
    return PAPI_OK;
}
