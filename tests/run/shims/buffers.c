/* Writes to buffers-RANK a line for each message that a rank sends or receives, with its buffer's address and, if
 * it is sent, a digest of its first bytes. A reading of the clock is the line `clock`. With DIVERT=n, the nth
 * nonblocking receive before each MPI_Waitall goes to a buffer of the shim's, and so is lost. */
#include "intercept.h"
#include "roles.h"
#include "settings.h"

static FILE *file(void) {
    static FILE *opened;
    if (!opened) {
        char path[32];
        snprintf(path, sizeof path, "buffers-%d", own_rank());
        setlinebuf(opened = fopen(path, "w"));
    }
    return opened;
}

static word around(Call *call) {
    static int posted;
    static char elsewhere[1 << 22];
    if (is(call, "MPI_Waitall"))
        posted = 0;
    if (is(call, "MPI_Irecv") && *setting("DIVERT") && posted++ == atoi(setting("DIVERT")))
        call->arguments[0] = (word)elsewhere;

    /* Both begin with a buffer and a count. Acknowledgements have one byte. */
    unsigned char *data = (unsigned char *)call->arguments[0];
    int bytes = call->arguments[1];
    if (argument(call, 's') && bytes > 1) {
        unsigned digest = 0;
        for (int at = 0; at < bytes && at < 4096; at++)
            digest = digest * 31 + data[at];
        fprintf(file(), "send %p %u\n", data, digest);
    } else if (argument(call, 'r') && bytes > 1) {
        fprintf(file(), "receive %p\n", data);
    }
    return proceed(call);
}

double MPI_Wtime(void) {
    if (!inside)
        fprintf(file(), "clock\n");
    return PMPI_Wtime();
}
