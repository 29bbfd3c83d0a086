/* What the library tells about itself, its clock and its memory. */

/* check: environment/state
 * ranks: 2
 * clause: MPI 4.1, sections 11.2.1 and 11.2.3. Between start and end MPI is initialized and not finalized,
 *     has one of the four thread levels, and knows the thread that started it.
 */
static void state(void) {
    int is_initialized = 0, is_finalized = 1, level = -7, is_main = 0;
    TEST(MPI_Initialized(&is_initialized));
    TEST(MPI_Finalized(&is_finalized));
    TEST(MPI_Query_thread(&level));
    TEST(MPI_Is_thread_main(&is_main));
    EXPECT(!!is_initialized, 1);
    EXPECT(is_finalized, 0);
    EXPECT(MPI_THREAD_SINGLE <= level && level <= MPI_THREAD_MULTIPLE, 1);
    EXPECT(!!is_main, 1);
}

/* check: environment/versions
 * ranks: 2
 * clause: MPI 4.1, sections 9.1.1 and 9.1.2. The library has the version of its header. It and the processor
 *     have names, which end at the lengths given.
 */
static void versions(void) {
    char library[MPI_MAX_LIBRARY_VERSION_STRING] = "", processor[MPI_MAX_PROCESSOR_NAME] = "";
    int version = -1, subversion = -1, length = -1;
    TEST(MPI_Get_version(&version, &subversion));
    EXPECT(version, MPI_VERSION);
    EXPECT(subversion, MPI_SUBVERSION);
    TEST(MPI_Get_library_version(library, &length));
    EXPECT(length > 0 && length < MPI_MAX_LIBRARY_VERSION_STRING && library[0] && !library[length], 1);
    TEST(MPI_Get_processor_name(processor, &length));
    EXPECT(length, strlen(processor));
    EXPECT(processor[0] != 0, 1);
}

/* check: environment/largest-tag
 * ranks: 2
 * clause: MPI 4.1, section 9.1.2. The attribute MPI_TAG_UB is at least 32767, and is itself a valid tag.
 */
static void largest_tag(void) {
    int *largest = NULL, is_set = 0, received = -1, peer = 1 - rank;
    MPI_Status status;
    TEST(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest, &is_set));
    EXPECT(is_set && *largest >= 32767, 1);
    int tag = is_set ? *largest : 32767;
    TRY(MPI_Sendrecv(&rank, 1, MPI_INT, peer, tag, &received, 1, MPI_INT, peer, MPI_ANY_TAG, world, &status));
    EXPECT(status.MPI_TAG, tag);
    EXPECT(received, peer);
}

/* check: environment/clock
 * ranks: 2
 * symbols: MPI_Wtime MPI_Wtick
 * clause: MPI 4.1, section 9.6. The clock counts elapsed seconds, also while the process sleeps, in ticks of
 *     the length given.
 */
static void wall_clock(void) {
    double before = MPI_Wtime(), tick = MPI_Wtick();
    for (int nap = 0; nap < 4; nap++)
        while (usleep(5000)) {}
    double elapsed = MPI_Wtime() - before;
    if (!(tick > 0 && tick <= 1)) mismatch("a tick lasts %g s", tick);
    if (!(elapsed + tick >= 0.01 && elapsed < 1000)) mismatch("a sleep of 0.02 s took %g s", elapsed);
}

/* check: environment/memory
 * ranks: 2
 * clause: MPI 4.1, section 9.2. Allocated memory has the size asked for, which may be zero, and serves as
 *     any other.
 */
static void memory(void) {
    for (int bytes = 0; bytes < 1 << 20; bytes = 31 * bytes + 1) {
        char *block = NULL;
        TEST(MPI_Alloc_mem(bytes, MPI_INFO_NULL, &block));
        if (bytes && !block) mismatch("no memory for %d bytes, and no error", bytes);
        if (!block) continue;
        memset(block, 1 + rank, bytes);
        TRY(MPI_Bcast(block, bytes, MPI_BYTE, 0, world));
        if (bytes) EXPECT(block[bytes - 1], 1);
        TEST(MPI_Free_mem(block));
    }
}

/* check: environment/addresses
 * ranks: 2
 * symbols: MPI_Aint_add MPI_Aint_diff
 * clause: MPI 4.1, section 5.1.5. Addresses within an object differ by the bytes between them.
 */
static void addresses(void) {
    double array[10] = {0};
    MPI_Aint first = 0, last = 0, distance = 9 * sizeof *array;
    TEST(MPI_Get_address(&array[0], &first));
    TEST(MPI_Get_address(&array[9], &last));
    EXPECT(MPI_Aint_diff(last, first), distance);
    EXPECT(MPI_Aint_diff(first, last), -distance);
    EXPECT(MPI_Aint_add(first, distance), last);
    EXPECT(MPI_Aint_add(last, -distance), first);
}

/* check: environment/profiling-control
 * ranks: 2
 * clause: MPI 4.1, section 15.2. The library itself accepts any level of profiling, and does nothing.
 */
static void profiling_control(void) {
    TEST(MPI_Pcontrol(2));
    TEST(MPI_Pcontrol(1));
}

/* check: environment/no-parent
 * ranks: 2
 * clause: MPI 4.1, section 11.8.2. A process that was not spawned has no parent.
 */
static void no_parent(void) {
    MPI_Comm parent = MPI_COMM_SELF;
    TEST(MPI_Comm_get_parent(&parent));
    EXPECT(parent == MPI_COMM_NULL, 1);
}
