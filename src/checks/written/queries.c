/* MPI 4.1's questions about statuses, requests and pair types. */

/* check: queries/status-fields
 * ranks: 2
 * clause: MPI 4.1, sections 3.2.5 and 13.3. The calls set and get the three public fields of a status.
 */
static void status_fields(void) {
    MPI_Status status = {0};
    int source = -1, tag = -1, error = -1;
    TEST(MPI_Status_set_source(&status, 3));
    TEST(MPI_Status_set_tag(&status, 5));
    TEST(MPI_Status_set_error(&status, 8));
    EXPECT(status.MPI_SOURCE, 3);
    EXPECT(status.MPI_TAG, 5);
    EXPECT(status.MPI_ERROR, 8);
    TEST(MPI_Status_get_source(&status, &source));
    TEST(MPI_Status_get_tag(&status, &tag));
    TEST(MPI_Status_get_error(&status, &error));
    EXPECT(source, 3);
    EXPECT(tag, 5);
    EXPECT(error, 8);
}

/* check: queries/many-requests
 * ranks: all
 * clause: MPI 4.1, section 3.7.6. The calls tell which of several requests are complete, and free none.
 */
static void many_requests(void) {
    enum { TAG = 7 };
    MPI_Request requests[2];
    MPI_Status statuses[2] = {0};
    int slots[2], indices[2] = {-1, -1}, first = -1, completed = -1, any = -1, all = -1;
    for (int at = 0; at < 2; at++)
        TRY(MPI_Irecv(&slots[at], 1, MPI_INT, rank, TAG + at, world, &requests[at]));

    TRY(MPI_Send(&rank, 1, MPI_INT, rank, TAG + 1, world));
    do TEST(MPI_Request_get_status_any(2, requests, &first, &any, statuses));
    while (!any);
    EXPECT(first, 1);
    TEST(MPI_Request_get_status_some(2, requests, &completed, indices, statuses));
    EXPECT(completed, 1);
    EXPECT(indices[0], 1);
    TEST(MPI_Request_get_status_all(2, requests, &all, statuses));
    EXPECT(all, 0);

    TRY(MPI_Send(&rank, 1, MPI_INT, rank, TAG, world));
    do TEST(MPI_Request_get_status_all(2, requests, &all, statuses));
    while (!all);
    for (int at = 0; at < 2; at++) EXPECT(statuses[at].MPI_TAG, TAG + at);
    TRY(MPI_Waitall(2, requests, statuses));
}

/* check: queries/value-index
 * ranks: 2
 * clause: MPI 4.1, section 6.9.4. For a value and an index that have a named pair type, that type is given.
 */
static void value_index(void) {
    MPI_Datatype pair = MPI_DATATYPE_NULL;
    TEST(MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &pair));
    EXPECT(pair == MPI_DOUBLE_INT, 1);
}
