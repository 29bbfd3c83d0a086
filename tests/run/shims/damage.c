/* Damages data. RECEIVED names what happens to all that a rank receives or fetches, once it has arrived;
 * SENT what happens on the way to the data of its one-sided calls. See `damage` for the choices. */
#include "intercept.h"
#include "roles.h"
#include "settings.h"

typedef struct {
    char *data, *before, *source;
    size_t bytes, element;
    /* What completes it, if not the call itself or the window's next synchronization. */
    MPI_Request *request;
    int is_awaited, is_persistent;
} Delivery;

enum { ROOM = 1024 };
static _Thread_local Delivery pending[ROOM];

static char *copy(const char *data, size_t bytes) { return memcpy(malloc(bytes + 1), data, bytes); }

/* Gives every second delivery of one size to an address the contents of the one before. */
static void make_stale(char *address, char *data, size_t bytes) {
    static _Thread_local struct {
        char *address, *contents;
        size_t bytes;
    } kept[ROOM];
    int row = 0, vacant = 0;
    for (; row < ROOM && (kept[row].address != address || kept[row].bytes != bytes); row++)
        vacant = kept[row].address ? vacant : row;
    if (row < ROOM) {
        memcpy(data, kept[row].contents, bytes);
        kept[row].address = NULL;
    } else {
        kept[vacant].address = address;
        kept[vacant].bytes = bytes;
        kept[vacant].contents = copy(data, bytes);
    }
}

static void damage(const char *how, Delivery *it) {
    char *data = it->data, *right = copy(data, it->bytes);
    size_t bytes = it->bytes, half = bytes / 2;
    long offset;
    if (sscanf(how, "byte %ld", &offset) == 1)
        data[offset] ^= 0x40;
    else if (!strcmp(how, "last byte"))
        data[bytes - 1] ^= 0x40;
    else if (!strcmp(how, "overrun"))
        data[bytes] ^= 0x40;
    else if (!strcmp(how, "stale"))
        make_stale(it->source ? it->source : data, data, bytes);
    else if (!strcmp(how, "dropped"))
        memcpy(data, it->before, bytes);
    else if (!strcmp(how, "tail dropped"))
        memcpy(data + half, it->before + half, half);
    else if (!strcmp(how, "zeroed"))
        memset(data, 0, bytes);
    else if (!strcmp(how, "shifted"))
        memcpy(data + it->element, right, bytes - it->element);
    else if (!strcmp(how, "repeated"))
        memcpy(data + half, right, half);
    else if (!strcmp(how, "swapped"))
        memcpy(data + half, right, half), memcpy(data, right + half, half);
    else if (!strcmp(how, "send buffer"))
        it->source[0] ^= 0x40;
    else if (!strcmp(how, "plus 0.9"))
        for (size_t at = 0; at < bytes / sizeof(float); at++)
            ((float *)data)[at] += 0.9f;
    else
        abort();
    free(right);
}

static int blocks_of(Call *call) {
    if (!argument(call, 'c'))
        return 1;
    MPI_Comm comm = (MPI_Comm)*argument(call, 'c');
    int ranks, unused, is_root = argument(call, 'R') && (int)*argument(call, 'R') == own_rank();
    PMPI_Comm_size(comm, &ranks);
    switch (form_of(call)->blocks) {
    case NEIGHBORS: return PMPI_Dist_graph_neighbors_count(comm, &ranks, &unused, &unused), ranks;
    case EACH: return ranks;
    case ROOT_EACH: return is_root * ranks;
    case ROOT_ONE: return is_root;
    case ALL_BUT_ROOT: return !is_root;
    case ALL_BUT_FIRST: return own_rank() > 0;
    default: return argument(call, 'k') ? (int)*argument(call, 'k') : 1;
    }
}

static Delivery describe(Call *call, char role) {
    word *count = argument(call, 'n'), *counts = argument(call, 'N'), *types = argument(call, 'T');
    word *source = argument(call, 's');
    MPI_Aint lowest, extent;
    PMPI_Type_get_extent(types ? *(MPI_Datatype *)*types : (MPI_Datatype)*argument(call, 't'), &lowest, &extent);
    int own = form_of(call)->blocks == ONE ? own_rank() : 0;
    size_t elements = count ? (int)*count : counts ? ((int *)*counts)[own] : 1;
    Delivery it = {.data = (char *)*argument(call, role), .element = extent, .request = request_of(call)};
    it.bytes = it.data == MPI_IN_PLACE ? 0 : elements * extent * blocks_of(call);
    it.source = source && (void *)*source != MPI_IN_PLACE ? (char *)*source : NULL;
    return it;
}

static void await(Delivery *it) {
    free(it->before);
    it->before = copy(it->data, it->bytes);
    it->is_awaited = 1;
}

static void forget(Delivery *it) {
    free(it->before);
    *it = (Delivery){0};
}

static void arrive(Delivery *it) {
    if (it->is_awaited && is_due())
        damage(setting("RECEIVED"), it);
    it->is_awaited = 0;
    if (!it->is_persistent)
        forget(it);
}

/* Visits the deliveries of `count` requests, or with none those of one-sided calls. */
static void each(word requests, int count, void visit(Delivery *)) {
    MPI_Request *first = (MPI_Request *)requests;
    for (Delivery *it = pending; it < pending + ROOM; it++)
        if (it->bytes && (first ? it->request >= first && it->request < first + count : !it->request))
            visit(it);
}

static word receive(Call *call) {
    Delivery described = describe(call, 'r'), *it = pending;
    if (!described.bytes)
        return proceed(call);
    while (it->bytes)
        it++;
    *it = described;
    it->is_persistent = strstr(call->name, "_init") != NULL;
    if (!it->is_persistent)
        await(it);
    word code = proceed(call);
    if (!it->request && !argument(call, 'w'))
        arrive(it);
    return code;
}

static int completes_accesses(const Call *call) {
    const char *names[] = {"flush", "unlock", "fence", "complete"};
    for (int row = 0; row < 4; row++)
        if (strstr(call->name, "MPI_Win_") && strstr(call->name, names[row]))
            return 1;
    return 0;
}

static word around(Call *call) {
    word *a = call->arguments;
    if (*setting("SENT") && argument(call, 'w') && argument(call, 's') && is_due()) {
        Delivery it = describe(call, 's');
        *argument(call, 's') = (word)(it.data = copy(it.data, it.bytes));
        damage(setting("SENT"), &it);
    }
    if (*setting("RECEIVED") && argument(call, 'r'))
        return receive(call);
    if (is(call, "MPI_Start"))
        each(a[0], 1, await);
    if (is(call, "MPI_Startall"))
        each(a[1], a[0], await);
    if (is(call, "MPI_Request_free"))
        each(a[0], 1, forget);

    word code = proceed(call);
    if (is(call, "MPI_Wait"))
        each(a[0], 1, arrive);
    if (is(call, "MPI_Waitall"))
        each(a[1], a[0], arrive);
    if (completes_accesses(call))
        each(0, 0, arrive);
    return code;
}
