/* The frame around one probe or many. It is compiled and linked, and never run. */
#include <stddef.h>

typedef void (*probe_procedure)(void);

/* No optimiser, link-time or other, may drop an access to these. */
volatile size_t probe_sink;
volatile int probe_never;

@DECLARATIONS@
int main(int argc, char **argv)
{
@STATEMENTS@
    return MPI_Init(&argc, &argv);
}
