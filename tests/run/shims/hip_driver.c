/* A stand-in for libamdhip64.so. */
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

#include "stand_in_gpu.h"

static char stream;
static int taken = -1;
static _Thread_local int current = -1;

/* A thread that has not chosen would get device 0, whichever the rank has. */
static hipError_t done(void) { return current >= 0 && current == taken ? hipSuccess : hipErrorInvalidContext; }

hipError_t hipGetDeviceCount(int *count) { return (*count = devices()) ? hipSuccess : hipErrorNoDevice; }
hipError_t hipDeviceGetName(char *name, int room, hipDevice_t device) { return snprintf(name, room, NAME), hipSuccess; }
hipError_t hipDeviceSynchronize(void) { return done(); }

hipError_t hipSetDevice(int device) {
    if (taken < 0)
        take(taken = device);
    return current = device, done();
}

hipError_t hipMalloc(void **start, size_t n) { return (*start = allocate(n, 0)) ? done() : hipErrorOutOfMemory; }

hipError_t hipMallocManaged(void **start, size_t bytes, unsigned flags) {
    assert(flags == hipMemAttachGlobal);
    return (*start = allocate(bytes, 1)) ? done() : hipErrorOutOfMemory;
}

hipError_t hipFree(void *start) { return release(start), done(); }
hipError_t hipMemset(void *target, int value, size_t bytes) { return fill(target, value, bytes), done(); }

hipError_t hipMemcpy(void *target, const void *source, size_t bytes, hipMemcpyKind direction) {
    assert(direction == hipMemcpyDefault);
    return copy(target, source, bytes), done();
}

hipError_t hipStreamCreateWithFlags(hipStream_t *created, unsigned flags) {
    assert(flags == hipStreamNonBlocking);
    return *created = (void *)&stream, done();
}

hipError_t hipStreamSynchronize(hipStream_t on) { return on == (void *)&stream ? hipSuccess : hipErrorInvalidHandle; }

hipError_t hipMemsetAsync(void *target, int value, size_t bytes, hipStream_t on) {
    assert(on == (void *)&stream);
    return fill(target, value, bytes), compute(target), done();
}

hipError_t hipMemPrefetchAsync(const void *start, size_t bytes, int device, hipStream_t on) {
    assert(device == taken && on == (void *)&stream);
    return draw_in(start, bytes), done();
}
