/* Faults that show only with particular arguments, as those of real libraries do. FAULT names one or more. */
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "settings.h"

static int fault(const char *name) { return strstr(setting("FAULT"), name) != NULL; }

static int is_derived(MPI_Datatype type) {
    int integers, addresses, types, combiner;
    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
    return combiner != MPI_COMBINER_NAMED;
}

static char *heap;
__attribute__((constructor)) static void find_heap(void) { heap = sbrk(0); }

/* A write past a buffer passes best for the caller's bug if it lands in the name of a call yet to come. */
static void overwrite_on_heap(const char *text) {
    for (char *at = heap; (at = memmem(at, (char *)sbrk(0) - at, text, strlen(text)));)
        *at = (char)0xc1;
}

/* Another spoils a handle, and takes the rank down once that has been refused. mpimark gathers after each case. */
static int is_handle_spoilt, is_doomed;

int MPI_Type_free(MPI_Datatype *type) {
    is_doomed = is_handle_spoilt;
    return is_handle_spoilt ? MPI_ERR_TYPE : PMPI_Type_free(type);
}

int PMPI_Gather(const void *from, int count, MPI_Datatype type, void *into, int each, MPI_Datatype as, int root,
                MPI_Comm comm) {
    __typeof__(PMPI_Gather) *gather = dlsym(RTLD_NEXT, "PMPI_Gather");
    if (is_doomed)
        usleep(100000), raise(SIGSEGV);
    return gather(from, count, type, into, each, as, root, comm);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    int size, topology, rank;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Type_size(type, &size);
    PMPI_Topo_test(comm, &topology);
    if (fault("crash at root 2") && root == 2)
        raise(SIGSEGV);
    while (fault("hang on a grid") && topology == MPI_CART)
        pause();
    if (fault("error when large") && (long)count * size > 3000)
        return MPI_ERR_COUNT;
    if (fault("short when derived") && count > 0 && is_derived(type))
        count--, is_handle_spoilt = fault("spoilt handle") && size > 0 && root >= 0 && rank != root;
    if (fault("stray write") && is_derived(type))
        overwrite_on_heap("expect_noise");
    return PMPI_Bcast(buffer, count, type, root, comm);
}

/* A block this large comes straight from the kernel, and so is zero unless the heap is poisoned. */
static int is_new_memory_zero(void) {
    volatile char *block = malloc(40 << 20);
    int is_zero = block[4096] == 0;
    free((char *)block);
    return is_zero;
}

int MPI_File_write_at_all(MPI_File file, MPI_Offset at, const void *data, int count, MPI_Datatype type,
                          MPI_Status *status) {
    if (fault("crash in a file"))
        raise(SIGSEGV);
    if (fault("trusts new memory") && !is_new_memory_zero())
        return MPI_ERR_QUOTA;
    return PMPI_File_write_at_all(file, at, data, count - (fault("lost write") && count > 1), type, status);
}

int MPI_Pack_external(const char *representation, const void *data, int count, MPI_Datatype type, void *packed,
                      MPI_Aint room, MPI_Aint *position) {
    if (fault("trusts new memory") && !is_new_memory_zero())
        return MPI_ERR_QUOTA;
    return PMPI_Pack_external(representation, data, count, type, packed, room, position);
}

/* Any value but zero is true. */
int MPI_Allreduce(const void *from, void *into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    int code = PMPI_Allreduce(from, into, count, type, op, comm);
    for (int i = 0; i < count && type == MPI_INT && (op == MPI_LAND || op == MPI_LOR || op == MPI_LXOR); i++) {
        int *result = (int *)into + i;
        *result = fault("true is 5") ? 5 * !!*result : fault("never true") ? 0 : *result;
    }
    return code;
}

/* A library may refuse locks on any memory but its own. */
static char *own_memory;
static int is_lockable = 1;

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *memory) {
    int code = PMPI_Alloc_mem(size, info, memory);
    own_memory = *(char **)memory;
    return code;
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win) {
    is_lockable = !fault("no locks on the heap") || size == 0 || base == own_memory;
    return PMPI_Win_create(base, size, unit, info, comm, win);
}

int MPI_Win_lock(int kind, int rank, int assertion, MPI_Win win) {
    return is_lockable ? PMPI_Win_lock(kind, rank, assertion, win) : MPI_ERR_RMA_SYNC;
}

int MPI_Unpack(const void *packed, int bytes, int *position, void *data, int count, MPI_Datatype type, MPI_Comm comm) {
    return PMPI_Unpack(packed, bytes, position, data, fault("unpacks nothing") ? 0 : count, type, comm);
}
