/* What the stand-in drivers share. There are GPUS devices. A rank writes the ordinal of the one that it takes to
 * device-RANK, and a line for each piece of work to work-RANK. With SHORT_UPLOADS set, uploads lose a byte.
 * A call that breaks the vendor's rules aborts. */
#include <assert.h>
#include <sys/mman.h>

#include "device_memory.h"
#include "settings.h"

#define NAME "Stand-in GPU"

static int devices(void) { return atoi(setting("GPUS")); }

static void note(const char *topic, const char *line) {
    char path[32];
    snprintf(path, sizeof path, "%s-%d", topic, own_rank());
    FILE *file = fopen(path, "a");
    fprintf(file, "%s\n", line);
    fclose(file);
}

static void take(int device) {
    int options = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    assert(device < devices() && mmap((void *)DEVICE_BASE, 2 * ARENA, PROT_NONE, options, -1, 0) != MAP_FAILED);
    assert(!mprotect((void *)reachable(DEVICE_BASE), ARENA, PROT_READ | PROT_WRITE));
    note("device", (char[]){'0' + device, 0});
}

/* Null once the memory is used up. */
static void *allocate(size_t bytes, int managed) {
    static _Atomic intptr_t used;
    size_t rounded = (bytes + 4095) / 4096 * 4096;
    intptr_t end = used += rounded, address = DEVICE_BASE + end - rounded;
    assert(bytes);
    if (end > ARENA)
        return NULL;
    memset((void *)reachable(address), 0xdd, bytes);
    return (void *)(managed ? reachable(address) : address);
}

static void release(const void *start) { assert(is_from_driver((intptr_t)start)); }

static void fill(void *target, int value, size_t bytes) {
    assert(is_from_driver((intptr_t)target));
    memset((void *)reachable((intptr_t)target), value, bytes);
}

static void copy(void *target, const void *source, size_t bytes) {
    int is_upload = is_from_driver((intptr_t)target);
    assert(is_upload != is_from_driver((intptr_t)source));
    bytes -= bytes && is_upload && *setting("SHORT_UPLOADS");
    memcpy((void *)reachable((intptr_t)target), (void *)reachable((intptr_t)source), bytes);
}

static void draw_in(const void *start, size_t bytes) {
    assert(bytes && is_managed((intptr_t)start) && is_managed((intptr_t)start + bytes - 1));
    note("work", "draw in");
}

static void compute(const void *scratch) {
    assert(is_on_device((intptr_t)scratch));
    note("work", "compute");
}
