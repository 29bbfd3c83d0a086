/* Cancelled, freed and generalized requests. */

static inline int was_cancelled(MPI_Status *status) {
    int flag = -1;
    TRY(MPI_Test_cancelled(status, &flag));
    return flag == -1 ? -1 : !!flag;
}

/* check: requests/cancelled-receive
 * ranks: 2
 * symbols: MPI_Test_cancelled
 * clause: MPI 4.1, section 3.8.4. A receive that nothing has matched can be cancelled, and then takes no
 *     message. A persistent one can be started again.
 */
static void cancel_and_wait(MPI_Request *request) {
    MPI_Status status = {0};
    TEST(MPI_Cancel(request));
    TRY(MPI_Wait(request, &status));
    EXPECT(was_cancelled(&status), 1);
}

static void cancelled_receive(void) {
    MPI_Request request;
    MPI_Status status;
    int untouched = -1, received = -1, peer = 1 - rank;
    TRY(MPI_Irecv(&untouched, 1, MPI_INT, peer, 0, world, &request));
    cancel_and_wait(&request);
    TRY(MPI_Irecv(&untouched, 1, MPI_INT, MPI_ANY_SOURCE, 0, world, &request));
    cancel_and_wait(&request);
    TRY(MPI_Recv_init(&received, 1, MPI_INT, peer, 0, world, &request));
    TRY(MPI_Start(&request));
    cancel_and_wait(&request);

    TRY(PMPI_Barrier(world));
    TRY(MPI_Start(&request));
    TRY(MPI_Send(&rank, 1, MPI_INT, peer, 0, world));
    TRY(MPI_Wait(&request, &status));
    EXPECT(was_cancelled(&status), 0);
    EXPECT(received, peer);
    EXPECT(untouched, -1);
    TRY(MPI_Request_free(&request));
}

/* check: requests/freed-send
 * ranks: 2
 * clause: MPI 4.1, sections 3.7.3 and 5.1.9. A send goes on after its request and its datatype were freed.
 */
static void freed_send(void) {
    enum { COUNT = 50000 };
    static int data[2 * COUNT];
    for (int at = 0; at < 2 * COUNT; at++) data[at] = rank ? -1 : at;
    if (rank == 0) {
        MPI_Datatype evens;
        MPI_Request request;
        TRY(MPI_Type_vector(COUNT, 1, 2, MPI_INT, &evens));
        TRY(MPI_Type_commit(&evens));
        TRY(MPI_Isend(data, 1, evens, 1, 0, world, &request));
        TEST(MPI_Type_free(&evens));
        TEST(MPI_Request_free(&request));
        EXPECT(evens == MPI_DATATYPE_NULL, 1);
        EXPECT(request == MPI_REQUEST_NULL, 1);
    } else {
        int at = 0;
        TRY(MPI_Recv(data, COUNT, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE));
        while (at < COUNT - 1 && data[at] == 2 * at) at++;
        EXPECT(data[at], 2 * at);
    }
    TRY(PMPI_Barrier(world));
}

/* check: requests/cancelled-status
 * ranks: 2
 * symbols: MPI_Test_cancelled
 * clause: MPI 4.1, section 13.3. A status keeps whether it was cancelled apart from its count.
 */
static void cancelled_status(void) {
    MPI_Status status = {0};
    TRY(MPI_Status_set_elements(&status, MPI_INT, 5));
    for (int flag = 1; flag >= 0; flag--) {
        int count = -1;
        TEST(MPI_Status_set_cancelled(&status, flag));
        EXPECT(was_cancelled(&status), flag);
        TRY(MPI_Get_count(&status, MPI_INT, &count));
        EXPECT(count, 5);
    }
}

/* check: requests/generalized
 * ranks: 2
 * clause: MPI 4.1, section 13.2. A generalized request is pending until it is declared complete. Every
 *     completion call then takes the status from its query callback, and calls its free callback once.
 */
typedef struct {
    int frees, cancels;
} Task;

static int query_task(void *task, MPI_Status *status) {
    status->MPI_SOURCE = 1, status->MPI_TAG = 42;
    TRY(MPI_Status_set_elements(status, MPI_INT, 3));
    return MPI_Status_set_cancelled(status, ((Task *)task)->cancels);
}

static int free_task(void *task) {
    ((Task *)task)->frees++;
    return MPI_SUCCESS;
}

static int cancel_task(void *task, int is_complete) {
    EXPECT(is_complete, 0);
    ((Task *)task)->cancels++;
    return MPI_SUCCESS;
}

static void complete_by(int call, MPI_Request *request, MPI_Status *status) {
    int index, done = 0;
    switch (call) {
    case 0: TRY(MPI_Wait(request, status)); break;
    case 1: TRY(MPI_Waitany(1, request, &index, status)); break;
    case 2: TRY(MPI_Waitall(1, request, status)); break;
    case 3: TRY(MPI_Waitsome(1, request, &done, &index, status)); break;
    case 4: while (!done) TRY(MPI_Test(request, &done, status)); break;
    case 5: while (!done) TRY(MPI_Testany(1, request, &index, &done, status)); break;
    case 6: while (!done) TRY(MPI_Testall(1, request, &done, status)); break;
    case 7: while (!done) TRY(MPI_Testsome(1, request, &done, &index, status)); break;
    }
}

static void generalized(void) {
    for (int call = 0; call < 8; call++) {
        Task task = {0};
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Status status = {0};
        int is_done_early = -1, count = -1, is_to_cancel = call % 2;
        TEST(MPI_Grequest_start(query_task, free_task, cancel_task, &task, &request));
        TRY(MPI_Test(&request, &is_done_early, &status));
        EXPECT(is_done_early, 0);
        if (is_to_cancel) TEST(MPI_Cancel(&request));
        EXPECT(task.cancels, is_to_cancel);
        TEST(MPI_Grequest_complete(request));
        complete_by(call, &request, &status);
        EXPECT(request == MPI_REQUEST_NULL, 1);
        EXPECT(task.frees, 1);
        EXPECT(was_cancelled(&status), is_to_cancel);
        if (is_to_cancel) continue;
        TRY(MPI_Get_count(&status, MPI_INT, &count));
        EXPECT(status.MPI_TAG, 42);
        EXPECT(count, 3);
    }
}

/* check: requests/generalized-freed
 * ranks: 2
 * clause: MPI 4.1, section 13.2. If a generalized request is freed early, its free callback is called only
 *     when it is declared complete.
 */
static int query_nothing(void *state, MPI_Status *status) { return (void)state, (void)status, MPI_SUCCESS; }
static int count_free(void *frees) { return ++*(int *)frees, MPI_SUCCESS; }
static int cancel_nothing(void *state, int is_done) { return (void)state, (void)is_done, MPI_SUCCESS; }

static void generalized_freed(void) {
    static int frees;
    MPI_Request request = MPI_REQUEST_NULL;
    frees = 0;
    TEST(MPI_Grequest_start(query_nothing, count_free, cancel_nothing, &frees, &request));
    MPI_Request kept = request;
    TEST(MPI_Request_free(&request));
    int frees_before_completion = frees;
    EXPECT(frees_before_completion, 0);
    TEST(MPI_Grequest_complete(kept));
    EXPECT(frees, 1);
}
