/* A flush waits until the buffered messages have left their buffer. */

/* The buffer holds one message, which is too long to be sent eagerly. */
enum { BYTES = 400000, ROOM = BYTES + BYTES / 2 };
static char message[BYTES], buffer[ROOM];

/* The receiver is late, so that the sender's next message fits only if the flush did wait. */
static inline void send_to_late_receiver(void) {
    if (rank == 0) TRY(MPI_Bsend(message, BYTES, MPI_BYTE, 1, 0, world));
    if (rank == 1) usleep(10000);
    if (rank == 1) TRY(MPI_Recv(message, BYTES, MPI_BYTE, 0, 0, world, MPI_STATUS_IGNORE));
}

/* check: flushes/process
 * ranks: 2
 * clause: MPI 4.1, section 3.6. After a flush, all the room in the buffer of a process is free again.
 */
static void of_process(void) {
    void *detached;
    int size;
    TRY(MPI_Buffer_attach(buffer, ROOM));
    for (int round = 0; round < 3; round++) {
        send_to_late_receiver();
        TEST(MPI_Buffer_flush());
    }
    TRY(MPI_Buffer_detach(&detached, &size));
}

/* check: flushes/communicator
 * ranks: 2
 * clause: MPI 4.1, section 3.6. After a flush, all the room in the buffer of a communicator is free again.
 */
static void of_communicator(void) {
    void *detached;
    int size;
    TRY(MPI_Comm_attach_buffer(world, buffer, ROOM));
    for (int round = 0; round < 3; round++) {
        send_to_late_receiver();
        TEST(MPI_Comm_flush_buffer(world));
    }
    TRY(MPI_Comm_detach_buffer(world, &detached, &size));
}

/* check: flushes/session
 * ranks: 2
 * start: session
 * clause: MPI 4.1, section 3.6. After a flush, all the room in the buffer of a session is free again.
 */
extern MPI_Session session;

static void of_session(void) {
    void *detached;
    int size;
    TRY(MPI_Session_attach_buffer(session, buffer, ROOM));
    for (int round = 0; round < 3; round++) {
        send_to_late_receiver();
        TEST(MPI_Session_flush_buffer(session));
    }
    TRY(MPI_Session_detach_buffer(session, &detached, &size));
}
