/* Has a rank offer its core to the others every 100 microseconds. Some libraries spin while they wait, so that
 * with more ranks than cores each operation would last for whole time slices. It changes no call. */
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <sys/time.h>

static void offer_core(int signal) { sched_yield(); }

/* Only once MPI has started, since libraries do not expect their wire-up to be interrupted. */
int MPI_Init(int *argc, char ***argv) {
    int code = ((int (*)(int *, char ***))dlsym(RTLD_NEXT, "MPI_Init"))(argc, argv);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = offer_core, .sa_flags = SA_RESTART}, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, 0);
    return code;
}

int MPI_Finalize(void) {
    setitimer(ITIMER_REAL, &(struct itimerval){0}, 0);
    return ((int (*)(void))dlsym(RTLD_NEXT, "MPI_Finalize"))();
}
