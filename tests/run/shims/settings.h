/* A shim's settings, from the environment. NAME_2 holds for rank 2 alone, and NAME for the other ranks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the launcher, because MPI_COMM_WORLD does not exist in a session. */
static int own_rank(void) {
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    return atoi(rank ? rank : getenv("PMI_RANK") ? getenv("PMI_RANK") : "0");
}

static const char *setting(const char *name) {
    char own[64];
    snprintf(own, sizeof own, "%s_%d", name, own_rank());
    return getenv(own) ? getenv(own) : getenv(name) ? getenv(name) : "";
}

static int is_set(const char *name, const char *value) { return !strcmp(setting(name), value); }

/* Counts one chance for a fault, and says whether to take it: always, or with ONLY=n the nth time, from 0. */
static int is_due(void) {
    static _Thread_local int chances;
    return !*setting("ONLY") || chances++ == atoi(setting("ONLY"));
}
