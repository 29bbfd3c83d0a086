/* What each argument of a call is, a letter each:
 *   s  data that is sent        n  its count, or N an array of them     p  the peer or target
 *   r  data that is received    t  its type, or T an array of them      R  the root
 *   k  partitions               m  the count at the target              d  the displacement there
 *   x  the value to compare     o  the operation                        c  the communicator, or w the window
 * A nonblocking form adds a request, and a persistent collective an info and a request. */
#include <strings.h>

/* How many blocks of `count` elements a rank receives. */
enum Blocks { ONE, EACH, NEIGHBORS, ROOT_ONE, ROOT_EACH, ALL_BUT_ROOT, ALL_BUT_FIRST };

static const struct Form {
    const char *name, *roles;
    enum Blocks blocks;
} FORMS[] = {
    {"Send", "sntp.c"},
    {"Recv", "rntp.c"},
    {"Precv", "rkntp.c"},
    {"Sendrecv", "s....rnt..c"},
    {"Allgather", "s..rntc", EACH},
    {"Allgatherv", "s..rN.tc", EACH},
    {"Allreduce", "srntoc"},
    {"Alltoall", "s..rntc", EACH},
    {"Alltoallv", "s...rN.tc", EACH},
    {"Alltoallw", "s...rN.Tc", EACH},
    {"Barrier", "c"},
    {"Bcast", "rntRc", ALL_BUT_ROOT},
    {"Exscan", "srntoc", ALL_BUT_FIRST},
    {"Gather", "s..rntRc", ROOT_EACH},
    {"Gatherv", "s..rN.tRc", ROOT_EACH},
    {"Reduce", "srntoRc", ROOT_ONE},
    {"Reduce_scatter", "srNtoc"},
    {"Reduce_scatter_block", "srntoc"},
    {"Scan", "srntoc"},
    {"Scatter", "s..rntRc"},
    {"Scatterv", "s...rntRc"},
    {"Neighbor_allgather", "s..rntc", NEIGHBORS},
    {"Neighbor_allgatherv", "s..rN.tc", NEIGHBORS},
    {"Neighbor_alltoall", "s..rntc", NEIGHBORS},
    {"Neighbor_alltoallv", "s...rN.tc", NEIGHBORS},
    {"Neighbor_alltoallw", "s...rN.Tc", NEIGHBORS},
    {"Put", "sntpdm.w"},
    {"Get", "rntpdm.w"},
    {"Accumulate", "sntpdm.ow"},
    {"Get_accumulate", "sntr..pdm.ow"},
    {"Fetch_and_op", "srtpdow"},
    {"Compare_and_swap", "sxrtpdw"},
};

/* The operation of which a call is the blocking, nonblocking or persistent form, if it is listed. */
static const struct Form *form_of(const Call *call) {
    const char *name = strchr(call->name, '_') + 1;
    name += *name == 'I';
    size_t length = strlen(name) - (strstr(name, "_init") ? 5 : 0);
    for (size_t row = 0; row < sizeof FORMS / sizeof *FORMS; row++)
        if (strlen(FORMS[row].name) == length && !strncasecmp(FORMS[row].name, name, length))
            return &FORMS[row];
    return NULL;
}

static word *argument(Call *call, char role) {
    const struct Form *form = form_of(call);
    const char *found = form ? strchr(form->roles, role) : NULL;
    return found ? &call->arguments[found - form->roles] : NULL;
}

static MPI_Request *request_of(Call *call) {
    word *after = call->arguments + strlen(form_of(call)->roles);
    if (strstr(call->name, "_init"))
        return (MPI_Request *)after[!is(call, "MPI_Send_init") && !is(call, "MPI_Recv_init")];
    return strstr(call->name, "_I") ? (MPI_Request *)*after : NULL;
}
