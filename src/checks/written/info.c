/* Info objects, and the hints of communicators. */

static inline const char *value_of(MPI_Info info, const char *key) {
    static char value[MPI_MAX_INFO_VAL + 1];
    int found = 0;
    TRY(MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found));
    return found ? value : "(no such key)";
}

/* The keys of this object are the library's choice. It must be a real one all the same. */
static inline void use_and_free(MPI_Info info) {
    EXPECT(info != MPI_INFO_NULL, 1);
    if (info == MPI_INFO_NULL) return;
    TRY(MPI_Info_set(info, "colour", "red"));
    EXPECT_TEXT(value_of(info, "colour"), "red");
    TRY(MPI_Info_free(&info));
}

/* check: info/get-string
 * ranks: 2
 * clause: MPI 4.1, chapter 10. The value is cut to the room given, and the length becomes the room needed,
 *     terminator included. A missing key changes neither.
 */
static void get_string(void) {
    const struct {
        const char *key, *value;
        int room, found, length;
    } rows[] = {
        {"colour", "turquoise", 32, 1, 10},
        {"colour", "tur", 4, 1, 10},
        {"colour", "", 0, 1, 10},
        {"absent", "", 32, 0, 32},
    };
    MPI_Info info;
    TRY(MPI_Info_create(&info));
    TRY(MPI_Info_set(info, "colour", "turquoise"));
    for (int row = 0; row < 4; row++) {
        char value[64] = "";
        int length = rows[row].room, found = !rows[row].found;
        TEST(MPI_Info_get_string(info, rows[row].key, &length, value, &found));
        EXPECT(!!found, rows[row].found);
        EXPECT(length, rows[row].length);
        EXPECT_TEXT(value, rows[row].value);
    }
    TRY(MPI_Info_free(&info));
}

/* check: info/create-env
 * ranks: 2
 * clause: MPI 4.1, chapter 10. The call makes an info object, also without a command line.
 */
static void create_env(void) {
    MPI_Info info = MPI_INFO_NULL;
    TEST(MPI_Info_create_env(0, NULL, &info));
    use_and_free(info);
}

/* check: info/hardware
 * ranks: 2
 * clause: MPI 4.1, section 9.1.2. The call makes an info object, which the caller frees.
 */
static void hardware(void) {
    MPI_Info info = MPI_INFO_NULL;
    TEST(MPI_Get_hw_resource_info(&info));
    use_and_free(info);
}

/* check: hints/set-and-delete
 * ranks: 2
 * symbols: MPI_Info_get
 * clause: MPI 4.1, chapter 10. An info object keeps any key, tells upper from lower case, and holds the last
 *     value set. Deleting a key that it lacks raises MPI_ERR_INFO_NOKEY.
 */
static void set_and_delete(void) {
    MPI_Info info = MPI_INFO_NULL;
    int keys = -1, length = -1, found = 0;
    TEST(MPI_Info_create(&info));
    TEST(MPI_Info_set(info, "colour", "red"));
    TEST(MPI_Info_set(info, "Colour", "blue"));
    TEST(MPI_Info_set(info, "colour", "turquoise"));
    TEST(MPI_Info_get_nkeys(info, &keys));
    EXPECT(keys, 2);
    EXPECT_TEXT(value_of(info, "colour"), "turquoise");
    TEST(MPI_Info_get_valuelen(info, "colour", &length, &found));
    EXPECT(found ? length : -1, 9);

    TEST(MPI_Info_delete(info, "colour"));
    EXPECT_TEXT(value_of(info, "colour"), "(no such key)");
    EXPECT_TEXT(value_of(info, "Colour"), "blue");
    int class = -1;
    TRY(MPI_Error_class(MPI_Info_delete(info, "colour"), &class));
    EXPECT(class, MPI_ERR_INFO_NOKEY);
    TEST(MPI_Info_free(&info));
    EXPECT(info == MPI_INFO_NULL, 1);
}

/* check: hints/long-strings
 * ranks: 2
 * symbols: MPI_Info_get
 * clause: MPI 4.1, chapter 10. Keys and values within the limits are kept whole.
 */
