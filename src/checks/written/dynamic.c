/* Spawning processes, and connecting those that share no communicator. */

/* Whether an attempt works is up to the launcher and the site. If it fails, its excuse stays in force. */
static inline int all_succeeded(int code, const char *otherwise) {
    int has_failed = code != MPI_SUCCESS;
    TRY(MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_MAX, world));
    if (has_failed) absent(otherwise);
    return !has_failed;
}

/* Each process tells each on the other side its rank and the size of its world. */
static inline void greet_and_disconnect(MPI_Comm *inter, int others, int first, int their_ranks) {
    int remote_size = -1, heard[8][2] = {{0}};
    excuse(NULL);
    TRY(MPI_Comm_remote_size(*inter, &remote_size));
    EXPECT(remote_size, others);
    TRY(MPI_Comm_set_errhandler(*inter, MPI_ERRORS_RETURN));
    excuse("no transport in use reaches the other processes");
    /* Only an abort frees the ranks that see no error and wait. */
    if (PMPI_Barrier(*inter) != MPI_SUCCESS) MPI_Abort(world, 1);
    excuse(NULL);
    TRY(MPI_Allgather((int[]){rank, ranks}, 2, MPI_INT, heard, 2, MPI_INT, *inter));
    for (int other = 0; other < others; other++) {
        EXPECT(heard[other][0], first + other);
        EXPECT(heard[other][1], their_ranks);
    }
    TRY(MPI_Comm_disconnect(inter));
    EXPECT(*inter == MPI_COMM_NULL, 1);
}

/* check: dynamic/spawn
 * ranks: 2
 * start: own
 * symbols: MPI_Comm_spawn MPI_Comm_disconnect
 * clause: MPI 4.1, sections 11.8.2 and 11.10.4. Spawned processes have a world of their own, and an
 *     intercommunicator with their parents until they disconnect.
 */
static void spawn(void) {
    MPI_Comm inter = MPI_COMM_SELF;
    TEST(MPI_Comm_get_parent(&inter));
    if (inter != MPI_COMM_NULL) {
        greet_and_disconnect(&inter, 2, 0, 2);
        return;
    }
    int codes[1] = {-1};
    excuse("the launcher cannot spawn processes");
    int code = MPI_Comm_spawn(program, program_arguments, 1, MPI_INFO_NULL, 0, world, &inter, codes);
    if (!all_succeeded(code, "the launcher cannot spawn processes")) return;
    if (rank == 0) EXPECT(codes[0], MPI_SUCCESS);
    greet_and_disconnect(&inter, 1, 0, 1);
}

/* check: dynamic/spawn-multiple
 * ranks: 2
 * start: own
 * symbols: MPI_Comm_spawn_multiple
 * clause: MPI 4.1, section 11.8.3. The processes of several commands share one world.
 */
static void spawn_multiple(void) {
    MPI_Comm inter = MPI_COMM_SELF;
    TRY(MPI_Comm_get_parent(&inter));
    if (inter == MPI_COMM_NULL) {
        char *commands[] = {program, program}, **arguments[] = {program_arguments, program_arguments};
        MPI_Info hints[] = {MPI_INFO_NULL, MPI_INFO_NULL};
        excuse("the launcher cannot spawn processes");
        int code = MPI_Comm_spawn_multiple(2, commands, arguments, (int[]){1, 1}, hints, 0, world, &inter,
                                           MPI_ERRCODES_IGNORE);
        if (!all_succeeded(code, "the launcher cannot spawn processes")) return;
    }
    greet_and_disconnect(&inter, 2, 0, 2);
}

/* check: dynamic/connect
 * ranks: 2
 * start: own
 * symbols: MPI_Open_port MPI_Comm_accept MPI_Comm_connect MPI_Comm_disconnect
 * clause: MPI 4.1, sections 11.9.2 and 11.9.3. A client that knows the name of a server's port gets an
 *     intercommunicator with it.
 */
