/* The events of the tool information interface, and their sources. */

enum { NAME_ROOM = 512 };
#define EXPECT_REFUSAL(call) expect_number("whether " #call " succeeds", (call) == MPI_SUCCESS, 0)

/* check: tools/events
 * ranks: 2
 * start: tools
 * symbols: MPI_T_event_get_info MPI_T_event_get_index
 * clause: MPI 4.1, sections 15.3.8 and 15.3.9. Each type of event is found under its name, and a tool can
 *     register for it. Each source has a clock, and categories list events that exist.
 */
static void inspect_source(int index) {
    char name[NAME_ROOM] = "";
    int length = sizeof name;
    MPI_T_source_order order;
    MPI_Count ticks_per_second = 0, most_ticks = 0;
    MPI_Info info = MPI_INFO_NULL;
    TEST(MPI_T_source_get_info(index, name, &length, NULL, &(int){0}, &order, &ticks_per_second, &most_ticks,
                               &info));
    EXPECT(length, strlen(name) + 1);
    EXPECT(ticks_per_second > 0, 1);
    if (info != MPI_INFO_NULL) TRY(MPI_Info_free(&info));
}

static void inspect_event(int index) {
    char name[NAME_ROOM] = "";
    int length = sizeof name, verbosity, elements = 0, binding = -1, found = -1;
    MPI_T_enum enumeration;
    MPI_T_event_registration registration;
    MPI_Info info = MPI_INFO_NULL;
    /* A type of event may have become unavailable. */
    if (MPI_T_event_get_info(index, name, &length, &verbosity, NULL, NULL, &elements, &enumeration, &info,
                             NULL, &(int){0}, &binding))
        return;
    if (info != MPI_INFO_NULL) TRY(MPI_Info_free(&info));
    EXPECT(length, strlen(name) + 1);
    TEST(MPI_T_event_get_index(name, &found));
    EXPECT(found, index);
    if (binding != MPI_T_BIND_NO_OBJECT) return;
    TEST(MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &registration));
    TEST(MPI_T_event_handle_free(registration, NULL, NULL));
}

static void inspect_category(int index, int all_events) {
    int members = -1, first = -1;
    TEST(MPI_T_category_get_num_events(index, &members));
    EXPECT(0 <= members && members <= all_events, 1);
    if (members <= 0) return;
    TEST(MPI_T_category_get_events(index, 1, &first));
    EXPECT(0 <= first && first < all_events, 1);
}

static void events(void) {
    int level, sources = -1, types = -1, categories, found;
    TRY(MPI_T_init_thread(MPI_THREAD_SINGLE, &level));
    TEST(MPI_T_source_get_num(&sources));
    TEST(MPI_T_event_get_num(&types));
    TRY(MPI_T_category_get_num(&categories));
    EXPECT(sources >= 0 && types >= 0, 1);
    for (int index = 0; index < sources; index++) inspect_source(index);
    for (int index = 0; index < types; index++) inspect_event(index);
    for (int index = 0; index < categories; index++) inspect_category(index, types);
    EXPECT(MPI_T_event_get_index("no such event", &found), MPI_T_ERR_INVALID_NAME);
    TRY(MPI_T_finalize());
}

/* check: tools/event-refusals
 * ranks: 2
 * start: tools
 * symbols: MPI_T_category_get_events MPI_T_source_get_info MPI_T_source_get_timestamp MPI_T_event_get_info
 *     MPI_T_event_handle_alloc
 * clause: MPI 4.1, section 15.3.10. An index that stands for nothing gives an error code.
 * context: The standard names these codes, but does not oblige a library to check its arguments.
 */
static void refusals(void) {
    const int missing = 1 << 30;
    MPI_T_event_registration registration;
    MPI_T_source_order order;
    MPI_Info info;
    MPI_Count count;
    char name[NAME_ROOM];
    int length = sizeof name, out = 0;
    TRY(MPI_T_init_thread(MPI_THREAD_SINGLE, &out));
    excuse("the library does not check the arguments of these calls, and need not");
    EXPECT_REFUSAL(MPI_T_category_get_events(missing, 1, &out));
    EXPECT_REFUSAL(MPI_T_source_get_info(missing, name, &length, NULL, &out, &order, &count, &count, &info));
    EXPECT_REFUSAL(MPI_T_source_get_timestamp(missing, &count));
    EXPECT_REFUSAL(MPI_T_event_get_info(missing, name, &length, &out, NULL, NULL, &(int){0}, &(MPI_T_enum){0},
                                        &info, NULL, &(int){0}, &out));
    EXPECT_REFUSAL(MPI_T_event_handle_alloc(missing, NULL, MPI_INFO_NULL, &registration));
    excuse(NULL);
    TRY(MPI_T_finalize());
}

/* check: tools/events-too-early
 * ranks: 2
 * symbols: MPI_T_event_handle_set_info MPI_T_event_handle_get_info MPI_T_event_register_callback
 *     MPI_T_event_callback_set_info MPI_T_event_callback_get_info MPI_T_event_set_dropped_handler
 *     MPI_T_event_handle_free MPI_T_event_read MPI_T_event_copy MPI_T_event_get_timestamp
 *     MPI_T_event_get_source
 * clause: MPI 4.1, sections 15.3.4 and 15.3.10. While the interface is not initialized, its calls give an
 *     error code.
 * context: The standard names these codes, but does not oblige a library to check its arguments.
 */
static void too_early(void) {
    MPI_T_event_registration nobody = {0};
    MPI_T_event_instance nothing = {0};
    MPI_Info info = MPI_INFO_NULL, used;
    MPI_Count count;
    int out;
    if (MPI_T_event_get_num(&out) == MPI_SUCCESS) {
        absent("the interface is in use from the start");
        return;
    }
    excuse("the library does not check the arguments of these calls, and need not");
    EXPECT_REFUSAL(MPI_T_event_handle_set_info(nobody, info));
    EXPECT_REFUSAL(MPI_T_event_handle_get_info(nobody, &used));
    EXPECT_REFUSAL(MPI_T_event_register_callback(nobody, MPI_T_CB_REQUIRE_NONE, info, NULL, NULL));
    EXPECT_REFUSAL(MPI_T_event_callback_set_info(nobody, MPI_T_CB_REQUIRE_NONE, info));
    EXPECT_REFUSAL(MPI_T_event_callback_get_info(nobody, MPI_T_CB_REQUIRE_NONE, &used));
    EXPECT_REFUSAL(MPI_T_event_set_dropped_handler(nobody, NULL));
    EXPECT_REFUSAL(MPI_T_event_handle_free(nobody, NULL, NULL));
    EXPECT_REFUSAL(MPI_T_event_read(nothing, 0, &count));
    EXPECT_REFUSAL(MPI_T_event_copy(nothing, &count));
    EXPECT_REFUSAL(MPI_T_event_get_timestamp(nothing, &count));
    EXPECT_REFUSAL(MPI_T_event_get_source(nothing, &out));
    excuse(NULL);
}
