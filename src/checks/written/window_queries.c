/* What windows tell about themselves, and the layout of shared ones. */

static inline void *attribute(MPI_Win window, int key) {
    static MPI_Aint missing = -1;
    void *value = NULL;
    int is_set = 0;
    TRY(MPI_Win_get_attr(window, key, &value, &is_set));
    return is_set ? value : &missing;
}

static inline void expect_attributes(MPI_Win window, int flavor, void *base, MPI_Aint size, int unit) {
    int model = *(int *)attribute(window, MPI_WIN_MODEL);
    EXPECT(model == MPI_WIN_UNIFIED || model == MPI_WIN_SEPARATE, 1);
    EXPECT(*(int *)attribute(window, MPI_WIN_CREATE_FLAVOR), flavor);
    EXPECT(attribute(window, MPI_WIN_BASE) == base, 1);
    EXPECT(*(MPI_Aint *)attribute(window, MPI_WIN_SIZE), size);
    EXPECT(*(int *)attribute(window, MPI_WIN_DISP_UNIT), unit);
}

/* check: window-queries/allocated
 * ranks: 2
 * symbols: MPI_Win_get_attr
 * clause: MPI 4.1, sections 12.2.5 to 12.2.7. A window has its communicator's group and the calling
 *     process's base, size and unit. It accepts unknown hints, and gives those in use in a new info object.
 */
static void allocated(void) {
    MPI_Win window = MPI_WIN_NULL;
    MPI_Group all, group = MPI_GROUP_EMPTY;
    MPI_Info info, used = MPI_INFO_NULL;
    void *base = NULL;
    int likeness = -1;
    TEST(MPI_Win_allocate(64 << rank, 4 << rank, MPI_INFO_NULL, world, &base, &window));
    expect_attributes(window, MPI_WIN_FLAVOR_ALLOCATE, base, 64 << rank, 4 << rank);
    TRY(MPI_Comm_group(world, &all));
    TEST(MPI_Win_get_group(window, &group));
    TRY(MPI_Group_compare(all, group, &likeness));
    EXPECT(likeness, MPI_IDENT);
    TRY(MPI_Group_free(&group));
    TRY(MPI_Group_free(&all));

    TRY(MPI_Info_create(&info));
    TRY(MPI_Info_set(info, "no_such_hint", "true"));
    TEST(MPI_Win_set_info(window, info));
    TRY(MPI_Info_free(&info));
    TEST(MPI_Win_get_info(window, &used));
    EXPECT(used != MPI_INFO_NULL, 1);
    if (used != MPI_INFO_NULL) TRY(MPI_Info_free(&used));
    TEST(MPI_Win_free(&window));
    EXPECT(window == MPI_WIN_NULL, 1);
}

/* check: window-queries/created
 * ranks: 2
 * symbols: MPI_Win_get_attr
 * clause: MPI 4.1, section 12.2.6. A window over the user's memory has the calling process's base, size and
 *     unit.
 */
static void created(void) {
    MPI_Win window = MPI_WIN_NULL;
    char *memory;
    TRY(MPI_Alloc_mem(256, MPI_INFO_NULL, &memory));
    TEST(MPI_Win_create(memory + 16, 64 << rank, 4 << rank, MPI_INFO_NULL, world, &window));
    expect_attributes(window, MPI_WIN_FLAVOR_CREATE, memory + 16, 64 << rank, 4 << rank);
    TRY(MPI_Win_free(&window));
    TRY(MPI_Free_mem(memory));
}

/* check: window-queries/dynamic
 * ranks: 2
 * symbols: MPI_Win_get_attr
 * clause: MPI 4.1, section 12.2.6. A dynamic window has the base MPI_BOTTOM and the size 0.
 */
static void dynamic(void) {
    MPI_Win window = MPI_WIN_NULL;
    TEST(MPI_Win_create_dynamic(MPI_INFO_NULL, world, &window));
    expect_attributes(window, MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1);
    TRY(MPI_Win_free(&window));
}

/* check: window-queries/attached-again
 * ranks: 2
 * clause: MPI 4.1, section 12.2.4. Memory that was detached from a dynamic window may be attached again.
 */
