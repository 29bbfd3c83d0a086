/* What Cartesian grids and graphs tell about themselves. */

#define EXPECT_LIST(actual, count, ...) \
    for (int at = 0; at < (count); at++) EXPECT((actual)[at], ((int[]){__VA_ARGS__})[at])

static inline int topology_of(MPI_Comm comm) {
    int kind = -7;
    TRY(MPI_Topo_test(comm, &kind));
    return kind;
}

/* check: topologies/dimensions
 * ranks: 2
 * clause: MPI 4.1, section 8.5.2. The free dimensions are as close to each other as possible and do not
 *     increase; those given are left alone.
 */
static void dimensions(void) {
    struct {
        int nodes, count, sizes[3];
        const char *expected;
    } rows[] = {
        {6, 2, {0}, "3 2 0"},        {7, 2, {0}, "7 1 0"},          {6, 3, {0, 3, 0}, "2 3 1"},
        {1, 3, {0}, "1 1 1"},        {24, 3, {2, 3, 4}, "2 3 4"},   {64, 3, {0, 0, 1}, "8 8 1"},
        {25, 2, {0}, "5 5 0"},       {65537, 3, {0}, "65537 1 1"},  {1 << 30, 3, {0}, "1024 1024 1024"},
    };
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        int *sizes = rows[row].sizes;
        char grid[40];
        TEST(MPI_Dims_create(rows[row].nodes, rows[row].count, sizes));
        snprintf(grid, sizeof grid, "%d %d %d", sizes[0], sizes[1], sizes[2]);
        EXPECT_TEXT(grid, rows[row].expected);
    }
}

/* check: question/grid-of-72
 * ranks: 2
 * kind: observation
 * clause: MPI 4.1, section 8.5.2. Dimensions are to be close to each other, by an algorithm of the library's
 *     choice. The closest for 72 are 9 by 8.
 */
static void grid_of_72(void) {
    static char remark[64];
    int sizes[2] = {0};
    TEST(MPI_Dims_create(72, 2, sizes));
    snprintf(remark, sizeof remark, "72 ranks make a grid of %d by %d", sizes[0], sizes[1]);
    observe(remark);
}

/* check: topologies/cartesian
 * ranks: 4 to 8
 * clause: MPI 4.1, sections 8.5.1, 8.5.5 and 8.5.6. Ranks fill a grid row by row, and a duplicate keeps it.
 *     Coordinates wrap in a periodic dimension; beyond the edge of another lies MPI_PROC_NULL.
 */
static void cartesian(void) {
    MPI_Comm original = MPI_COMM_NULL, grid;
    int rows = ranks / 2, row = rank / 2, column = rank % 2;
    int count = -1, sizes[2] = {0}, periods[2] = {0, 1}, place[2] = {-1, -1}, from = -7, to = -7;
    TEST(MPI_Cart_create(world, 2, (int[]){rows, 2}, (int[]){1, 0}, 0, &original));
    EXPECT(original == MPI_COMM_NULL, row == rows);
    if (original == MPI_COMM_NULL) return;
    TRY(MPI_Comm_dup(original, &grid));
    TRY(MPI_Comm_free(&original));

    TEST(MPI_Cartdim_get(grid, &count));
    EXPECT(count, 2);
    TEST(MPI_Cart_get(grid, 2, sizes, periods, place));
    EXPECT_LIST(sizes, 2, rows, 2);
    EXPECT(periods[0] && !periods[1], 1);
    EXPECT_LIST(place, 2, row, column);
    for (int other = 0; other < 2 * rows; other++) {
        TEST(MPI_Cart_coords(grid, other, 2, place));
        EXPECT_LIST(place, 2, other / 2, other % 2);
        TEST(MPI_Cart_rank(grid, (int[]){other / 2 + (other - 2) * rows, other % 2}, &to));
        EXPECT(to, other);
    }
    for (int step = -5; step <= 5; step++) {
        TEST(MPI_Cart_shift(grid, 0, step, &from, &to));
        EXPECT(from, (row - step + 5 * rows) % rows * 2 + column);
        EXPECT(to, (row + step + 5 * rows) % rows * 2 + column);
    }
    TEST(MPI_Cart_shift(grid, 1, 1, &from, &to));
    EXPECT(from, column ? rank - 1 : MPI_PROC_NULL);
    EXPECT(to, column ? MPI_PROC_NULL : rank + 1);
    TRY(MPI_Comm_free(&grid));
}

/* check: topologies/subgrid
 * ranks: 2
 * symbols: MPI_Topo_test
 * clause: MPI 4.1, sections 8.5.5 and 8.5.7. A subgrid has the sizes and periods of the dimensions kept.
 */
static void subgrid(void) {
    MPI_Comm grid, part = MPI_COMM_NULL;
    int sizes[2] = {0}, periods[2] = {1, 0}, place[2] = {-1, -1};
    EXPECT(topology_of(world), MPI_UNDEFINED);
    TRY(MPI_Cart_create(world, 3, (int[]){1, 1, 2}, (int[]){0, 1, 1}, 0, &grid));
    TEST(MPI_Cart_sub(grid, (int[]){1, 0, 1}, &part));
    EXPECT(topology_of(part), MPI_CART);
    TEST(MPI_Cart_get(part, 2, sizes, periods, place));
    EXPECT_LIST(sizes, 2, 1, 2);
    EXPECT(!periods[0] && periods[1], 1);
    EXPECT_LIST(place, 2, 0, rank);
    TRY(MPI_Comm_free(&part));
    TRY(MPI_Comm_free(&grid));
}

