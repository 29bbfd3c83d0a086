/* Sending and receiving in one call that does not block. */

enum { TAG = 7 };
#define LEFT ((rank + ranks - 1) % ranks)
#define RIGHT ((rank + 1) % ranks)

/* check: isendrecv/status
 * ranks: all
 * clause: MPI 4.1, section 3.7.2. The call is the nonblocking form of MPI_Sendrecv, whose status describes
 *     the message received.
 * context: The standard does not say what the status of this request holds.
 */
static void status_of_exchange(void) {
    int sent[] = {rank, -rank - 1, 1000 + rank}, received[3], count = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status = {.MPI_SOURCE = -77, .MPI_TAG = -77};
    TEST(MPI_Isendrecv(sent, 3, MPI_INT, RIGHT, TAG, received, 3, MPI_INT, LEFT, TAG, world, &request));
    TRY(MPI_Wait(&request, &status));
    TRY(MPI_Get_count(&status, MPI_INT, &count));
    EXPECT(status.MPI_SOURCE, LEFT);
    EXPECT(status.MPI_TAG, TAG);
    EXPECT(count, 3);
}

/* check: isendrecv/replace
 * ranks: all
 * clause: MPI 4.1, section 3.7.2. The message received replaces the one sent.
 */
static void replace(void) {
    int data[] = {rank, -rank - 1, 1000 + rank};
    MPI_Request request = MPI_REQUEST_NULL;
    TEST(MPI_Isendrecv_replace(data, 3, MPI_INT, RIGHT, TAG, LEFT, TAG, world, &request));
    TRY(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT(data[0], LEFT);
    EXPECT(data[1], -LEFT - 1);
    EXPECT(data[2], 1000 + LEFT);
}

/* check: requests/send-and-receive
 * ranks: all
 * clause: MPI 4.1, section 3.7.2. When the one request is complete, the message has arrived.
 */
static void exchange(void) {
    int received = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    TEST(MPI_Isendrecv(&rank, 1, MPI_INT, RIGHT, TAG, &received, 1, MPI_INT, LEFT, TAG, world, &request));
    TRY(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT(received, LEFT);
}
