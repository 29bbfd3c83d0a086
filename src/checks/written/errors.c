/* Error classes, codes, strings and handlers. */

static inline int class_of(int code) {
    int class = -1;
    TRY(MPI_Error_class(code, &class));
    return class;
}

static inline const char *text_of(int code) {
    static char text[MPI_MAX_ERROR_STRING];
    int length = -1;
    text[0] = 0;
    TRY(MPI_Error_string(code, text, &length));
    EXPECT(length, strlen(text));
    return text;
}

/* check: errors/removal
 * ranks: 2
 * clause: MPI 4.1, section 9.5. The user's strings, codes and classes can be removed, in that order.
 */
static void removal(void) {
    int class, code;
    TRY(MPI_Add_error_class(&class));
    TRY(MPI_Add_error_code(class, &code));
    TRY(MPI_Add_error_string(code, "out of cheese"));
    EXPECT(strstr(text_of(code), "out of cheese") != NULL, 1);
    TEST(MPI_Remove_error_string(code));
    EXPECT(strstr(text_of(code), "out of cheese") != NULL, 0);
    TEST(MPI_Remove_error_code(code));
    TEST(MPI_Remove_error_class(class));
}

/* check: error-classes/predefined
 * ranks: 2
 * symbols: MPI_Error_class MPI_Error_string
 * clause: MPI 4.1, section 9.4. Each class is a code of its own class, at most MPI_ERR_LASTCODE, and has a
 *     string.
 */
static void predefined(void) {
    const int classes[] = {MPI_SUCCESS,      MPI_ERR_BUFFER, MPI_ERR_RANK,     MPI_ERR_TRUNCATE,
                           MPI_ERR_PENDING,  MPI_ERR_KEYVAL, MPI_ERR_NO_MEM,   MPI_ERR_SPAWN,
                           MPI_ERR_RMA_SYNC, MPI_ERR_IO,     MPI_ERR_NO_SPACE, MPI_ERR_RMA_FLAVOR};
    for (size_t at = 0; at < sizeof classes / sizeof *classes; at++) {
        EXPECT(class_of(classes[at]), classes[at]);
        EXPECT(classes[at] <= MPI_ERR_LASTCODE, 1);
        EXPECT(*text_of(classes[at]) != 0, 1);
    }
}

/* check: error-classes/added
 * ranks: 2
 * clause: MPI 4.1, section 9.5. An added code belongs to its class and has the string last given to it, or
 *     an empty one. No class exceeds the attribute MPI_LASTUSEDCODE.
 */
static void added(void) {
    int class = -1, code = -1, *last_used = NULL, is_set = 0;
    TEST(MPI_Add_error_class(&class));
    TEST(MPI_Add_error_code(class, &code));
    EXPECT(class_of(code), class);
    EXPECT_TEXT(text_of(code), "");
    TEST(MPI_Add_error_string(class, "larder"));
    TEST(MPI_Add_error_string(code, "out of bread"));
    TEST(MPI_Add_error_string(code, "out of cheese"));
    EXPECT_TEXT(text_of(class), "larder");
    EXPECT_TEXT(text_of(code), "out of cheese");
    TRY(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last_used, &is_set));
    EXPECT(is_set && *last_used >= class && *last_used >= MPI_ERR_LASTCODE, 1);
    TEST(MPI_Add_error_code(MPI_ERR_IO, &code));
    EXPECT(class_of(code), MPI_ERR_IO);
}

/* check: question/class-of-added-class
 * ranks: 2
 * kind: observation
 * clause: MPI 4.1, section 9.4. MPI_Error_class maps each standard class to itself. Of the user's classes
 *     that is not said.
 */
static void class_of_added_class(void) {
    int class = -1;
    TEST(MPI_Add_error_class(&class));
    observe(class_of(class) == class ? "a new class is its own class" : "a new class has another class");
}

/* check: error-classes/truncation
 * ranks: 2
 * clause: MPI 4.1, sections 3.2.4 and 3.7.5. A message longer than its receive is an error, and nothing
 *     beyond the buffer is written. A call that completes many requests puts the error into the status.
 */
static void truncation(void) {
    int data[4] = {1, 2, 3, 4};
    if (rank == 0) {
        for (int tag = 0; tag < 2; tag++) TRY(MPI_Send(data, 4, MPI_INT, 1, tag, world));
        return;
    }
    MPI_Request request;
    MPI_Status status = {.MPI_ERROR = MPI_SUCCESS};
    data[2] = -1;
    EXPECT(class_of(MPI_Recv(data, 2, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE)), MPI_ERR_TRUNCATE);
    TEST(MPI_Irecv(data, 2, MPI_INT, 0, 1, world, &request));
    EXPECT(class_of(MPI_Waitall(1, &request, &status)), MPI_ERR_IN_STATUS);
    EXPECT(class_of(status.MPI_ERROR), MPI_ERR_TRUNCATE);
    EXPECT(data[2], -1);
}

/* check: error-handlers/communicator
 * ranks: 2
 * clause: MPI 4.1, sections 9.3, 9.3.1 and 9.5. A handler is called with the communicator and the code. New
 *     communicators inherit it, and it outlives its freed handle.
 */
