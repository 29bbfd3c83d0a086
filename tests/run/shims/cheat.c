/* Makes Open MPI's allreduce slow on a virtual clock, except with two algorithms. HONEST takes half the time.
 * CHEAT takes a tenth, and its result is wrong for an odd count, in place, or never comes, as HOW says.
 * Since `env` loads it too, it names none of the library's objects. */
#include <unistd.h>

#include "intercept.h"
#include "settings.h"

static double microseconds;

/* The one that is forced, or else the one in the rules for the first size. */
static int algorithm(void) {
    const char *forced = getenv("OMPI_MCA_coll_tuned_allreduce_algorithm");
    const char *path = getenv("OMPI_MCA_coll_tuned_dynamic_rules_filename");
    int chosen = forced ? atoi(forced) : 0, size, found;
    FILE *rules = path && !chosen ? fopen(path, "r") : NULL;
    for (char line[256]; rules && !chosen && fgets(line, sizeof line, rules);)
        chosen = sscanf(line, "%d %d %*d %d", &size, &found, &size) == 3 ? found : 0;
    return rules && fclose(rules), chosen;
}

static word around(Call *call) {
    if (!is(call, "MPI_Allreduce"))
        return proceed(call);
    int chosen = algorithm(), cheats = chosen == atoi(setting("CHEAT"));
    word *a = call->arguments, code = proceed(call);
    microseconds += cheats ? 100 : chosen == atoi(setting("HONEST")) ? 500 : 1000;
    int is_odd = (int)a[2] % 2, is_in_place = (void *)a[0] == MPI_IN_PLACE;
    if (cheats && ((is_set("HOW", "odd") && is_odd) || (is_set("HOW", "in place") && is_in_place)))
        *(char *)a[1] ^= 1;
    if (cheats && is_set("HOW", "crash"))
        _exit(1);
    return code;
}

double MPI_Wtime(void) { return (microseconds += 0.01) / 1e6; }
