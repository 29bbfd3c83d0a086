/* The variables and categories of the tool information interface. */

enum { NAME_ROOM = 512 };

static inline int begin_tools(void) {
    int level = -7;
    TRY(MPI_T_init_thread(MPI_THREAD_SINGLE, &level));
    return level;
}

/* check: tools/control-variables
 * ranks: 2
 * start: tools
 * symbols: MPI_T_cvar_get_info
 * clause: MPI 4.1, sections 15.3.3 to 15.3.6. Each control variable is found under its name and can be read.
 *     An enumeration names its items.
 */
static void inspect_enumeration(MPI_T_enum enumeration) {
    char name[NAME_ROOM] = "";
    int items = -1, length = sizeof name, value;
    TEST(MPI_T_enum_get_info(enumeration, &items, name, &length));
    EXPECT(items >= 0 && name[0], 1);
    for (int item = 0; item < items; item++) {
        name[0] = 0, length = sizeof name;
        TEST(MPI_T_enum_get_item(enumeration, item, &value, name, &length));
        EXPECT(length, strlen(name) + 1);
    }
}

/* Reads into buffers that differ, to see that something is written. */
static void read_integer(int index, const char *name) {
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    int count = -1, first = -12345, second = -54321;
    TEST(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
    EXPECT(count >= 0, 1);
    if (count == 1) {
        TEST(MPI_T_cvar_read(handle, &first));
        TEST(MPI_T_cvar_read(handle, &second));
        if (first == -12345 && second == -54321) mismatch("reading %s gives no value", name);
    }
    TEST(MPI_T_cvar_handle_free(&handle));
    EXPECT(handle == MPI_T_CVAR_HANDLE_NULL, 1);
}

static void control_variables(void) {
    int variables = -1, found = -1, integers_read = 0;
    begin_tools();
    TEST(MPI_T_cvar_get_num(&variables));
    EXPECT(variables >= 0, 1);
    for (int index = 0; index < variables; index++) {
        char name[NAME_ROOM] = "";
        int length = sizeof name, verbosity, binding = -1, scope;
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_T_enum enumeration = MPI_T_ENUM_NULL;
        /* A variable may have become unavailable. */
        if (MPI_T_cvar_get_info(index, name, &length, &verbosity, &type, &enumeration, NULL, &(int){0},
                                &binding, &scope))
            continue;
        EXPECT(length, strlen(name) + 1);
        TEST(MPI_T_cvar_get_index(name, &found));
        if (found != index) mismatch("%s is variable %d, and is found as %d", name, index, found);
        if (type != MPI_INT) continue;
        if (enumeration != MPI_T_ENUM_NULL) inspect_enumeration(enumeration);
        if (binding == MPI_T_BIND_NO_OBJECT && integers_read++ < 8) read_integer(index, name);
    }
    EXPECT(MPI_T_cvar_get_index("no such variable", &found), MPI_T_ERR_INVALID_NAME);
    TRY(MPI_T_finalize());
}

/* check: tools/performance-variables
 * ranks: 2
 * start: tools
 * symbols: MPI_T_pvar_get_info MPI_T_pvar_get_index MPI_T_pvar_handle_alloc
 * clause: MPI 4.1, section 15.3.7. Each performance variable is found under its name and class. Starting,
 *     stopping and resetting all handles of a session succeeds, also if it has none.
 */
/* A variable need not be accessible, but one that gives a handle can be used through it. */
static void measure(MPI_T_pvar_session tools, int index, int is_continuous) {
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    int count = -1;
    if (MPI_T_pvar_handle_alloc(tools, index, NULL, &handle, &count) != MPI_SUCCESS) return;
    EXPECT(count >= 0, 1);
    long long *values = calloc(count + 1, sizeof *values);
    if (!is_continuous) TEST(MPI_T_pvar_start(tools, handle));
    TEST(MPI_T_pvar_read(tools, handle, values));
    if (!is_continuous) TEST(MPI_T_pvar_stop(tools, handle));
    TEST(MPI_T_pvar_handle_free(tools, &handle));
    EXPECT(handle == MPI_T_PVAR_HANDLE_NULL, 1);
    free(values);
}

static void performance_variables(void) {
    MPI_T_pvar_session tools = MPI_T_PVAR_SESSION_NULL;
    int variables = -1, found = -1;
    begin_tools();
    TEST(MPI_T_pvar_session_create(&tools));
    EXPECT(tools != MPI_T_PVAR_SESSION_NULL, 1);
    TEST(MPI_T_pvar_get_num(&variables));
    EXPECT(variables >= 0, 1);
    for (int index = 0; index < variables; index++) {
        char name[NAME_ROOM] = "";
        int length = sizeof name, verbosity, class, binding, is_read_only, is_continuous, is_atomic;
        MPI_Datatype type;
        MPI_T_enum enumeration;
        /* A variable may have become unavailable. */
        if (MPI_T_pvar_get_info(index, name, &length, &verbosity, &class, &type, &enumeration, NULL,
                                &(int){0}, &binding, &is_read_only, &is_continuous, &is_atomic))
            continue;
        EXPECT(length, strlen(name) + 1);
        TEST(MPI_T_pvar_get_index(name, class, &found));
        if (found != index) mismatch("%s is variable %d, and is found as %d", name, index, found);
        if (binding == MPI_T_BIND_NO_OBJECT && type != MPI_CHAR) measure(tools, index, is_continuous);
    }
    EXPECT(MPI_T_pvar_get_index("no such variable", MPI_T_PVAR_CLASS_TIMER, &found), MPI_T_ERR_INVALID_NAME);

    TEST(MPI_T_pvar_start(tools, MPI_T_PVAR_ALL_HANDLES));
    TEST(MPI_T_pvar_stop(tools, MPI_T_PVAR_ALL_HANDLES));
    TEST(MPI_T_pvar_reset(tools, MPI_T_PVAR_ALL_HANDLES));
    TEST(MPI_T_pvar_session_free(&tools));
    EXPECT(tools == MPI_T_PVAR_SESSION_NULL, 1);
    TRY(MPI_T_finalize());
}

/* check: tools/categories
 * ranks: 2
 * start: tools
 * symbols: MPI_T_category_get_info MPI_T_category_get_cvars MPI_T_category_get_pvars
 *     MPI_T_category_get_categories
 * clause: MPI 4.1, section 15.3.9. Each category is found under its name, and lists variables and categories
 *     that exist. The stamp of the last change never falls.
 */
static void expect_members(int (*list)(int, int, int *), int category, int members, int limit) {
    int *indices = malloc((members + 1) * sizeof *indices);
    memset(indices, -1, (members + 1) * sizeof *indices);
    TRY(list(category, members, indices));
    for (int at = 0; at < members; at++) EXPECT(0 <= indices[at] && indices[at] < limit, 1);
    EXPECT(indices[members], -1);
    free(indices);
}

static void categories(void) {
    int all_cvars, all_pvars, all_categories = -1, found = -1, stamp = INT32_MAX, later_stamp = INT32_MIN;
    begin_tools();
    TEST(MPI_T_category_changed(&stamp));
    TEST(MPI_T_category_get_num(&all_categories));
    TRY(MPI_T_cvar_get_num(&all_cvars));
    TRY(MPI_T_pvar_get_num(&all_pvars));
    EXPECT(all_categories >= 0, 1);
    for (int index = 0; index < all_categories; index++) {
        char name[NAME_ROOM] = "";
        int length = sizeof name, cvars = 0, pvars = 0, children = 0;
        /* A category may have become unavailable. */
        if (MPI_T_category_get_info(index, name, &length, NULL, &(int){0}, &cvars, &pvars, &children))
            continue;
        EXPECT(length, strlen(name) + 1);
        TEST(MPI_T_category_get_index(name, &found));
        if (found != index) mismatch("%s is category %d, and is found as %d", name, index, found);
        expect_members(MPI_T_category_get_cvars, index, cvars, all_cvars);
        expect_members(MPI_T_category_get_pvars, index, pvars, all_pvars);
        expect_members(MPI_T_category_get_categories, index, children, all_categories);
    }
    EXPECT(MPI_T_category_get_index("no such category", &found), MPI_T_ERR_INVALID_NAME);
    TEST(MPI_T_category_changed(&later_stamp));
    EXPECT(later_stamp >= stamp, 1);
    TRY(MPI_T_finalize());
}

/* check: tools/nested-use
 * ranks: 2
 * start: own
 * symbols: MPI_T_init_thread
 * clause: MPI 4.1, section 15.3.4. The interface may be initialized many times, each of which gives a thread
 *     level. It lasts until it was finalized as often.
 */
static void nested_use(void) {
    int variables, was_open = MPI_T_cvar_get_num(&variables) == MPI_SUCCESS;
    for (int depth = 0; depth < 2; depth++) {
        int level = begin_tools();
        EXPECT(MPI_THREAD_SINGLE <= level && level <= MPI_THREAD_MULTIPLE, 1);
    }
    TEST(MPI_T_finalize());
    EXPECT(MPI_T_cvar_get_num(&variables), MPI_SUCCESS);
    TEST(MPI_T_finalize());
    EXPECT(MPI_T_cvar_get_num(&variables) == MPI_SUCCESS, was_open);
}

/* check: tools/refusals
 * ranks: 2
 * start: tools
 * symbols: MPI_T_cvar_write MPI_T_enum_get_info MPI_T_enum_get_item MPI_T_pvar_get_info
 *     MPI_T_pvar_start MPI_T_pvar_stop MPI_T_pvar_reset MPI_T_pvar_read
 *     MPI_T_pvar_write MPI_T_pvar_readreset MPI_T_category_get_pvars MPI_T_category_get_categories
 * clause: MPI 4.1, section 15.3.10. An index or a handle that stands for nothing gives an error code.
 * context: The standard names these codes, but does not oblige a library to check its arguments.
 */
#define EXPECT_REFUSAL(call) expect_number("whether " #call " succeeds", (call) == MPI_SUCCESS, 0)

static void refusals(void) {
    const int missing = 1 << 30;
    MPI_T_pvar_session no_session = MPI_T_PVAR_SESSION_NULL;
    MPI_T_pvar_handle no_handle = MPI_T_PVAR_HANDLE_NULL;
    MPI_T_enum enumeration;
    MPI_Datatype type;
    char name[NAME_ROOM];
    int length = sizeof name, out = 0;
    long long value = 0;
    begin_tools();
    excuse("the library does not check the arguments of these calls, and need not");
    EXPECT_REFUSAL(MPI_T_category_get_pvars(missing, 1, &out));
    EXPECT_REFUSAL(MPI_T_category_get_categories(missing, 1, &out));
    EXPECT_REFUSAL(MPI_T_pvar_get_info(missing, name, &length, &out, &out, &type, &enumeration, NULL, &out,
                                       &out, &out, &out, &out));
    EXPECT_REFUSAL(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &out, name, &length));
    EXPECT_REFUSAL(MPI_T_enum_get_item(MPI_T_ENUM_NULL, 0, &out, name, &length));
    EXPECT_REFUSAL(MPI_T_cvar_write(MPI_T_CVAR_HANDLE_NULL, &value));
    EXPECT_REFUSAL(MPI_T_pvar_start(no_session, no_handle));
    EXPECT_REFUSAL(MPI_T_pvar_stop(no_session, no_handle));
    EXPECT_REFUSAL(MPI_T_pvar_reset(no_session, no_handle));
    EXPECT_REFUSAL(MPI_T_pvar_read(no_session, no_handle, &value));
    EXPECT_REFUSAL(MPI_T_pvar_write(no_session, no_handle, &value));
    EXPECT_REFUSAL(MPI_T_pvar_readreset(no_session, no_handle, &value));
    excuse(NULL);
    TRY(MPI_T_finalize());
}
