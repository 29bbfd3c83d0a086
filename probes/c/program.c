/* The frame around one probe or many. It is compiled and linked, and never run. */
#include <stddef.h>

typedef void (*probe_procedure)(void);

/* No optimiser, link-time or other, may drop an access to these. */
volatile size_t probe_sink;
volatile int probe_never;

int main(int probe_argc, char **probe_argv)
{
@STATEMENTS@
    return MPI_Init(&probe_argc, &probe_argv);
}

/* These come last, so that no statement can use a name that only a probe declares. */
@DECLARATIONS@
