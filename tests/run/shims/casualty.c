/* CASUALTY names what becomes of a rank in MPI_Bcast. A hanging rank first creates the file `hanging`. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#include "settings.h"

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    if (is_set("CASUALTY", "crash"))
        raise(SIGKILL);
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
