/* Handles as integers, for Fortran and for any other language. */

#define EXPECT_ROUND_TRIP(to_integer, from_integer, handle) \
    expect_number("whether " #handle " survives " #to_integer, from_integer(to_integer(handle)) == handle, 1)

typedef struct {
    MPI_Comm comm;
    MPI_Group group;
    MPI_Datatype type;
    MPI_Info info;
    MPI_Win window;
    MPI_Request send;
    MPI_Message message;
} Objects;

static inline Objects make_objects(void) {
    Objects own;
    void *base;
    TRY(MPI_Comm_dup(world, &own.comm));
    TRY(MPI_Comm_group(world, &own.group));
    TRY(MPI_Type_contiguous(2, MPI_INT, &own.type));
    TRY(MPI_Info_create(&own.info));
    TRY(MPI_Win_allocate(64, 1, MPI_INFO_NULL, world, &base, &own.window));
    TRY(MPI_Isend(&rank, 1, MPI_INT, 1 - rank, 0, own.comm, &own.send));
    TRY(MPI_Mprobe(1 - rank, 0, own.comm, &own.message, MPI_STATUS_IGNORE));
    return own;
}

static inline void free_objects(Objects *own) {
    TRY(MPI_Mrecv(&(int){0}, 1, MPI_INT, &own->message, MPI_STATUS_IGNORE));
    TRY(MPI_Wait(&own->send, MPI_STATUS_IGNORE));
    TRY(MPI_Win_free(&own->window));
    TRY(MPI_Info_free(&own->info));
    TRY(MPI_Type_free(&own->type));
    TRY(MPI_Group_free(&own->group));
    TRY(MPI_Comm_free(&own->comm));
}

/* check: handles/fortran
 * ranks: 2
 * symbols: MPI_Comm_c2f MPI_Comm_f2c MPI_Group_c2f MPI_Group_f2c
 *     MPI_Type_c2f MPI_Type_f2c MPI_Op_c2f MPI_Op_f2c MPI_Info_c2f MPI_Info_f2c
 *     MPI_Errhandler_c2f MPI_Errhandler_f2c MPI_Win_c2f MPI_Win_f2c
 *     MPI_Request_c2f MPI_Request_f2c MPI_Message_c2f MPI_Message_f2c
 * clause: MPI 4.1, section 19.3.4. A handle comes back unchanged from its integer, whether it is null,
 *     predefined or the user's.
 */
static void to_fortran(void) {
    Objects own = make_objects();
    EXPECT_ROUND_TRIP(MPI_Comm_c2f, MPI_Comm_f2c, MPI_COMM_NULL);
    EXPECT_ROUND_TRIP(MPI_Comm_c2f, MPI_Comm_f2c, MPI_COMM_SELF);
    EXPECT_ROUND_TRIP(MPI_Comm_c2f, MPI_Comm_f2c, own.comm);
    EXPECT_ROUND_TRIP(MPI_Group_c2f, MPI_Group_f2c, MPI_GROUP_EMPTY);
    EXPECT_ROUND_TRIP(MPI_Group_c2f, MPI_Group_f2c, own.group);
    EXPECT_ROUND_TRIP(MPI_Type_c2f, MPI_Type_f2c, MPI_DATATYPE_NULL);
    EXPECT_ROUND_TRIP(MPI_Type_c2f, MPI_Type_f2c, MPI_DOUBLE_INT);
    EXPECT_ROUND_TRIP(MPI_Type_c2f, MPI_Type_f2c, own.type);
    EXPECT_ROUND_TRIP(MPI_Op_c2f, MPI_Op_f2c, MPI_OP_NULL);
    EXPECT_ROUND_TRIP(MPI_Op_c2f, MPI_Op_f2c, MPI_MAXLOC);
    EXPECT_ROUND_TRIP(MPI_Info_c2f, MPI_Info_f2c, MPI_INFO_ENV);
    EXPECT_ROUND_TRIP(MPI_Info_c2f, MPI_Info_f2c, own.info);
    EXPECT_ROUND_TRIP(MPI_Errhandler_c2f, MPI_Errhandler_f2c, MPI_ERRORS_RETURN);
    EXPECT_ROUND_TRIP(MPI_Win_c2f, MPI_Win_f2c, MPI_WIN_NULL);
    EXPECT_ROUND_TRIP(MPI_Win_c2f, MPI_Win_f2c, own.window);
    EXPECT_ROUND_TRIP(MPI_Request_c2f, MPI_Request_f2c, MPI_REQUEST_NULL);
    EXPECT_ROUND_TRIP(MPI_Request_c2f, MPI_Request_f2c, own.send);
    EXPECT_ROUND_TRIP(MPI_Message_c2f, MPI_Message_f2c, MPI_MESSAGE_NO_PROC);
    EXPECT_ROUND_TRIP(MPI_Message_c2f, MPI_Message_f2c, own.message);
    free_objects(&own);
}

/* check: handles/file-fortran
 * ranks: 2
 * symbols: MPI_File_c2f MPI_File_f2c
 * clause: MPI 4.1, section 19.3.4. The handle of a file comes back unchanged from its integer.
 */
static void file_to_fortran(void) {
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    TRY(MPI_File_open(world, scratch, mode, MPI_INFO_NULL, &file));
    EXPECT_ROUND_TRIP(MPI_File_c2f, MPI_File_f2c, MPI_FILE_NULL);
    EXPECT_ROUND_TRIP(MPI_File_c2f, MPI_File_f2c, file);
    TRY(MPI_File_close(&file));
}

/* check: handles/session-fortran
 * ranks: 2
 * start: session
 * symbols: MPI_Session_c2f MPI_Session_f2c
 * clause: MPI 4.1, section 19.3.4. The handle of a session comes back unchanged from its integer.
 */
extern MPI_Session session;

static void session_to_fortran(void) {
    EXPECT_ROUND_TRIP(MPI_Session_c2f, MPI_Session_f2c, MPI_SESSION_NULL);
    EXPECT_ROUND_TRIP(MPI_Session_c2f, MPI_Session_f2c, session);
}

/* check: handles/integer
 * ranks: 2
 * symbols: MPI_Comm_toint MPI_Comm_fromint MPI_Group_toint MPI_Group_fromint
 *     MPI_Type_toint MPI_Type_fromint MPI_Op_toint MPI_Op_fromint MPI_Info_toint MPI_Info_fromint
 *     MPI_Errhandler_toint MPI_Errhandler_fromint MPI_Win_toint MPI_Win_fromint
 *     MPI_Request_toint MPI_Request_fromint MPI_Message_toint MPI_Message_fromint
 * clause: MPI 5.0, chapter 20. A handle comes back unchanged from its integer, whether it is null,
 *     predefined or the user's.
 */
static void to_integer(void) {
    Objects own = make_objects();
    EXPECT_ROUND_TRIP(MPI_Comm_toint, MPI_Comm_fromint, MPI_COMM_NULL);
    EXPECT_ROUND_TRIP(MPI_Comm_toint, MPI_Comm_fromint, MPI_COMM_SELF);
    EXPECT_ROUND_TRIP(MPI_Comm_toint, MPI_Comm_fromint, own.comm);
    EXPECT_ROUND_TRIP(MPI_Group_toint, MPI_Group_fromint, MPI_GROUP_EMPTY);
    EXPECT_ROUND_TRIP(MPI_Group_toint, MPI_Group_fromint, own.group);
    EXPECT_ROUND_TRIP(MPI_Type_toint, MPI_Type_fromint, MPI_DATATYPE_NULL);
    EXPECT_ROUND_TRIP(MPI_Type_toint, MPI_Type_fromint, MPI_DOUBLE_INT);
    EXPECT_ROUND_TRIP(MPI_Type_toint, MPI_Type_fromint, own.type);
    EXPECT_ROUND_TRIP(MPI_Op_toint, MPI_Op_fromint, MPI_OP_NULL);
    EXPECT_ROUND_TRIP(MPI_Op_toint, MPI_Op_fromint, MPI_MAXLOC);
    EXPECT_ROUND_TRIP(MPI_Info_toint, MPI_Info_fromint, MPI_INFO_ENV);
    EXPECT_ROUND_TRIP(MPI_Info_toint, MPI_Info_fromint, own.info);
    EXPECT_ROUND_TRIP(MPI_Errhandler_toint, MPI_Errhandler_fromint, MPI_ERRORS_RETURN);
    EXPECT_ROUND_TRIP(MPI_Win_toint, MPI_Win_fromint, MPI_WIN_NULL);
    EXPECT_ROUND_TRIP(MPI_Win_toint, MPI_Win_fromint, own.window);
    EXPECT_ROUND_TRIP(MPI_Request_toint, MPI_Request_fromint, MPI_REQUEST_NULL);
    EXPECT_ROUND_TRIP(MPI_Request_toint, MPI_Request_fromint, own.send);
    EXPECT_ROUND_TRIP(MPI_Message_toint, MPI_Message_fromint, MPI_MESSAGE_NO_PROC);
    EXPECT_ROUND_TRIP(MPI_Message_toint, MPI_Message_fromint, own.message);
    free_objects(&own);
}

/* check: handles/file-integer
 * ranks: 2
 * symbols: MPI_File_toint MPI_File_fromint
 * clause: MPI 5.0, chapter 20. The handle of a file comes back unchanged from its integer.
 */
static void file_to_integer(void) {
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    TRY(MPI_File_open(world, scratch, mode, MPI_INFO_NULL, &file));
    EXPECT_ROUND_TRIP(MPI_File_toint, MPI_File_fromint, MPI_FILE_NULL);
    EXPECT_ROUND_TRIP(MPI_File_toint, MPI_File_fromint, file);
    TRY(MPI_File_close(&file));
}

/* check: handles/session-integer
 * ranks: 2
 * start: session
 * symbols: MPI_Session_toint MPI_Session_fromint
 * clause: MPI 5.0, chapter 20. The handle of a session comes back unchanged from its integer.
 */
extern MPI_Session session;

static void session_to_integer(void) {
    EXPECT_ROUND_TRIP(MPI_Session_toint, MPI_Session_fromint, MPI_SESSION_NULL);
    EXPECT_ROUND_TRIP(MPI_Session_toint, MPI_Session_fromint, session);
}
