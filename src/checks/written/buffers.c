/* MPI 4.1's buffers for buffered sends: automatic, on a communicator and on a session. */

/* Too long to be sent eagerly, so that the message does stay in the attached buffer. */
enum { ELEMENTS = 100000, ROOM = 1 << 20 };

static inline void pass_round_the_ring(int round) {
    static int data[ELEMENTS];
    int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks, at;
    for (at = 0; at < ELEMENTS; at++) data[at] = at * 7 + rank + round;
    TRY(MPI_Bsend(data, ELEMENTS, MPI_INT, right, 0, world));
    memset(data, -1, sizeof data);
    TRY(MPI_Recv(data, ELEMENTS, MPI_INT, left, 0, world, MPI_STATUS_IGNORE));
    for (at = 0; at < ELEMENTS - 1 && data[at] == at * 7 + left + round;) at++;
    EXPECT(data[at], at * 7 + left + round);
}

/* check: buffers/automatic
 * ranks: all
 * symbols: MPI_BUFFER_AUTOMATIC
 * clause: MPI 4.1, section 3.6. With MPI_BUFFER_AUTOMATIC the library finds the room for buffered sends
 *     itself, and gives that constant back on detaching. A flush leaves the buffer attached.
 */
static void automatic(void) {
    MPI_Request flush = MPI_REQUEST_NULL;
    void *detached = NULL;
    int size;
    TRY(MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0));
    pass_round_the_ring(0);
    TEST(MPI_Buffer_flush());
    pass_round_the_ring(1);
    TEST(MPI_Buffer_iflush(&flush));
    EXPECT(flush != MPI_REQUEST_NULL, 1);
    TRY(MPI_Wait(&flush, MPI_STATUS_IGNORE));
    TRY(MPI_Buffer_detach(&detached, &size));
    EXPECT(detached == MPI_BUFFER_AUTOMATIC, 1);
}

/* check: buffers/communicator
 * ranks: all
 * clause: MPI 4.1, section 3.6. A buffer attached to a communicator serves its buffered sends, stays
 *     attached after a flush, and is given back on detaching.
 */
static void on_communicator(void) {
    MPI_Request flush = MPI_REQUEST_NULL;
    void *buffer = malloc(ROOM), *detached = NULL;
    int size;
    TEST(MPI_Comm_attach_buffer(world, buffer, ROOM));
    pass_round_the_ring(0);
    TEST(MPI_Comm_flush_buffer(world));
    pass_round_the_ring(1);
    TEST(MPI_Comm_iflush_buffer(world, &flush));
    EXPECT(flush != MPI_REQUEST_NULL, 1);
    TRY(MPI_Wait(&flush, MPI_STATUS_IGNORE));
    TEST(MPI_Comm_detach_buffer(world, &detached, &size));
    EXPECT(detached == buffer, 1);
    free(detached == buffer ? buffer : NULL);
}

/* check: buffers/session
 * ranks: all
 * start: session
 * clause: MPI 4.1, section 3.6. A buffer attached to a session serves the buffered sends of its
 *     communicators, stays attached after a flush, and is given back on detaching.
 */
extern MPI_Session session;

static void on_session(void) {
    MPI_Request flush = MPI_REQUEST_NULL;
    void *buffer = malloc(ROOM), *detached = NULL;
    int size;
    TEST(MPI_Session_attach_buffer(session, buffer, ROOM));
    pass_round_the_ring(0);
    TEST(MPI_Session_flush_buffer(session));
    pass_round_the_ring(1);
    TEST(MPI_Session_iflush_buffer(session, &flush));
    EXPECT(flush != MPI_REQUEST_NULL, 1);
    TRY(MPI_Wait(&flush, MPI_STATUS_IGNORE));
    TEST(MPI_Session_detach_buffer(session, &detached, &size));
    EXPECT(detached == buffer, 1);
    free(detached == buffer ? buffer : NULL);
}

/* check: requests/attached-buffer
 * ranks: 2
 * clause: MPI 4.1, section 3.6. A message fits into its packed size plus MPI_BSEND_OVERHEAD. Detaching gives
 *     back the address and the size, after which the buffer may be attached again.
 */
static void on_process(void) {
    int room;
    TRY(MPI_Pack_size(ELEMENTS, MPI_INT, world, &room));
    room += MPI_BSEND_OVERHEAD;
    void *buffer = malloc(room);
    for (int round = 0; round < 2; round++) {
        void *detached = NULL;
        int size = -1;
        TEST(MPI_Buffer_attach(buffer, room));
        pass_round_the_ring(round);
        TEST(MPI_Buffer_detach(&detached, &size));
        EXPECT(detached == buffer, 1);
        EXPECT(size, room);
    }
    free(buffer);
}
