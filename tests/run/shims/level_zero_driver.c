/* A stand-in for libze_loader.so.1. A device's handle is its ordinal plus 1. */
#include <level_zero/ze_api.h>

#include "stand_in_gpu.h"

#define EXPECT(structure, kind) assert((structure)->stype == ZE_STRUCTURE_TYPE_##kind && !(structure)->pNext)
#define DONE ZE_RESULT_SUCCESS

static char driver, context, list;

ze_result_t zeInit(ze_init_flags_t flags) {
    assert(flags == ZE_INIT_FLAG_GPU_ONLY);
    return devices() ? DONE : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t zeDriverGet(uint32_t *count, ze_driver_handle_t *drivers) {
    if (*count)
        *drivers = (void *)&driver;
    return *count = 1, DONE;
}

ze_result_t zeDeviceGet(ze_driver_handle_t from, uint32_t *count, ze_device_handle_t *handles) {
    assert(from == (void *)&driver);
    for (intptr_t ordinal = 0; ordinal < *count; ordinal++)
        handles[ordinal] = (void *)(ordinal + 1);
    return *count = devices(), DONE;
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t device, ze_device_properties_t *properties) {
    EXPECT(properties, DEVICE_PROPERTIES);
    return *properties = (ze_device_properties_t){.name = NAME}, DONE;
}

ze_result_t zeContextCreate(ze_driver_handle_t on, const ze_context_desc_t *how, ze_context_handle_t *created) {
    EXPECT(how, CONTEXT_DESC);
    return *created = (void *)&context, DONE;
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t in, ze_device_handle_t device,
                                         const ze_command_queue_desc_t *how, ze_command_list_handle_t *created) {
    EXPECT(how, COMMAND_QUEUE_DESC);
    assert(in == (void *)&context && how->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS && !how->flags);
    return take((intptr_t)device - 1), *created = (void *)&list, DONE;
}

ze_result_t zeMemAllocDevice(ze_context_handle_t in, const ze_device_mem_alloc_desc_t *how, size_t bytes,
                             size_t alignment, ze_device_handle_t device, void **start) {
    EXPECT(how, DEVICE_MEM_ALLOC_DESC);
    assert(in == (void *)&context && device && alignment <= 4096);
    return (*start = allocate(bytes, 0)) ? DONE : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

ze_result_t zeMemAllocShared(ze_context_handle_t in, const ze_device_mem_alloc_desc_t *on_device,
                             const ze_host_mem_alloc_desc_t *on_host, size_t bytes, size_t alignment,
                             ze_device_handle_t device, void **start) {
    EXPECT(on_device, DEVICE_MEM_ALLOC_DESC);
    EXPECT(on_host, HOST_MEM_ALLOC_DESC);
    assert(in == (void *)&context && device && alignment <= 4096);
    return (*start = allocate(bytes, 1)) ? DONE : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

ze_result_t zeMemFree(ze_context_handle_t in, void *start) { return release(start), DONE; }

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t to, void *target, const void *source, size_t bytes,
                                          ze_event_handle_t signal, uint32_t waits, ze_event_handle_t *events) {
    assert(to == (void *)&list && bytes && !signal && !waits);
    return copy(target, source, bytes), DONE;
}

/* Any fill but one with zeros is work. */
ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t to, void *target, const void *pattern,
                                          size_t pattern_bytes, size_t bytes, ze_event_handle_t signal,
                                          uint32_t waits, ze_event_handle_t *events) {
    assert(to == (void *)&list && pattern_bytes == 1 && !signal && !waits);
    if (*(char *)pattern)
        compute(target);
    return fill(target, *(char *)pattern, bytes), DONE;
}

ze_result_t zeCommandListAppendMemoryPrefetch(ze_command_list_handle_t to, const void *start, size_t bytes) {
    assert(to == (void *)&list);
    return draw_in(start, bytes), DONE;
}
