/* Attributes and their callbacks. */

/* Attributes point into `cells`. A copy points to the next cell, and a deletion is logged by its digit. */
static char cells[] = "0123456789", deleted[16];

static inline int copy_to_next(void *value, void *copy, int *is_copied) {
    *(char **)copy = (char *)value + 1;
    *is_copied = 1;
    return MPI_SUCCESS;
}

static inline int log_deletion(void *value) {
    size_t length = strlen(deleted);
    if (length < sizeof deleted - 1) deleted[length] = *(char *)value;
    return MPI_SUCCESS;
}

static inline void expect_deletions(const char *expected) {
    EXPECT_TEXT(deleted, expected);
    memset(deleted, 0, sizeof deleted);
}

/* Defines the callbacks of one kind of object. A keyval's extra state is `cells`. */
#define COPY_CALLBACK(name, Handle)                                                                 \
    static int name(Handle object, int key, void *state, void *value, void *copy, int *is_copied) { \
        (void)object, (void)key, EXPECT(state == cells, 1);                                         \
        return copy_to_next(value, copy, is_copied);                                                \
    }
#define DELETE_CALLBACK(name, Handle)                                   \
    static int name(Handle object, int key, void *value, void *state) { \
        (void)object, (void)key, EXPECT(state == cells, 1);             \
        return log_deletion(value);                                     \
    }

