/* MPI started through a session. */

static inline int count_and_free(MPI_Comm comm) {
    int one = 1, sum = -1;
    TRY(MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm));
    TRY(MPI_Comm_free(&comm));
    return sum;
}

/* check: sessions/communicator
 * ranks: all
 * start: own session
 * symbols: MPI_Session_init MPI_Session_finalize
 * clause: MPI 4.1, section 11.3.2. Every session has the process sets mpi://WORLD and mpi://SELF, whose
 *     groups make communicators.
 */
extern MPI_Session session;

static void communicators(void) {
    for (int is_self = 0; is_self < 2; is_self++) {
        MPI_Group group = MPI_GROUP_NULL;
        MPI_Comm comm = MPI_COMM_NULL;
        TEST(MPI_Group_from_session_pset(session, is_self ? "mpi://SELF" : "mpi://WORLD", &group));
        TEST(MPI_Comm_create_from_group(group, "mpimark", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm));
        TRY(MPI_Group_free(&group));
        EXPECT(count_and_free(comm), is_self ? 1 : ranks);
    }
}

/* check: sessions/process-sets
 * ranks: all
 * start: session
 * clause: MPI 4.1, sections 11.3.2 and 11.3.3. mpi://WORLD and mpi://SELF are among the process sets, and
 *     the info of each has its size under mpi_size.
 */
extern MPI_Session session;

static void expect_process_set(const char *wanted, int size) {
    int sets = 0;
    TEST(MPI_Session_get_num_psets(session, MPI_INFO_NULL, &sets));
    for (int set = 0; set < sets; set++) {
        char name[1024] = "", mpi_size[32] = "";
        int length = sizeof name, found;
        MPI_Info info = MPI_INFO_NULL;
        TEST(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, set, &length, name));
        if (strcasecmp(name, wanted)) continue;
        TEST(MPI_Session_get_pset_info(session, name, &info));
        TRY(MPI_Info_get(info, "mpi_size", sizeof mpi_size - 1, mpi_size, &found));
        TRY(MPI_Info_free(&info));
        EXPECT(atoi(mpi_size), size);
        return;
    }
    mismatch("%s is not among the %d process sets", wanted, sets);
}

static void process_sets(void) {
    expect_process_set("mpi://WORLD", ranks);
    expect_process_set("mpi://SELF", 1);
}

/* check: sessions/second
 * ranks: all
 * start: second session
 * symbols: MPI_Session_init
 * clause: MPI 4.1, section 11.3. A session may be started after all earlier ones were finalized.
 */
extern MPI_Session session;

static void second(void) {
    for (int is_self = 0; is_self < 2; is_self++) {
        MPI_Group group = MPI_GROUP_NULL;
        MPI_Comm comm = MPI_COMM_NULL;
        TRY(MPI_Group_from_session_pset(session, is_self ? "mpi://SELF" : "mpi://WORLD", &group));
        TRY(MPI_Comm_create_from_group(group, "mpimark", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm));
        TRY(MPI_Group_free(&group));
        EXPECT(count_and_free(comm), is_self ? 1 : ranks);
    }
}

/* check: sessions/two-at-once
 * ranks: 2
 * start: own session
 * clause: MPI 4.1, section 11.3.1. Sessions may overlap, and finalizing one nulls its handle and leaves the
 *     other at work.
 */
static void two_at_once(void) {
    MPI_Session other = MPI_SESSION_NULL;
    MPI_Comm copy;
    TEST(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &other));
    EXPECT(other != MPI_SESSION_NULL, 1);
    TEST(MPI_Session_finalize(&other));
    EXPECT(other == MPI_SESSION_NULL, 1);
    TRY(MPI_Comm_dup(world, &copy));
    EXPECT(count_and_free(copy), ranks);
}

/* check: sessions/info
 * ranks: 2
 * start: session
 * clause: MPI 4.1, section 11.3.3. The hints of a session come in a new info object, which the caller frees.
 */
extern MPI_Session session;

static void hints(void) {
    MPI_Info info = MPI_INFO_NULL;
    TEST(MPI_Session_get_info(session, &info));
    EXPECT(info != MPI_INFO_NULL, 1);
    if (info != MPI_INFO_NULL) TRY(MPI_Info_free(&info));
}

/* check: sessions/error-handler
 * ranks: 2
 * start: session
 * clause: MPI 4.1, sections 9.3.4 and 9.5. A session's error handler is the one last set, and is called
 *     with the session and the code.
 */
extern MPI_Session session;
static int code_seen;

static void note_error(MPI_Session *culprit, int *code, ...) {
    EXPECT(*culprit == session, 1);
    code_seen = *code;
}

static void error_handler(void) {
    MPI_Errhandler made = MPI_ERRHANDLER_NULL, found = MPI_ERRHANDLER_NULL;
    TEST(MPI_Session_create_errhandler(note_error, &made));
    TEST(MPI_Session_set_errhandler(session, made));
    TEST(MPI_Session_get_errhandler(session, &found));
    EXPECT(found == made, 1);
    TEST(MPI_Session_call_errhandler(session, MPI_ERR_OTHER));
    EXPECT(code_seen, MPI_ERR_OTHER);
    TEST(MPI_Session_set_errhandler(session, MPI_ERRORS_RETURN));
    TRY(MPI_Errhandler_free(&found));
    TRY(MPI_Errhandler_free(&made));
}
