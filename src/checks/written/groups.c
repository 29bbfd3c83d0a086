/* Groups, and what a communicator tells about its own. */

/* The members in order, each as the digit of its rank in `world`. */
static inline const char *members(MPI_Group group) {
    static char digits[10];
    MPI_Group all;
    int size = 0, at;
    TRY(MPI_Comm_group(world, &all));
    TRY(MPI_Group_size(group, &size));
    for (at = 0; at < size && at < 9; at++) {
        int member = -1;
        TRY(MPI_Group_translate_ranks(group, 1, &at, all, &member));
        digits[at] = '0' + member;
    }
    digits[at] = 0;
    TRY(MPI_Group_free(&all));
    return digits;
}

static inline MPI_Group group_of(const char *digits) {
    MPI_Group all, group = MPI_GROUP_NULL;
    int chosen[8] = {0}, size = 0;
    for (; digits[size]; size++) chosen[size] = digits[size] - '0';
    TRY(MPI_Comm_group(world, &all));
    TRY(MPI_Group_incl(all, size, chosen, &group));
    TRY(MPI_Group_free(&all));
    return group;
}

static inline void expect_members_and_free(MPI_Group *group, const char *expected) {
    EXPECT_TEXT(members(*group), expected);
    TRY(MPI_Group_free(group));
}

/* check: groups/accessors
 * ranks: 3 to 8
 * clause: MPI 4.1, sections 7.3.1 and 7.3.3. A process outside a group has the rank MPI_UNDEFINED in it, and
 *     MPI_PROC_NULL translates to itself.
 */
static void accessors(void) {
    MPI_Group all = MPI_GROUP_NULL, pair = group_of("20");
    int size = -1, own = -1, translated[] = {-7, -7, -7, -7};
    TEST(MPI_Comm_group(world, &all));
    TEST(MPI_Group_size(all, &size));
    EXPECT(size, ranks);
    TEST(MPI_Group_rank(pair, &own));
    EXPECT(own, rank == 2 ? 0 : rank == 0 ? 1 : MPI_UNDEFINED);
    TEST(MPI_Group_translate_ranks(all, 4, (int[]){0, MPI_PROC_NULL, 1, 2}, pair, translated));
    EXPECT(translated[0], 1);
    EXPECT(translated[1], MPI_PROC_NULL);
    EXPECT(translated[2], MPI_UNDEFINED);
    EXPECT(translated[3], 0);
    TEST(MPI_Group_free(&pair));
    EXPECT(pair == MPI_GROUP_NULL, 1);
    TEST(MPI_Group_free(&all));
}

/* check: groups/set-operations
 * ranks: 3 to 8
 * clause: MPI 4.1, sections 7.3.1 and 7.3.2. A union, an intersection and a difference keep the order of the
 *     first group. Groups are similar if only their order differs.
 */
static void set_operations(void) {
    const struct {
        const char *first, *second, *either, *both, *only_first;
        int likeness;
    } rows[] = {
        {"20", "12", "201", "2", "0", MPI_UNEQUAL}, {"210", "02", "210", "20", "1", MPI_UNEQUAL},
        {"1", "20", "120", "", "1", MPI_UNEQUAL},   {"102", "210", "102", "102", "", MPI_SIMILAR},
        {"21", "21", "21", "21", "", MPI_IDENT},    {"", "10", "10", "", "", MPI_UNEQUAL},
        {"10", "", "10", "", "10", MPI_UNEQUAL},    {"", "", "", "", "", MPI_IDENT},
    };
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        MPI_Group first = group_of(rows[row].first), second = group_of(rows[row].second);
        MPI_Group result = MPI_GROUP_NULL;
        int likeness = -1;
        TEST(MPI_Group_union(first, second, &result));
        expect_members_and_free(&result, rows[row].either);
        TEST(MPI_Group_intersection(first, second, &result));
        expect_members_and_free(&result, rows[row].both);
        TEST(MPI_Group_difference(first, second, &result));
        expect_members_and_free(&result, rows[row].only_first);
        TEST(MPI_Group_compare(first, second, &likeness));
        EXPECT(likeness, rows[row].likeness);
        TRY(MPI_Group_free(&first));
        TRY(MPI_Group_free(&second));
    }
}

/* check: groups/subsets
 * ranks: 3 to 8
 * clause: MPI 4.1, section 7.3.2. Included ranks come in the order given, and the ranks left by an exclusion
 *     in their old order. A range may run backwards, and need not reach its last rank.
 */
