/* A virtual MPI_Wtime that only calls advance. A variable named after a procedure gives its cost in
 * microseconds; MPI_Send=10,30 makes its calls cost 10 and 30 in turn. */
#include "intercept.h"
#include "settings.h"

static _Thread_local double microseconds;

static void charge(const char *name) {
    static _Thread_local struct {
        const char *name, *next;
    } tariffs[64];
    const char *costs = setting(name);
    if (!*costs)
        return;
    int row = 0;
    while (tariffs[row].name && tariffs[row].name != name)
        row++;
    char *end;
    microseconds += strtod(tariffs[row].next ? tariffs[row].next : costs, &end);
    tariffs[row].name = name;
    tariffs[row].next = *end ? end + 1 : NULL;
}

static word around(Call *call) {
    charge(call->name);
    return proceed(call);
}

double MPI_Wtime(void) {
    charge("MPI_Wtime");
    return microseconds / 1e6;
}
