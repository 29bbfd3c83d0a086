/* A barrier holds every rank back until the last has entered. */

/* Each rank in turn is late, and first looks for word that another has already passed. */
static inline void expect_to_hold(void (*barrier)(void)) {
    enum { ENTERING, PASSED };
    for (int late = 0; late < ranks; late++) {
        if (rank != late) {
            TRY(MPI_Send(NULL, 0, MPI_INT, late, ENTERING, world));
            barrier();
            TRY(MPI_Send(NULL, 0, MPI_INT, late, PASSED, world));
            continue;
        }
        int has_passed = 0;
        for (int other = 1; other < ranks; other++)
            TRY(MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, ENTERING, world, MPI_STATUS_IGNORE));
        for (int poll = 0; poll < 20 && !has_passed; poll++) {
            usleep(500);
            TRY(MPI_Iprobe(MPI_ANY_SOURCE, PASSED, world, &has_passed, MPI_STATUS_IGNORE));
        }
        if (has_passed) mismatch("a rank left the barrier before rank %d had entered it", late);
        barrier();
        for (int other = 1; other < ranks; other++)
            TRY(MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, PASSED, world, MPI_STATUS_IGNORE));
    }
}

/* check: barriers/blocking
 * ranks: 2 to 8
 * clause: MPI 4.1, section 6.3. The call returns on no rank before all have made it.
 */
static void meet(void) { TEST(MPI_Barrier(world)); }

static void blocking(void) {
    expect_to_hold(meet);
}

/* check: barriers/nonblocking
 * ranks: 2 to 8
 * clause: MPI 4.1, section 6.12.1. The request completes on no rank before all have made the call.
 */
static void begin_and_wait(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    TEST(MPI_Ibarrier(world, &request));
    TRY(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

static void nonblocking(void) {
    expect_to_hold(begin_and_wait);
}

/* check: barriers/persistent
 * ranks: 2 to 8
 * clause: MPI 4.1, section 6.13.1. Each start completes on no rank before all have made it.
 */
static MPI_Request planned;

static void start_and_wait(void) {
    TRY(MPI_Start(&planned));
    TRY(MPI_Wait(&planned, MPI_STATUS_IGNORE));
}

static void persistent(void) {
    planned = MPI_REQUEST_NULL;
    TEST(MPI_Barrier_init(world, MPI_INFO_NULL, &planned));
    expect_to_hold(start_and_wait);
    TRY(MPI_Request_free(&planned));
}
