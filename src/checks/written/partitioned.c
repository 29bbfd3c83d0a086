/* Partitioned communication from rank 0 to rank 1. */

enum { PARTS = 4, BYTES = 1000 };
static uint8_t data[PARTS][BYTES];
static int starts;

static inline uint8_t contents(int part, int at) { return 1 + (starts * 89 + part * 53 + at * 7) % 251; }

static inline void start(MPI_Request *request) {
    starts++;
    memset(data, 0, sizeof data);
    TRY(MPI_Start(request));
}

/* A partition is written only just before it is ready, so a library that reads it sooner sends zeros. */
static inline int filled(int part) {
    for (int at = 0; at < BYTES; at++) data[part][at] = contents(part, at);
    return part;
}

static inline void inspect(int part) {
    int at = 0;
    while (at < BYTES && data[part][at] == contents(part, at)) at++;
    if (at == BYTES) return;
    mismatch("partition %d, byte %d: expected %d, actual %d", part, at, contents(part, at), data[part][at]);
}

static inline void finish(MPI_Request *request) {
    TRY(MPI_Wait(request, MPI_STATUS_IGNORE));
    for (int part = 0; rank == 1 && part < PARTS; part++) inspect(part);
}

/* check: partitioned/pready
 * ranks: 2
 * clause: MPI 4.1, section 4.2.1. Partitions may be marked ready in any order, and none is read before that.
 */
static void one_by_one(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        TEST(MPI_Psend_init(data, PARTS, BYTES, MPI_UINT8_T, 1, 0, world, MPI_INFO_NULL, &request));
    else
        TEST(MPI_Precv_init(data, PARTS, BYTES, MPI_UINT8_T, 0, 0, world, MPI_INFO_NULL, &request));
    start(&request);
    for (int part = 3; rank == 0 && part >= 0; part -= 2) TEST(MPI_Pready(filled(part), request));
    TRY(PMPI_Barrier(world));
    for (int part = 2; rank == 0 && part >= 0; part -= 2) TEST(MPI_Pready(filled(part), request));
    finish(&request);
    TRY(MPI_Request_free(&request));
}

/* check: partitioned/range
 * ranks: 2
 * clause: MPI 4.1, section 4.2.1. A range marks its partitions ready, both ends included.
 */
static void by_range(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) TRY(MPI_Psend_init(data, PARTS, BYTES, MPI_UINT8_T, 1, 0, world, MPI_INFO_NULL, &request));
    else TRY(MPI_Precv_init(data, PARTS, BYTES, MPI_UINT8_T, 0, 0, world, MPI_INFO_NULL, &request));
    start(&request);
    if (rank == 0) TEST(MPI_Pready_range(filled(2), filled(3), request));
    TRY(PMPI_Barrier(world));
    if (rank == 0) TEST(MPI_Pready_range(filled(0), filled(1), request));
    finish(&request);
    TRY(MPI_Request_free(&request));
}

/* check: partitioned/list
 * ranks: 2
 * clause: MPI 4.1, section 4.2.1. A list marks its partitions ready, and no others.
 */
static void by_list(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) TRY(MPI_Psend_init(data, PARTS, BYTES, MPI_UINT8_T, 1, 0, world, MPI_INFO_NULL, &request));
    else TRY(MPI_Precv_init(data, PARTS, BYTES, MPI_UINT8_T, 0, 0, world, MPI_INFO_NULL, &request));
    start(&request);
    if (rank == 0) TEST(MPI_Pready_list(2, (int[]){filled(3), filled(1)}, request));
    TRY(PMPI_Barrier(world));
    if (rank == 0) TEST(MPI_Pready_list(2, (int[]){filled(2), filled(0)}, request));
    finish(&request);
    TRY(MPI_Request_free(&request));
}

/* check: partitioned/parrived
 * ranks: 2
 * clause: MPI 4.1, section 4.2.2. A partition arrives only after it was marked ready, and may then be read.
 */
static void on_arrival(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) TRY(MPI_Psend_init(data, PARTS, BYTES, MPI_UINT8_T, 1, 0, world, MPI_INFO_NULL, &request));
    else TRY(MPI_Precv_init(data, PARTS, BYTES, MPI_UINT8_T, 0, 0, world, MPI_INFO_NULL, &request));
    int has_arrived = -1;
    start(&request);
    for (int part = 3; rank == 0 && part >= 0; part -= 2) TRY(MPI_Pready(filled(part), request));
    if (rank == 1) {
        TEST(MPI_Parrived(request, 0, &has_arrived));
        EXPECT(has_arrived, 0);
    }
    TRY(PMPI_Barrier(world));
    for (int part = 2; rank == 0 && part >= 0; part -= 2) TRY(MPI_Pready(filled(part), request));
    for (int part = 0; rank == 1 && part < PARTS; part++) {
        do TEST(MPI_Parrived(request, part, &has_arrived));
        while (!has_arrived);
        inspect(part);
    }
    finish(&request);
    TRY(MPI_Request_free(&request));
}

/* check: partitioned/restart
 * ranks: 2
 * clause: MPI 4.1, sections 4.2.1 and 4.2.2. Each start makes all partitions unready again, and the send is
 *     not complete until all are ready.
 */
static void restart(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        TEST(MPI_Psend_init(data, PARTS, BYTES, MPI_UINT8_T, 1, 0, world, MPI_INFO_NULL, &request));
    else
        TRY(MPI_Precv_init(data, PARTS, BYTES, MPI_UINT8_T, 0, 0, world, MPI_INFO_NULL, &request));
    for (int round = 0; round < 3; round++) {
        start(&request);
        for (int part = 3; rank == 0 && part >= 0; part -= 2) TRY(MPI_Pready(filled(part), request));
        /* Enough calls for a library to get the first partitions under way. */
        for (int poll = 0; rank == 0 && poll < 50; poll++) {
            int is_complete_when_half_ready = -1;
            TRY(MPI_Test(&request, &is_complete_when_half_ready, MPI_STATUS_IGNORE));
            EXPECT(is_complete_when_half_ready, 0);
            usleep(200);
        }
        TRY(PMPI_Barrier(world));
        for (int part = 2; rank == 0 && part >= 0; part -= 2) TRY(MPI_Pready(filled(part), request));
        finish(&request);
    }
    TRY(MPI_Request_free(&request));
}

/* check: partitioned/late-start
 * ranks: 2
 * clause: MPI 4.1, sections 3.9 and 4.2.1. A request is inactive until it is started, and until then its
 *     buffer belongs to the caller.
 */
static void late_start(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) TRY(MPI_Psend_init(data, PARTS, BYTES, MPI_UINT8_T, 1, 0, world, MPI_INFO_NULL, &request));
    else TEST(MPI_Precv_init(data, PARTS, BYTES, MPI_UINT8_T, 0, 0, world, MPI_INFO_NULL, &request));
    if (rank == 0) start(&request);
    for (int part = 0; rank == 0 && part < PARTS; part++) TRY(MPI_Pready(filled(part), request));
    /* Enough rounds for both ranks to set the transfer up, and to carry it out if they will. */
    for (int round = 0; round < 50; round++) {
        int is_complete;
        if (rank == 0) TRY(MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE));
        TRY(PMPI_Barrier(world));
        usleep(200);
    }
    if (rank == 1) start(&request);
    finish(&request);
    TRY(MPI_Request_free(&request));
}
