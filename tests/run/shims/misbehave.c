/* Makes calls do the wrong thing. FAULT names what, and CALL limits it to the procedures in a list. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "intercept.h"
#include "roles.h"
#include "settings.h"

static int fault(const char *name) { return is_set("FAULT", name); }

/* Runs a collective with the ranks in reverse order, and sends a message to the peer's neighbour. */
static void misroute(Call *call) {
    static MPI_Comm reversed;
    static int ranks;
    if (argument(call, 'p')) {
        *argument(call, 'p') ^= 1;
        return;
    }
    if (!ranks) {
        PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
        PMPI_Comm_split(MPI_COMM_WORLD, 0, -own_rank(), &reversed);
    }
    *argument(call, 'c') = (word)reversed;
    if (argument(call, 'R'))
        *argument(call, 'R') = ranks - 1 - (int)*argument(call, 'R');
}

static void set_counts(Call *call, int count) {
    *argument(call, 'n') = *argument(call, 'm') = count;
    if (is(call, "MPI_Get_accumulate"))
        call->arguments[4] = count;
}

/* An allreduce whose arithmetic is MPI_Reduce_local's. */
static word reduce_locally(word *a) {
    int count = a[2], ranks, size;
    MPI_Datatype type = (MPI_Datatype)a[3];
    PMPI_Comm_size((MPI_Comm)a[5], &ranks);
    PMPI_Type_size(type, &size);
    char *all = malloc(ranks * (size *= count) + 1);
    int code = PMPI_Allgather((void *)a[0], size, MPI_BYTE, all, size, MPI_BYTE, (MPI_Comm)a[5]);
    memcpy((void *)a[1], all, size);
    for (int rank = 1; rank < ranks; rank++)
        code |= PMPI_Reduce_local(all + rank * size, (void *)a[1], count, type, (MPI_Op)a[4]);
    free(all);
    return code;
}

static word access_wrongly(Call *call) {
    word *a = call->arguments;
    if (fault("dropped"))
        return MPI_SUCCESS;
    if (fault("twice"))
        proceed(call);
    if (fault("one element") && argument(call, 'n'))
        set_counts(call, 1);
    if (fault("one too many") && argument(call, 'n'))
        set_counts(call, (int)*argument(call, 'n') + 1);
    if (fault("misplaced"))
        *argument(call, 'd') -= 16;
    if (fault("never swaps") || fault("always swaps")) {
        MPI_Op op = fault("never swaps") ? MPI_NO_OP : MPI_REPLACE;
        return PMPI_Fetch_and_op((void *)a[0], (void *)a[2], (MPI_Datatype)a[3], a[4], a[5], op, (MPI_Win)a[6]);
    }
    return proceed(call);
}

static int is_listed(const char *name, const char *list) {
    const char *found = strstr(list, name);
    return found && strchr(",", found[strlen(name)]);
}

/* Changes the lowest bit of the integer that the call has written through this argument. */
static word answer_wrongly(Call *call, int position) {
    word code = proceed(call);
    *(int *)call->arguments[position] ^= 1;
    return code;
}

/* Stays in the library for a while after the call, as a rank does that is the last to leave a barrier. */
static word linger(Call *call) {
    word code = proceed(call);
    int has_message;
    for (double start = PMPI_Wtime(); PMPI_Wtime() - start < 0.02;)
        PMPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_message, MPI_STATUS_IGNORE);
    return code;
}

static word around(Call *call) {
    int is_chosen = *setting("CALL") ? is_listed(call->name, setting("CALL")) : form_of(call) != NULL;
    if (!is_chosen || !*setting("FAULT") || !is_due())
        return proceed(call);

    /* It waits for the other ranks to start. A job that dies before that is the launcher's failure. */
    if (fault("killed in later launches") && open("launched", O_CREAT | O_EXCL, 0644) < 0)
        sleep(2), raise(SIGKILL);
    if (fault("killed in later launches"))
        return proceed(call);
    word *op = argument(call, 'o'), *comm = argument(call, 'c');
    if (fault("error") || (fault("no world") && comm && (MPI_Comm)*comm == MPI_COMM_WORLD))
        return MPI_ERR_COMM;
    if (fault("killed"))
        raise(SIGKILL);
    if (fault("skipped"))
        return MPI_SUCCESS;
    int position;
    if (sscanf(setting("FAULT"), "wrong answer %d", &position) == 1)
        return answer_wrongly(call, position);
    if (sscanf(setting("FAULT"), "wrong argument %d", &position) == 1)
        call->arguments[position] ^= 1;
    if (fault("alone") && is(call, "MPI_Group_from_session_pset"))
        call->arguments[1] = (word) "mpi://SELF";
    else if (fault("alone"))
        call->arguments[0] = (word)MPI_COMM_SELF;
    if (fault("no split"))
        return PMPI_Comm_dup((MPI_Comm)call->arguments[0], (MPI_Comm *)call->arguments[4]);
    if (fault("slow"))
        usleep(1000);
    if (fault("rank 1 lingers") && own_rank() == 1)
        return linger(call);
    if (fault("misrouted") && comm && form_of(call)->blocks != NEIGHBORS)
        misroute(call);
    if (fault("no waiting") && comm && !strcmp(form_of(call)->name, "Barrier"))
        *comm = (word)MPI_COMM_SELF;
    if (fault("max for min") && op && (MPI_Op)*op == MPI_MIN)
        *op = (word)MPI_MAX;
    if (fault("local arithmetic") && is(call, "MPI_Allreduce"))
        return reduce_locally(call->arguments);
    return argument(call, 'w') ? access_wrongly(call) : proceed(call);
}
