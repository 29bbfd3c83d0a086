/* The pointers through which Rust calls MPI. build/weak.rs writes the list, and says why. */
#include "procedures.h"

#include "shim.h"

typedef void (*procedure)(void);

#define DEFINE(name, pointer, target) procedure pointer = (procedure)target;
MPIMARK_PROCEDURES(DEFINE)

#define ROW(name, pointer, target) {name, &pointer},
static const struct {
    const char *name;
    procedure *pointer;
} rows[] = {MPIMARK_PROCEDURES(ROW)};

enum { COUNT = sizeof rows / sizeof *rows };

static const char *lacking[COUNT + 1];

static int refuse(void) { return mpimark_NOT_LOADED; }

__attribute__((constructor)) static void find_lacking(void) {
    for (int row = 0, found = 0; row < COUNT; row++)
        if (!*rows[row].pointer) *rows[row].pointer = (procedure)refuse, lacking[found++] = rows[row].name;
}

const char *mpimark_lacking_procedure(int index) { return lacking[index]; }
