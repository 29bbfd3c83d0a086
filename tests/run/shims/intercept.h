/* Sends every procedure of the catalogue through the including shim's `around`.
 *
 * Every argument of those procedures is an integer or a pointer, so one wrapper that forwards machine words
 * fits them all, in any library. The harness defines CATALOGUE as the list of procedures. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef intptr_t word;
typedef struct {
    const char *name;
    word (*next)(word, word, word, word, word, word, word, word, word, word, word, word, word);
    word arguments[13];
} Call;

static word around(Call *call);

/* Whether this thread is inside a call already. What the library calls itself is left alone. */
static _Thread_local int inside;

static word proceed(Call *call) {
    word *a = call->arguments;
    return call->next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
}

static word enter(Call *call) {
    int outermost = !inside++;
    call->next = dlsym(RTLD_NEXT, call->name);
    word code = outermost ? around(call) : proceed(call);
    inside--;
    return code;
}

#define WORDS(t) t a, t b, t c, t d, t e, t f, t g, t h, t i, t j, t k, t l, t m
#define PROCEDURE(name)                                                                                      \
    word wrapped_##name(WORDS(word)) __asm__(#name);                                                         \
    word wrapped_##name(WORDS(word)) { return enter(&(Call){#name, NULL, {WORDS()}}); }
CATALOGUE

static int is(const Call *call, const char *name) { return !strcmp(call->name, name); }
