/* CASUALTY names what becomes of a rank in MPI_Bcast. A rank that hangs first creates the file `hanging`; one that
 * pauses does too, and goes on when that file has been removed. Ranks that wait go on, in this launch
 * and in later ones, when there is a file `go-on`. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#include "settings.h"

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    static int calls;
    if (is_set("CASUALTY", "crash"))
        raise(SIGKILL);
    if (is_set("CASUALTY", "crash in one launch") && open("crashed", O_CREAT | O_EXCL, 0644) >= 0)
        raise(SIGKILL);
    if (is_set("CASUALTY", "crash at 8 bytes") && count == 8)
        raise(SIGKILL);
    if (is_set("CASUALTY", "pause") && !calls++)
        for (close(creat("hanging", 0644)); !access("hanging", F_OK);)
            usleep(10000);
    if (is_set("CASUALTY", "wait"))
        for (close(creat("hanging", 0644)); access("go-on", F_OK);)
            usleep(10000);
    if (is_set("CASUALTY", "exit"))
        _exit(0);
    if (is_set("CASUALTY", "error"))
        return MPI_ERR_COMM;
    if (is_set("CASUALTY", "hang")) {
        signal(SIGTERM, SIG_IGN);
        close(creat("hanging", 0644));
        for (;;)
            pause();
    }
    int code = PMPI_Bcast(data, count, type, root, comm);
    if (is_set("CASUALTY", "corrupt") && count > 0)
        *(char *)data ^= 1;
    return code;
}

int MPI_Finalize(void) {
    if (is_set("CASUALTY", "crash at the end"))
        raise(SIGKILL);
    if (is_set("CASUALTY", "error at the end"))
        return MPI_ERR_OTHER;
    return PMPI_Finalize();
}
