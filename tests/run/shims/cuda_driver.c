/* A stand-in for libcuda.so.1. */
#include <cuda.h>

#include "stand_in_gpu.h"

static char context, stream, module;
static _Thread_local void *current;

static CUresult done(void) { return current == &context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT; }

CUresult cuInit(unsigned flags) { return devices() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }
CUresult cuDeviceGetCount(int *count) { return *count = devices(), CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int room, CUdevice device) { return snprintf(name, room, NAME), CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext chosen) { return current = chosen, CUDA_SUCCESS; }
CUresult cuCtxSynchronize(void) { return done(); }

CUresult cuDevicePrimaryCtxRetain(CUcontext *retained, CUdevice device) {
    return take(device), *retained = (void *)&context, CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *start, size_t bytes) {
    return (*start = (CUdeviceptr)allocate(bytes, 0)) ? done() : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemAllocManaged(CUdeviceptr *start, size_t bytes, unsigned flags) {
    assert(flags == CU_MEM_ATTACH_GLOBAL);
    return (*start = (CUdeviceptr)allocate(bytes, 1)) ? done() : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree(CUdeviceptr start) { return release((void *)start), done(); }
CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t n) { return fill((void *)to, value, n), done(); }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t n) { return copy((void *)to, from, n), done(); }
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t n) { return copy(to, (void *)from, n), done(); }

/* Keeps the text for the assembler, in kernels-RANK. */
CUresult cuModuleLoadData(CUmodule *loaded, const void *text) {
    return note("kernels", text), *loaded = (void *)&module, done();
}

CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule from, const char *name) {
    assert(from == (void *)&module);
    return *kernel = (void *)strdup(name), done();
}

CUresult cuStreamCreate(CUstream *created, unsigned flags) {
    assert(flags == CU_STREAM_NON_BLOCKING);
    return *created = (void *)&stream, done();
}

CUresult cuStreamSynchronize(CUstream on) { return on == (void *)&stream ? done() : CUDA_ERROR_INVALID_HANDLE; }

CUresult cuLaunchKernel(CUfunction kernel, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                        unsigned threads_y, unsigned threads_z, unsigned shared, CUstream on, void **arguments,
                        void **extra) {
    assert(blocks_y * blocks_z * threads_y * threads_z == 1 && threads <= 1024 && !extra);
    if (!strcmp((char *)kernel, "compute")) {
        compute(*(void **)arguments[0]);
    } else {
        size_t last = *(size_t *)arguments[1];
        assert((blocks * threads - 1) * 4096ul >= last);
        draw_in(*(void **)arguments[0], last + 1);
    }
    return cuStreamSynchronize(on);
}