static void attached_again(void) {
    MPI_Win window = MPI_WIN_NULL;
    MPI_Aint own, other;
    int *memory, peer = 1 - rank;
    TRY(MPI_Alloc_mem(64, MPI_INFO_NULL, &memory));
    TRY(MPI_Get_address(memory, &own));
    TRY(MPI_Sendrecv(&own, 1, MPI_AINT, peer, 0, &other, 1, MPI_AINT, peer, 0, world, MPI_STATUS_IGNORE));
    TEST(MPI_Win_create_dynamic(MPI_INFO_NULL, world, &window));
    for (int round = 0; round < 2; round++) {
        int sent = 10 * round + rank;
        *memory = -1;
        TEST(MPI_Win_attach(window, memory, 64));
        TRY(PMPI_Barrier(world));
        TRY(MPI_Win_fence(0, window));
        TRY(MPI_Put(&sent, 1, MPI_INT, peer, other, 1, MPI_INT, window));
        TRY(MPI_Win_fence(0, window));
        EXPECT(*memory, 10 * round + peer);
        TEST(MPI_Win_detach(window, memory));
    }
    TRY(MPI_Win_free(&window));
    TRY(MPI_Free_mem(memory));
}

/* check: window-queries/shared-layout
 * ranks: 3 to 8
 * clause: MPI 4.1, section 12.2.3. The parts of a shared window follow each other without gaps, and may be
 *     empty. MPI_PROC_NULL stands for the first part that is not.
 */
static void shared_layout(void) {
    MPI_Comm host;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Aint size = -1;
    int own, sharers, unit = -1, *mine = NULL, *next = NULL;
    TEST(MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
    TRY(MPI_Comm_rank(host, &own));
    TRY(MPI_Comm_size(host, &sharers));
    TEST(MPI_Win_allocate_shared(own * sizeof(int), sizeof(int), MPI_INFO_NULL, host, &mine, &window));
    TRY(MPI_Win_fence(0, window));
    for (int at = 0; at < own; at++) mine[at] = 100 + own;
    TRY(MPI_Win_fence(0, window));
    int is_unified = *(int *)attribute(window, MPI_WIN_MODEL) == MPI_WIN_UNIFIED;
    TEST(MPI_Win_shared_query(window, MPI_PROC_NULL, &size, &unit, &next));
    EXPECT(size, sharers > 1 ? sizeof(int) : 0);
    for (int other = 1; other < sharers; next += other++) {
        int *part = NULL;
        TEST(MPI_Win_shared_query(window, other, &size, &unit, &part));
        EXPECT(size, other * sizeof(int));
        EXPECT(unit, sizeof(int));
        EXPECT(part == next, 1);
        if (part && is_unified) EXPECT(part[other - 1], 100 + other);
    }
    TRY(MPI_Win_free(&window));
    TRY(MPI_Comm_free(&host));
}

/* check: window-queries/end-of-exposure
 * ranks: 2
 * clause: MPI 4.1, section 12.5.2. MPI_Win_test is false until the origin has completed its accesses, and
 *     then ends the epoch as MPI_Win_wait does.
 */
static void end_of_exposure(void) {
    MPI_Group all, peer;
    MPI_Win window;
    int *memory, is_over = -1, sent = 42;
    TRY(MPI_Comm_group(world, &all));
    TRY(MPI_Group_excl(all, 1, &rank, &peer));
    TRY(MPI_Win_allocate(64, 1, MPI_INFO_NULL, world, &memory, &window));
    *memory = -1;
    if (rank == 0) {
        TRY(MPI_Win_post(peer, 0, window));
        TEST(MPI_Win_test(window, &is_over));
        EXPECT(is_over, 0);
        TRY(PMPI_Barrier(world));
        while (!is_over) TEST(MPI_Win_test(window, &is_over));
        EXPECT(*memory, sent);
    } else {
        TRY(PMPI_Barrier(world));
        TRY(MPI_Win_start(peer, 0, window));
        TRY(MPI_Put(&sent, 1, MPI_INT, 0, 0, 1, MPI_INT, window));
        TRY(MPI_Win_complete(window));
    }
    TRY(MPI_Win_free(&window));
    TRY(MPI_Group_free(&peer));
    TRY(MPI_Group_free(&all));
}
