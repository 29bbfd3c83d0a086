/* Spinning ranks would starve each other on a few cores. With this preloaded, a rank whose polls keep finding
   nothing sleeps on its sockets for up to 300 us. Shared memory does not wake it, so ranks should use TCP. */
#define _GNU_SOURCE
#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/epoll.h>

enum { IDLE_POLLS_BEFORE_A_NAP = 4 };
static const struct timespec nap = {.tv_nsec = 300000};
static __thread int idle_polls;

static bool is_sleepy(int milliseconds) {
    return milliseconds == 0 && idle_polls >= IDLE_POLLS_BEFORE_A_NAP;
}

static int count_poll(int ready, bool napped) {
    idle_polls = ready || napped ? 0 : idle_polls + 1;
    return ready;
}

int epoll_wait(int set, struct epoll_event *events, int count, int milliseconds) {
    bool naps = is_sleepy(milliseconds);
    if (naps) ppoll(&(struct pollfd){set, POLLIN}, 1, &nap, NULL);
    return count_poll(epoll_pwait(set, events, count, milliseconds, NULL), naps);
}

int poll(struct pollfd *sources, nfds_t count, int milliseconds) {
    bool naps = is_sleepy(milliseconds);
    struct timespec asked = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    return count_poll(ppoll(sources, count, milliseconds < 0 ? NULL : naps ? &nap : &asked, NULL), naps);
}
