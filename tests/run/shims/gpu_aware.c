/* Makes any MPI take the stand-in GPU's addresses, and say so. The first call that is given one creates the
 * file on-device-RANK. With UNAWARE set, it says no. */
#include <fcntl.h>
#include <unistd.h>

#include "device_memory.h"
#include "intercept.h"
#include "settings.h"

static word around(Call *call) {
    static int is_noted;
    int says_yes = !*setting("UNAWARE");
    if (strstr(call->name, "MPIX_Query_"))
        return says_yes;
    if (!strcmp(call->name, "MPIX_GPU_query_support"))
        return *(int *)call->arguments[1] = says_yes, MPI_SUCCESS;

    for (word *argument = call->arguments; argument < call->arguments + 13; argument++) {
        /* Later words may be no arguments at all, but left over on the stack. */
        if (argument < call->arguments + 2 && is_from_driver(*argument) && !is_noted++) {
            char path[32];
            snprintf(path, sizeof path, "on-device-%d", own_rank());
            close(creat(path, 0644));
        }
        *argument = reachable(*argument);
    }
    return proceed(call);
}

int MPI_Get_address(const void *location, MPI_Aint *address) {
    return PMPI_Get_address((void *)reachable((word)location), address);
}
