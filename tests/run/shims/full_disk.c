/* With IS_FULL set, writes to the benchmark's file fail. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "settings.h"

ssize_t pwrite64(int file, const void *bytes, size_t count, off_t offset) {
    char link[32], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (*setting("IS_FULL") && readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/mpimark-"))
        return errno = ENOSPC, -1;
    return syscall(SYS_pwrite64, file, bytes, count, offset);
}