/* check: topologies/no-dimensions
 * ranks: 2
 * clause: MPI 4.1, sections 8.5.1, 8.5.5 and 8.5.7. A grid may have no dimensions, also as a subgrid that
 *     keeps none. It then holds one process.
 */
static void expect_point_and_free(MPI_Comm point) {
    int count = -1, size = -1;
    EXPECT(topology_of(point), MPI_CART);
    TEST(MPI_Cartdim_get(point, &count));
    TRY(MPI_Comm_size(point, &size));
    EXPECT(count, 0);
    EXPECT(size, 1);
    TRY(MPI_Comm_free(&point));
}

static void no_dimensions(void) {
    MPI_Comm line, point = MPI_COMM_NULL;
    TEST(MPI_Cart_create(world, 0, &ranks, (int[]){0}, 0, &point));
    EXPECT(point != MPI_COMM_NULL, rank == 0);
    if (point != MPI_COMM_NULL) expect_point_and_free(point);
    TRY(MPI_Cart_create(world, 1, &ranks, (int[]){0}, 0, &line));
    TEST(MPI_Cart_sub(line, (int[]){0}, &point));
    /* Libraries differ on whether the other ranks get a point of their own. */
    if (rank == 0 || point != MPI_COMM_NULL) expect_point_and_free(point);
    TRY(MPI_Comm_free(&line));
}

/* check: topologies/graph
 * ranks: 3 to 8
 * clause: MPI 4.1, sections 8.5.3 and 8.5.5. A graph gives back its edges in their order, with loops and
 *     repeated edges. Ranks beyond it get no communicator.
 */
static void graph(void) {
    const int ends[] = {3, 5, 7}, edges[] = {2, 1, 1, 0, 0, 2, 0};
    MPI_Comm comm = MPI_COMM_NULL;
    int nodes = -1, count = -1, ends_found[3] = {0}, found[7] = {0};
    TEST(MPI_Graph_create(world, 3, ends, edges, 0, &comm));
    EXPECT(comm == MPI_COMM_NULL, rank >= 3);
    if (comm == MPI_COMM_NULL) return;
    EXPECT(topology_of(comm), MPI_GRAPH);
    TEST(MPI_Graphdims_get(comm, &nodes, &count));
    EXPECT(nodes, 3);
    EXPECT(count, 7);
    TEST(MPI_Graph_get(comm, 3, 7, ends_found, found));
    for (int at = 0; at < 3; at++) EXPECT(ends_found[at], ends[at]);
    for (int at = 0; at < 7; at++) EXPECT(found[at], edges[at]);
    for (int node = 0, first = 0; node < 3; first = ends[node++]) {
        TEST(MPI_Graph_neighbors_count(comm, node, &count));
        EXPECT(count, ends[node] - first);
        TEST(MPI_Graph_neighbors(comm, node, 3, found));
        for (int at = first; at < ends[node]; at++) EXPECT(found[at - first], edges[at]);
    }
    TRY(MPI_Comm_free(&comm));
}

/* check: topologies/maps
 * ranks: 3 to 8
 * clause: MPI 4.1, section 8.5.8. A map gives each place in the topology to one process.
 */
static void expect_two_places(int place) {
    int places[8], takers[2] = {0};
    TRY(MPI_Allgather(&place, 1, MPI_INT, places, 1, MPI_INT, world));
    /* The others should get MPI_UNDEFINED, but the standard also allows a map that changes no rank. */
    for (int at = 0; at < ranks; at++)
        if (places[at] == 0 || places[at] == 1) takers[places[at]]++;
    EXPECT_LIST(takers, 2, 1, 1);
}

static void maps(void) {
    int in_grid = -7, in_graph = -7;
    TEST(MPI_Cart_map(world, 2, (int[]){1, 2}, (int[]){0, 1}, &in_grid));
    expect_two_places(in_grid);
    TEST(MPI_Graph_map(world, 2, (int[]){1, 2}, (int[]){1, 0}, &in_graph));
    expect_two_places(in_graph);
}

/* check: topologies/weighted-graph
 * ranks: 3 to 8
 * clause: MPI 4.1, sections 8.5.4 and 8.5.5. A graph made from adjacent edges gives back its neighbours in
 *     the order given, each with its weight.
 */
static void weighted_graph(void) {
    int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks, in = -1, out = -1, is_weighted = 0;
    int sources[2] = {-1, -1}, targets[2] = {-1, -1}, in_weights[2] = {0}, out_weights[2] = {0};
    MPI_Comm comm = MPI_COMM_NULL;
    TEST(MPI_Dist_graph_create_adjacent(world, 2, (int[]){right, left}, (int[]){20 + right, 10 + left}, 2,
                                        (int[]){right, left}, (int[]){10 + rank, 20 + rank}, MPI_INFO_NULL, 0,
                                        &comm));
    EXPECT(topology_of(comm), MPI_DIST_GRAPH);
    TEST(MPI_Dist_graph_neighbors_count(comm, &in, &out, &is_weighted));
    EXPECT(in, 2);
    EXPECT(out, 2);
    EXPECT(!!is_weighted, 1);
    TEST(MPI_Dist_graph_neighbors(comm, 2, sources, in_weights, 2, targets, out_weights));
    EXPECT_LIST(sources, 2, right, left);
    EXPECT_LIST(in_weights, 2, 20 + right, 10 + left);
    EXPECT_LIST(targets, 2, right, left);
    EXPECT_LIST(out_weights, 2, 10 + rank, 20 + rank);
    TRY(MPI_Comm_free(&comm));
}