static MPI_Comm comm_seen;
static int code_seen_on_comm;

static void note_on_comm(MPI_Comm *comm, int *code, ...) { comm_seen = *comm, code_seen_on_comm = *code; }

static void on_communicator(void) {
    MPI_Errhandler made = MPI_ERRHANDLER_NULL, found = MPI_ERRHANDLER_NULL;
    MPI_Comm comms[4];
    TRY(MPI_Comm_dup(world, &comms[0]));
    TEST(MPI_Comm_create_errhandler(note_on_comm, &made));
    TEST(MPI_Comm_set_errhandler(comms[0], made));
    TEST(MPI_Comm_get_errhandler(comms[0], &found));
    EXPECT(found == made, 1);
    TEST(MPI_Errhandler_free(&found));
    TEST(MPI_Errhandler_free(&made));
    EXPECT(made == MPI_ERRHANDLER_NULL, 1);

    TRY(MPI_Comm_dup(comms[0], &comms[1]));
    TRY(MPI_Comm_split(comms[0], rank, 0, &comms[2]));
    TRY(MPI_Cart_create(comms[0], 1, &ranks, (int[]){0}, 0, &comms[3]));
    for (int at = 0; at < 4; at++) {
        comm_seen = MPI_COMM_NULL, code_seen_on_comm = MPI_SUCCESS;
        TEST(MPI_Comm_call_errhandler(comms[at], MPI_ERR_OTHER));
        EXPECT(comm_seen == comms[at], 1);
        EXPECT(code_seen_on_comm, MPI_ERR_OTHER);
        TRY(MPI_Comm_free(&comms[at]));
    }
}

/* check: error-handlers/window
 * ranks: 2
 * clause: MPI 4.1, sections 9.3.2 and 9.5. A window's handler is the one last set, and is called with the
 *     window and the code.
 */
static MPI_Win window_seen;
static int code_seen_on_window;

static void note_on_window(MPI_Win *win, int *code, ...) { window_seen = *win, code_seen_on_window = *code; }

static void on_window(void) {
    MPI_Errhandler made = MPI_ERRHANDLER_NULL, found = MPI_ERRHANDLER_NULL;
    MPI_Win window;
    void *base;
    TRY(MPI_Win_allocate(64, 1, MPI_INFO_NULL, world, &base, &window));
    TEST(MPI_Win_create_errhandler(note_on_window, &made));
    TEST(MPI_Win_set_errhandler(window, made));
    TEST(MPI_Win_get_errhandler(window, &found));
    EXPECT(found == made, 1);
    TRY(MPI_Errhandler_free(&found));
    TRY(MPI_Errhandler_free(&made));
    TEST(MPI_Win_call_errhandler(window, MPI_ERR_OTHER));
    EXPECT(window_seen == window, 1);
    EXPECT(code_seen_on_window, MPI_ERR_OTHER);
    TRY(MPI_Win_free(&window));
}

/* check: error-handlers/file
 * ranks: 2
 * clause: MPI 4.1, sections 9.3.3, 9.5 and 14.7. A file's handler is the one last set, and is called with
 *     the file and the code.
 */
static MPI_File file_seen;
static int code_seen_on_file;

static void note_on_file(MPI_File *file, int *code, ...) { file_seen = *file, code_seen_on_file = *code; }

static void on_file(void) {
    MPI_Errhandler made = MPI_ERRHANDLER_NULL, found = MPI_ERRHANDLER_NULL;
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    TRY(MPI_File_open(world, scratch, mode, MPI_INFO_NULL, &file));
    TEST(MPI_File_create_errhandler(note_on_file, &made));
    TEST(MPI_File_set_errhandler(file, made));
    TEST(MPI_File_get_errhandler(file, &found));
    EXPECT(found == made, 1);
    TRY(MPI_Errhandler_free(&found));
    TRY(MPI_Errhandler_free(&made));
    TEST(MPI_File_call_errhandler(file, MPI_ERR_IO));
    EXPECT(file_seen == file, 1);
    EXPECT(code_seen_on_file, MPI_ERR_IO);
    TRY(MPI_File_close(&file));
}

/* check: error-handlers/mpi-1-names
 * ranks: 2
 * clause: MPI 2.2, section 15.1. These calls, which MPI 3.0 removed, do what their successors do.
 */
static int code_seen_by_old;

static void note_by_old(MPI_Comm *comm, int *code, ...) { (void)comm, code_seen_by_old = *code; }

static void under_old_names(void) {
    MPI_Errhandler made = MPI_ERRHANDLER_NULL, found = MPI_ERRHANDLER_NULL;
    MPI_Comm comm;
    TRY(MPI_Comm_dup(world, &comm));
    TEST(MPI_Errhandler_create(note_by_old, &made));
    TEST(MPI_Errhandler_set(comm, made));
    TEST(MPI_Errhandler_get(comm, &found));
    EXPECT(found == made, 1);
    TRY(MPI_Comm_call_errhandler(comm, MPI_ERR_OTHER));
    EXPECT(code_seen_by_old, MPI_ERR_OTHER);
    TRY(MPI_Errhandler_free(&found));
    TRY(MPI_Errhandler_free(&made));
    TRY(MPI_Comm_free(&comm));
}