static void through_port(void) {
    const char *inability = "the library cannot connect processes under this launcher";
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm inter = MPI_COMM_NULL;
    excuse(inability);
    if (!all_succeeded(rank ? MPI_SUCCESS : MPI_Open_port(MPI_INFO_NULL, port), inability)) return;
    TRY(MPI_Bcast(port, sizeof port, MPI_CHAR, 0, world));
    EXPECT(port[0] != 0, 1);
    if (!port[0]) return;
    int code = rank ? MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter)
                    : MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
    if (code == MPI_SUCCESS && inter == MPI_COMM_NULL) require_success("a connection", MPI_ERR_COMM);
    if (all_succeeded(code, inability)) greet_and_disconnect(&inter, 1, 1 - rank, 2);
    if (rank == 0) TEST(MPI_Close_port(port));
}

/* check: dynamic/publish
 * ranks: 2
 * start: own
 * symbols: MPI_Publish_name MPI_Lookup_name
 * clause: MPI 4.1, section 11.9.4. A port can be looked up under the name of its service while that is
 *     published, and no longer.
 */
static void publish(void) {
    const char *inability = "there is no name service under this launcher";
    char port[MPI_MAX_PORT_NAME] = "", found[MPI_MAX_PORT_NAME] = "", service[32];
    int code = MPI_SUCCESS;
    snprintf(service, sizeof service, "mpimark-%ld", (long)getpid());
    excuse(inability);
    if (rank == 0) code = MPI_Open_port(MPI_INFO_NULL, port);
    if (rank == 0 && code == MPI_SUCCESS) code = MPI_Publish_name(service, MPI_INFO_NULL, port);
    if (!all_succeeded(code, inability)) return;
    excuse(NULL);
    /* How far a name is seen is the library's choice, so the publisher looks it up itself. */
    if (rank != 0) return;
    TEST(MPI_Lookup_name(service, MPI_INFO_NULL, found));
    EXPECT_TEXT(found, port);
    TEST(MPI_Unpublish_name(service, MPI_INFO_NULL, port));
    EXPECT(MPI_Lookup_name(service, MPI_INFO_NULL, found) != MPI_SUCCESS, 1);
    TEST(MPI_Close_port(port));
}

/* check: dynamic/join
 * ranks: 2
 * start: own
 * symbols: MPI_Comm_join
 * clause: MPI 4.1, section 11.10.5. Two processes at the ends of a socket get an intercommunicator, or
 *     MPI_COMM_NULL if the library cannot make one.
 */
#include <netinet/in.h>
#include <sys/socket.h>

/* This rank's end of a socket between the two, or -1 on both. */
static int loopback_socket(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *name = (struct sockaddr *)&address;
    socklen_t length = sizeof address;
    int own = socket(AF_INET, SOCK_STREAM, 0), is_connected = 0;
    if (rank == 0 && (bind(own, name, length) || listen(own, 1) || getsockname(own, name, &length)))
        address.sin_port = 0;
    TRY(MPI_Bcast(&address.sin_port, sizeof address.sin_port, MPI_BYTE, 0, world));
    if (rank == 1) is_connected = address.sin_port && !connect(own, name, length);
    TRY(MPI_Bcast(&is_connected, 1, MPI_INT, 1, world));
    if (rank == 1 && is_connected) return own;
    int accepted = is_connected ? accept(own, NULL, NULL) : -1;
    close(own);
    return accepted;
}

static void join(void) {
    const char *inability = "the library cannot join processes under this launcher";
    MPI_Comm host, inter = MPI_COMM_SELF;
    int on_this_host;
    TRY(MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
    TRY(MPI_Comm_size(host, &on_this_host));
    TRY(MPI_Comm_free(&host));
    int end = on_this_host == 2 ? loopback_socket() : -1;
    if (end < 0) {
        absent("the two ranks share no loopback interface");
        return;
    }
    excuse(inability);
    int code = MPI_Comm_join(end, &inter);
    if (all_succeeded(inter == MPI_COMM_NULL ? MPI_ERR_OTHER : code, inability))
        greet_and_disconnect(&inter, 1, 1 - rank, 2);
    close(end);
}
