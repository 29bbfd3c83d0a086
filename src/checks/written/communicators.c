/* The ways to make a communicator that came with MPI 4. */

/* The sum over a new communicator, which shows that it carries messages; 0 if there is none. */
static inline int sum_and_free(MPI_Comm comm, int value) {
    int sum = -1;
    if (comm == MPI_COMM_NULL) return 0;
    TRY(MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm));
    TRY(MPI_Comm_free(&comm));
    return sum;
}

static inline int size_of_part(int split_type, const char *resource) {
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Info info = MPI_INFO_NULL;
    if (resource) TRY(MPI_Info_create(&info));
    if (resource) TRY(MPI_Info_set(info, "mpi_hw_resource_type", resource));
    TRY(MPI_Comm_split_type(world, split_type, 0, info, &part));
    if (resource) TRY(MPI_Info_free(&info));
    return sum_and_free(part, 1);
}

/* check: communicators/idup-with-info
 * ranks: all
 * clause: MPI 4.1, section 7.4.2. Once its request is complete, the duplicate has the same ranks in the same
 *     order.
 */
static void idup_with_info(void) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Info info;
    int likeness = -1;
    TRY(MPI_Info_create(&info));
    TRY(MPI_Info_set(info, "mpi_assert_no_any_tag", "true"));
    TEST(MPI_Comm_idup_with_info(world, info, &copy, &request));
    TRY(MPI_Wait(&request, MPI_STATUS_IGNORE));
    TRY(MPI_Comm_compare(world, copy, &likeness));
    EXPECT(likeness, MPI_CONGRUENT);
    EXPECT(sum_and_free(copy, 1), ranks);
    TRY(MPI_Info_free(&info));
}

/* check: communicators/intercomm-from-groups
 * ranks: all
 * clause: MPI 4.1, section 7.6.2. Two disjoint groups make an intercommunicator, over which each side
 *     reduces what the other contributes.
 */
static void intercomm_from_groups(void) {
    MPI_Group all, first, rest;
    MPI_Comm joined = MPI_COMM_NULL;
    TRY(MPI_Comm_group(world, &all));
    TRY(MPI_Group_incl(all, 1, (int[]){0}, &first));
    TRY(MPI_Group_excl(all, 1, (int[]){0}, &rest));
    TEST(MPI_Intercomm_create_from_groups(rank ? rest : first, 0, rank ? first : rest, 0,
                                          "mpimark.intercommunicator", MPI_INFO_NULL, MPI_ERRORS_RETURN,
                                          &joined));
    TRY(MPI_Group_free(&all));
    TRY(MPI_Group_free(&first));
    TRY(MPI_Group_free(&rest));
    EXPECT(sum_and_free(joined, rank ? 1 : 1000), rank ? 1000 : ranks - 1);
}

/* check: communicators/hardware-guided
 * ranks: all
 * symbols: MPI_COMM_TYPE_HW_GUIDED
 * clause: MPI 4.1, section 7.4.2. The resource mpi_shared_memory splits as MPI_COMM_TYPE_SHARED does.
 */
static void hardware_guided(void) {
    int sharing_memory = size_of_part(MPI_COMM_TYPE_SHARED, NULL);
    EXPECT(size_of_part(MPI_COMM_TYPE_HW_GUIDED, "mpi_shared_memory"), sharing_memory);
}

/* check: communicators/hardware-unguided
 * ranks: all
 * symbols: MPI_COMM_TYPE_HW_UNGUIDED
 * clause: MPI 4.1, section 7.4.2. An unguided split gives a strict subset of the ranks, or no communicator.
 */
static void hardware_unguided(void) {
    EXPECT(size_of_part(MPI_COMM_TYPE_HW_UNGUIDED, NULL) < ranks, 1);
}

/* check: communicators/resource-guided
 * ranks: all
 * symbols: MPI_COMM_TYPE_RESOURCE_GUIDED
 * clause: MPI 4.1, section 7.4.2. The resource mpi_shared_memory splits as MPI_COMM_TYPE_SHARED does.
 */
static void resource_guided(void) {
    int sharing_memory = size_of_part(MPI_COMM_TYPE_SHARED, NULL);
    EXPECT(size_of_part(MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_shared_memory"), sharing_memory);
}
