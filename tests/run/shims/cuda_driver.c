/* A stand-in for libcuda.so.1 with GPUS devices. It insists on what the real driver does, and writes the
 * ordinal of the device that a rank takes to device-RANK. With SHORT_UPLOADS set, uploads lose a byte. */
#include <sys/mman.h>

#include "device_memory.h"
#include "settings.h"

enum { SUCCESS = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_CONTEXT = 201 };

static char context;
static _Thread_local void *current;
static _Atomic intptr_t used;

int cuInit(unsigned flags) {
    int options = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    if (atoi(setting("GPUS")) == 0)
        return NO_DEVICE;
    if (mmap((void *)DEVICE_BASE, 2 * ARENA, PROT_NONE, options, -1, 0) == MAP_FAILED)
        return OUT_OF_MEMORY;
    return mprotect((void *)reachable(DEVICE_BASE), ARENA, PROT_READ | PROT_WRITE) ? OUT_OF_MEMORY : SUCCESS;
}

int cuDeviceGetCount(int *count) { return *count = atoi(setting("GPUS")), SUCCESS; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, SUCCESS; }
int cuDeviceGetName(char *name, int room, int device) { return snprintf(name, room, "Stand-in GPU"), SUCCESS; }
int cuCtxSetCurrent(void *chosen) { return current = chosen, SUCCESS; }
int cuCtxSynchronize(void) { return current == &context ? SUCCESS : INVALID_CONTEXT; }

int cuDevicePrimaryCtxRetain(void **retained, int device) {
    char path[32];
    snprintf(path, sizeof path, "device-%d", own_rank());
    FILE *file = fopen(path, "w");
    fprintf(file, "%d", device);
    *retained = &context;
    return fclose(file);
}

int cuMemAlloc_v2(intptr_t *address, size_t bytes) {
    size_t rounded = (bytes + 4095) / 4096 * 4096;
    intptr_t end = used += rounded;
    if (end > ARENA)
        return OUT_OF_MEMORY;
    *address = DEVICE_BASE + end - rounded;
    memset((void *)reachable(*address), 0xdd, bytes);
    return bytes ? cuCtxSynchronize() : INVALID_VALUE;
}

int cuMemAllocManaged(intptr_t *address, size_t bytes, unsigned flags) { return cuMemAlloc_v2(address, bytes); }

static int check(intptr_t address) { return is_on_device(address) ? cuCtxSynchronize() : INVALID_VALUE; }

int cuMemFree_v2(intptr_t address) { return check(address); }

int cuMemsetD8_v2(intptr_t target, unsigned char value, size_t bytes) {
    memset((void *)reachable(target), value, bytes);
    return check(target);
}

int cuMemcpyHtoD_v2(intptr_t target, const void *source, size_t bytes) {
    memcpy((void *)reachable(target), source, bytes - (bytes && *setting("SHORT_UPLOADS")));
    return check(target);
}

int cuMemcpyDtoH_v2(void *target, intptr_t source, size_t bytes) {
    memcpy(target, (void *)reachable(source), bytes);
    return check(source);
}