static void subsets(void) {
    struct {
        int count, ranges[2][3], size, listed[3];
        const char *included, *left;
    } rows[] = {
        {1, {{0, 2, 2}}, 2, {0, 2}, "10", "2"},
        {1, {{2, 0, -1}}, 3, {2, 1, 0}, "021", ""},
        {1, {{1, 2, 2}}, 1, {1}, "2", "10"},
        {2, {{2, 1, -2}, {0, 0, 1}}, 2, {2, 0}, "01", "2"},
        {0, {{0}}, 0, {0}, "", "120"},
    };
    MPI_Group whole = group_of("120"), part = MPI_GROUP_NULL;
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        TEST(MPI_Group_incl(whole, rows[row].size, rows[row].listed, &part));
        expect_members_and_free(&part, rows[row].included);
        TEST(MPI_Group_excl(whole, rows[row].size, rows[row].listed, &part));
        expect_members_and_free(&part, rows[row].left);
        TEST(MPI_Group_range_incl(whole, rows[row].count, rows[row].ranges, &part));
        expect_members_and_free(&part, rows[row].included);
        TEST(MPI_Group_range_excl(whole, rows[row].count, rows[row].ranges, &part));
        expect_members_and_free(&part, rows[row].left);
    }
    TRY(MPI_Group_free(&whole));
}

/* check: groups/of-communicators
 * ranks: 2
 * clause: MPI 4.1, sections 7.4.1 and 7.4.3. A communicator is identical only to itself, congruent with one
 *     of the same ranks in the same order, and similar to one in another order.
 */
static void of_communicators(void) {
    const struct {
        int colour, key, size, own, likeness;
    } rows[] = {
        {0, 0, 2, rank, MPI_CONGRUENT}, {0, -rank, 2, 1 - rank, MPI_SIMILAR}, {rank, 0, 1, 0, MPI_UNEQUAL},
    };
    int likeness = -1;
    TEST(MPI_Comm_compare(world, world, &likeness));
    EXPECT(likeness, MPI_IDENT);
    for (int row = 0; row < 3; row++) {
        MPI_Comm comm;
        int size = -1, own = -1, is_inter = -1;
        TRY(MPI_Comm_split(world, rows[row].colour, rows[row].key, &comm));
        TEST(MPI_Comm_size(comm, &size));
        TEST(MPI_Comm_rank(comm, &own));
        TEST(MPI_Comm_compare(world, comm, &likeness));
        TEST(MPI_Comm_test_inter(comm, &is_inter));
        TEST(MPI_Comm_free(&comm));
        EXPECT(size, rows[row].size);
        EXPECT(own, rows[row].own);
        EXPECT(likeness, rows[row].likeness);
        EXPECT(is_inter, 0);
        EXPECT(comm == MPI_COMM_NULL, 1);
    }
}

/* check: groups/of-intercommunicators
 * ranks: 3 to 8
 * clause: MPI 4.1, sections 7.6.1 and 7.6.2. An intercommunicator tells its local from its remote group, and
 *     a merge puts the side that says "high" last.
 */
static void of_intercommunicators(void) {
    MPI_Comm side, inter = MPI_COMM_NULL, merged = MPI_COMM_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    int is_inter = 0, remote_size = -1, own = -1;
    char rest[] = "1234567";
    rest[ranks - 1] = 0;
    TRY(MPI_Comm_split(world, rank > 0, 0, &side));
    TEST(MPI_Intercomm_create(side, 0, world, rank ? 0 : 1, 5, &inter));
    TEST(MPI_Comm_test_inter(inter, &is_inter));
    EXPECT(!!is_inter, 1);
    TEST(MPI_Comm_remote_size(inter, &remote_size));
    EXPECT(remote_size, rank ? 1 : ranks - 1);
    TEST(MPI_Comm_remote_group(inter, &group));
    expect_members_and_free(&group, rank ? "0" : rest);
    TEST(MPI_Comm_group(inter, &group));
    expect_members_and_free(&group, rank ? rest : "0");
    TEST(MPI_Intercomm_merge(inter, rank == 0, &merged));
    TRY(MPI_Comm_rank(merged, &own));
    EXPECT(own, (rank + ranks - 1) % ranks);
    TRY(MPI_Comm_free(&merged));
    TRY(MPI_Comm_free(&inter));
    TRY(MPI_Comm_free(&side));
}
