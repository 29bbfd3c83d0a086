/* The names of communicators, datatypes and windows. */

#define EXPECT_NAME(get_name, object, expected)                      \
    do {                                                             \
        char name[MPI_MAX_OBJECT_NAME] = "(not written)";            \
        int length = -1;                                             \
        require_success(#get_name, get_name(object, name, &length)); \
        expect_text("the name of " #object, name, expected);         \
        EXPECT(length, strlen(expected));                            \
    } while (0)

/* check: names/communicator
 * ranks: 2
 * symbols: MPI_Comm_get_name
 * clause: MPI 4.1, section 7.8. A name is copied when set, keeps its leading spaces, is cut if too long, and
 *     does not pass to a duplicate. A predefined communicator is named after its constant.
 */
static void of_communicator(void) {
    MPI_Comm comm, copy;
    char given[2 * MPI_MAX_OBJECT_NAME] = "  ocean model";
    EXPECT_NAME(MPI_Comm_get_name, MPI_COMM_SELF, "MPI_COMM_SELF");
    TRY(MPI_Comm_dup(world, &comm));
    TEST(MPI_Comm_set_name(comm, given));
    memset(given, 'x', sizeof given - 1);
    EXPECT_NAME(MPI_Comm_get_name, comm, "  ocean model");
    TRY(MPI_Comm_dup(comm, &copy));
    EXPECT_NAME(MPI_Comm_get_name, copy, "");
    TEST(MPI_Comm_set_name(comm, given));
    given[MPI_MAX_OBJECT_NAME - 1] = 0;
    EXPECT_NAME(MPI_Comm_get_name, comm, given);
    TRY(MPI_Comm_free(&copy));
    TRY(MPI_Comm_free(&comm));
}

/* check: names/datatype
 * ranks: 2
 * symbols: MPI_Type_get_name
 * clause: MPI 4.1, section 7.8. A predefined datatype is named after its constant, and any other has the
 *     name last set.
 */
static void of_datatype(void) {
    MPI_Datatype pair;
    EXPECT_NAME(MPI_Type_get_name, MPI_INT, "MPI_INT");
    EXPECT_NAME(MPI_Type_get_name, MPI_WCHAR, "MPI_WCHAR");
    EXPECT_NAME(MPI_Type_get_name, MPI_UINT64_T, "MPI_UINT64_T");
    EXPECT_NAME(MPI_Type_get_name, MPI_DOUBLE_INT, "MPI_DOUBLE_INT");
    EXPECT_NAME(MPI_Type_get_name, MPI_AINT, "MPI_AINT");
    TRY(MPI_Type_contiguous(2, MPI_INT, &pair));
    TEST(MPI_Type_set_name(pair, "a long first name"));
    TEST(MPI_Type_set_name(pair, "pair"));
    EXPECT_NAME(MPI_Type_get_name, pair, "pair");
    TRY(MPI_Type_free(&pair));
}

/* check: names/window
 * ranks: 2
 * symbols: MPI_Win_get_name
 * clause: MPI 4.1, section 7.8. A window has the name that the calling process gave it.
 */
static void of_window(void) {
    const char *own = rank ? "east halo" : "west";
    MPI_Win window;
    void *base;
    TRY(MPI_Win_allocate(64, 1, MPI_INFO_NULL, world, &base, &window));
    TEST(MPI_Win_set_name(window, own));
    EXPECT_NAME(MPI_Win_get_name, window, own);
    TRY(MPI_Win_free(&window));
}