static void long_strings(void) {
    char key[MPI_MAX_INFO_KEY] = "", value[MPI_MAX_INFO_VAL] = "";
    MPI_Info info;
    memset(key, 'k', sizeof key - 1);
    memset(value, 'v', sizeof value - 1);
    TRY(MPI_Info_create(&info));
    TEST(MPI_Info_set(info, key, value));
    EXPECT_TEXT(value_of(info, key), value);
    TRY(MPI_Info_free(&info));
}

/* check: question/info-value-too-long
 * ranks: 2
 * kind: observation
 * symbols: MPI_Info_get
 * clause: MPI 3.1, chapter 9. A value is cut to the length asked for, which does not count the terminator.
 *     MPICH's maintainers hold that this is also an error.
 */
static void truncated_value(void) {
    char value[4] = "";
    MPI_Info info;
    int found = 0;
    TRY(MPI_Info_create(&info));
    TRY(MPI_Info_set(info, "colour", "turquoise"));
    int code = MPI_Info_get(info, "colour", 3, value, &found);
    observe(code == MPI_SUCCESS ? "MPI_Info_get cuts it" : "MPI_Info_get returns an error");
    TRY(MPI_Info_free(&info));
}

/* check: hints/duplicate
 * ranks: 2
 * clause: MPI 4.1, chapter 10. A duplicate has the same pairs in the same order, and a life of its own.
 */
static void duplicate(void) {
    const char *words[] = {"pear", "apple", "quince", "fig"};
    MPI_Info info, copy = MPI_INFO_NULL;
    TRY(MPI_Info_create(&info));
    for (int at = 0; at < 4; at++) TRY(MPI_Info_set(info, words[at], words[at]));
    TEST(MPI_Info_dup(info, &copy));
    for (int at = 0; at < 4; at++) {
        char key[MPI_MAX_INFO_KEY + 1] = "unset", key_of_copy[MPI_MAX_INFO_KEY + 1] = "";
        TEST(MPI_Info_get_nthkey(info, at, key));
        TEST(MPI_Info_get_nthkey(copy, at, key_of_copy));
        EXPECT_TEXT(key_of_copy, key);
    }
    TRY(MPI_Info_set(info, "fig", "dried"));
    TRY(MPI_Info_free(&info));
    for (int at = 0; at < 4; at++) EXPECT_TEXT(value_of(copy, words[at]), words[at]);
    TRY(MPI_Info_free(&copy));
}

/* check: hints/communicator
 * ranks: 2
 * clause: MPI 4.1, section 7.4.4. A communicator accepts hints that the library does not know, and gives
 *     those in use in a new info object.
 */
static void of_communicator(void) {
    MPI_Comm comm;
    MPI_Info info, used = MPI_INFO_NULL;
    TRY(MPI_Comm_dup(world, &comm));
    TRY(MPI_Info_create(&info));
    TRY(MPI_Info_set(info, "no_such_hint", "true"));
    TEST(MPI_Comm_set_info(comm, info));
    TRY(MPI_Info_free(&info));
    TEST(MPI_Comm_get_info(comm, &used));
    use_and_free(used);
    TRY(MPI_Comm_free(&comm));
}

/* check: question/communicator-hint
 * ranks: 2
 * kind: observation
 * clause: MPI 4.1, section 7.4.4. A library may ignore a hint, and need then not report it.
 */
static void is_hint_kept(void) {
    MPI_Comm comm;
    MPI_Info info;
    TRY(MPI_Comm_dup(world, &comm));
    TRY(MPI_Info_create(&info));
    TRY(MPI_Info_set(info, "mpi_assert_no_any_source", "true"));
    TEST(MPI_Comm_set_info(comm, info));
    TRY(MPI_Info_free(&info));
    TEST(MPI_Comm_get_info(comm, &info));
    int is_kept = !strcmp(value_of(info, "mpi_assert_no_any_source"), "true");
    observe(is_kept ? "mpi_assert_no_any_source is kept" : "mpi_assert_no_any_source is ignored");
    TRY(MPI_Info_free(&info));
    TRY(MPI_Comm_free(&comm));
}