/* The cell that an attribute points to, or -1 if it is not set. */
#define EXPECT_CELL(get_attr, object, key, expected)                                       \
    do {                                                                                   \
        char *value = cells;                                                               \
        int is_set = 1;                                                                    \
        require_success(#get_attr, get_attr(object, key, &value, &is_set));                \
        expect_number("the attribute of " #object, is_set ? value - cells : -1, expected); \
    } while (0)

/* check: attributes/communicator
 * ranks: 2
 * symbols: MPI_Comm_get_attr
 * clause: MPI 4.1, section 7.7.2. Duplicating calls the copy callback; replacing, deleting and freeing call
 *     the delete callback, also after the keyval was freed. A split copies nothing.
 */
COPY_CALLBACK(copy_of_comm, MPI_Comm)
DELETE_CALLBACK(delete_of_comm, MPI_Comm)

static void on_communicator(void) {
    MPI_Comm comm, copy, part;
    int key = MPI_KEYVAL_INVALID;
    TRY(MPI_Comm_dup(world, &comm));
    TEST(MPI_Comm_create_keyval(copy_of_comm, delete_of_comm, &key, cells));
    TEST(MPI_Comm_set_attr(comm, key, cells + 1));
    TEST(MPI_Comm_set_attr(comm, key, cells + 3));
    TEST(MPI_Comm_dup(comm, &copy));
    TRY(MPI_Comm_split(comm, 0, 0, &part));
    EXPECT_CELL(MPI_Comm_get_attr, comm, key, 3);
    EXPECT_CELL(MPI_Comm_get_attr, copy, key, 4);
    EXPECT_CELL(MPI_Comm_get_attr, part, key, -1);
    TEST(MPI_Comm_delete_attr(comm, key));
    EXPECT_CELL(MPI_Comm_get_attr, comm, key, -1);
    TEST(MPI_Comm_free_keyval(&key));
    EXPECT(key, MPI_KEYVAL_INVALID);
    TEST(MPI_Comm_free(&copy));
    TRY(MPI_Comm_free(&part));
    TRY(MPI_Comm_free(&comm));
    expect_deletions("134");
}

/* check: attributes/other-duplicates
 * ranks: 2
 * clause: MPI 4.1, sections 7.4.2 and 7.7.2. Every form of duplicating copies attributes as they are at the
 *     call: those with MPI_COMM_DUP_FN, and not those with MPI_COMM_NULL_COPY_FN.
 */
static void other_duplicates(void) {
    MPI_Comm comm, with_info, nonblocking;
    MPI_Request request;
    MPI_Info info;
    int copied, dropped;
    TRY(MPI_Comm_dup(world, &comm));
    TRY(MPI_Info_create(&info));
    TRY(MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &copied, NULL));
    TRY(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &dropped, NULL));
    TRY(MPI_Comm_set_attr(comm, copied, cells + 1));
    TRY(MPI_Comm_set_attr(comm, dropped, cells + 2));
    TEST(MPI_Comm_dup_with_info(comm, info, &with_info));
    TEST(MPI_Comm_idup(comm, &nonblocking, &request));
    TRY(MPI_Comm_set_attr(comm, copied, cells + 5));
    TRY(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT_CELL(MPI_Comm_get_attr, with_info, copied, 1);
    EXPECT_CELL(MPI_Comm_get_attr, with_info, dropped, -1);
    EXPECT_CELL(MPI_Comm_get_attr, nonblocking, copied, 1);
    EXPECT_CELL(MPI_Comm_get_attr, nonblocking, dropped, -1);
    TRY(MPI_Comm_free(&nonblocking));
    TRY(MPI_Comm_free(&with_info));
    TRY(MPI_Comm_free(&comm));
    TRY(MPI_Comm_free_keyval(&copied));
    TRY(MPI_Comm_free_keyval(&dropped));
    TRY(MPI_Info_free(&info));
}

/* check: attributes/datatype
 * ranks: 2
 * symbols: MPI_Type_get_attr
 * clause: MPI 4.1, section 7.7.4. Attributes of datatypes, predefined ones too, are copied and deleted as
 *     those of communicators are.
 */
COPY_CALLBACK(copy_of_type, MPI_Datatype)
DELETE_CALLBACK(delete_of_type, MPI_Datatype)

static void on_datatype(void) {
    MPI_Datatype copy = MPI_DATATYPE_NULL;
    int key = MPI_KEYVAL_INVALID;
    TEST(MPI_Type_create_keyval(copy_of_type, delete_of_type, &key, cells));
    TEST(MPI_Type_set_attr(MPI_SHORT, key, cells + 1));
    TEST(MPI_Type_set_attr(MPI_SHORT, key, cells + 3));
    TEST(MPI_Type_dup(MPI_SHORT, &copy));
    EXPECT_CELL(MPI_Type_get_attr, copy, key, 4);
    TEST(MPI_Type_delete_attr(MPI_SHORT, key));
    EXPECT_CELL(MPI_Type_get_attr, MPI_SHORT, key, -1);
    TEST(MPI_Type_free_keyval(&key));
    EXPECT(key, MPI_KEYVAL_INVALID);
    TEST(MPI_Type_free(&copy));
    EXPECT(copy == MPI_DATATYPE_NULL, 1);
    expect_deletions("134");
}

/* check: attributes/window
 * ranks: 2
 * symbols: MPI_Win_get_attr
 * clause: MPI 4.1, section 7.7.3. Replacing or deleting an attribute of a window calls the delete callback,
 *     and so does freeing the window, also after the keyval was freed.
 */
DELETE_CALLBACK(delete_of_window, MPI_Win)

static void on_window(void) {
    MPI_Win window;
    void *base;
    int key = MPI_KEYVAL_INVALID;
    TRY(MPI_Win_allocate(64, 1, MPI_INFO_NULL, world, &base, &window));
    TEST(MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, delete_of_window, &key, cells));
    TEST(MPI_Win_set_attr(window, key, cells + 1));
    TEST(MPI_Win_set_attr(window, key, cells + 3));
    EXPECT_CELL(MPI_Win_get_attr, window, key, 3);
    TEST(MPI_Win_delete_attr(window, key));
    EXPECT_CELL(MPI_Win_get_attr, window, key, -1);
    TEST(MPI_Win_set_attr(window, key, cells + 5));
    TEST(MPI_Win_free_keyval(&key));
    EXPECT(key, MPI_KEYVAL_INVALID);
    TEST(MPI_Win_free(&window));
    expect_deletions("135");
}

/* check: attributes/mpi-1-names
 * ranks: 2
 * symbols: MPI_Attr_get
 * clause: MPI 4.1, section 16.1. The deprecated calls on attributes do what their successors do.
 */
COPY_CALLBACK(copy_of_old, MPI_Comm)
DELETE_CALLBACK(delete_of_old, MPI_Comm)

static void under_old_names(void) {
    MPI_Comm copy;
    int key = MPI_KEYVAL_INVALID;
    TEST(MPI_Keyval_create(copy_of_old, delete_of_old, &key, cells));
    TEST(MPI_Attr_put(world, key, cells + 1));
    TRY(MPI_Comm_dup(world, &copy));
    EXPECT_CELL(MPI_Attr_get, copy, key, 2);
    TEST(MPI_Attr_delete(world, key));
    EXPECT_CELL(MPI_Attr_get, world, key, -1);
    TRY(MPI_Comm_free(&copy));
    TEST(MPI_Keyval_free(&key));
    EXPECT(key, MPI_KEYVAL_INVALID);
    expect_deletions("12");
}
