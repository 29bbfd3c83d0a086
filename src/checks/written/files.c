/* Opening, sizing and deleting files, their views and their pointers. */

enum { TEMPORARY = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE };

#define EXPECT_CLASS(call, expected)                           \
    do {                                                       \
        int class = -1;                                        \
        TRY(MPI_Error_class(call, &class));                    \
        expect_number("the class of " #call, class, expected); \
    } while (0)

/* The barrier keeps the next change from overtaking another rank's question. */
#define EXPECT_OFFSET(query, file, expected)           \
    do {                                               \
        MPI_Offset answer = -1;                        \
        require_success(#query, query(file, &answer)); \
        expect_number(#query, answer, expected);       \
        TRY(PMPI_Barrier(world));                      \
    } while (0)

/* check: files/parameters
 * ranks: 2
 * clause: MPI 4.1, sections 14.2.2, 14.2.7, 14.2.8 and 14.6.1. A file gives back its mode, its group, its
 *     hints and its atomicity, which is off at first. Closing it nulls the handle.
 */
static void parameters(void) {
    MPI_File file = MPI_FILE_NULL;
    MPI_Group all, group = MPI_GROUP_EMPTY;
    MPI_Info info, used = MPI_INFO_NULL;
    int mode = -1, likeness = -1, is_atomic = 1;
    TEST(MPI_File_open(world, scratch, TEMPORARY, MPI_INFO_NULL, &file));
    TEST(MPI_File_get_amode(file, &mode));
    EXPECT(mode, TEMPORARY);
    TRY(MPI_Comm_group(world, &all));
    TEST(MPI_File_get_group(file, &group));
    TRY(MPI_Group_compare(all, group, &likeness));
    EXPECT(likeness, MPI_IDENT);
    TRY(MPI_Group_free(&group));
    TRY(MPI_Group_free(&all));

    TRY(MPI_Info_create(&info));
    TRY(MPI_Info_set(info, "no_such_hint", "true"));
    TEST(MPI_File_set_info(file, info));
    TRY(MPI_Info_free(&info));
    TEST(MPI_File_get_info(file, &used));
    EXPECT(used != MPI_INFO_NULL, 1);
    if (used != MPI_INFO_NULL) TRY(MPI_Info_free(&used));

    TEST(MPI_File_get_atomicity(file, &is_atomic));
    EXPECT(is_atomic, 0);
    /* Not every file system has the locks for it. */
    int is_accepted = MPI_File_set_atomicity(file, 1) == MPI_SUCCESS;
    TEST(MPI_File_get_atomicity(file, &is_atomic));
    if (is_accepted) EXPECT(!!is_atomic, 1);
    if (is_accepted) TEST(MPI_File_set_atomicity(file, 0));
    TEST(MPI_File_close(&file));
    EXPECT(file == MPI_FILE_NULL, 1);
}

/* check: files/existence
 * ranks: 2
 * clause: MPI 4.1, sections 14.2.1 to 14.2.3. A file exists from its creation until it is deleted,
 *     by a call or on closing. Until then, an exclusive creation fails.
 */
static void existence(void) {
    const int exclusive = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY;
    MPI_File file = MPI_FILE_NULL;
    TEST(MPI_File_open(world, scratch, exclusive, MPI_INFO_NULL, &file));
    TEST(MPI_File_close(&file));
    EXPECT(MPI_File_open(world, scratch, exclusive, MPI_INFO_NULL, &file) != MPI_SUCCESS, 1);
    TRY(PMPI_Barrier(world));
    if (rank == 0) {
        TEST(MPI_File_delete(scratch, MPI_INFO_NULL));
        EXPECT(access(scratch, F_OK), -1);
        EXPECT_CLASS(MPI_File_delete(scratch, MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
    }
    TRY(PMPI_Barrier(world));
    TEST(MPI_File_open(world, scratch, TEMPORARY, MPI_INFO_NULL, &file));
    TEST(MPI_File_close(&file));
    TRY(PMPI_Barrier(world));
    /* Only rank 0 looks, since another host may remember the name for a while. */
    if (rank == 0) EXPECT(access(scratch, F_OK), -1);
}

/* check: files/size
 * ranks: 2
 * symbols: MPI_File_get_size
 * clause: MPI 4.1, sections 14.2.4 to 14.2.6. Setting the size cuts or extends a file, and preallocating
 *     only extends it. Neither changes the data that remain, nor moves the pointer.
 */
static void size(void) {
    MPI_File file;
    char text[8] = "";
    TRY(MPI_File_open(world, scratch, TEMPORARY, MPI_INFO_NULL, &file));
    if (rank == 0) TRY(MPI_File_write(file, "abcdefghij", 10, MPI_CHAR, MPI_STATUS_IGNORE));
    TEST(MPI_File_sync(file));
    TRY(PMPI_Barrier(world));
    TEST(MPI_File_sync(file));
    EXPECT_OFFSET(MPI_File_get_size, file, 10);
    TEST(MPI_File_set_size(file, 4));
    EXPECT_OFFSET(MPI_File_get_size, file, 4);
    TEST(MPI_File_set_size(file, 1000));
    EXPECT_OFFSET(MPI_File_get_size, file, 1000);
    TEST(MPI_File_preallocate(file, 100));
    EXPECT_OFFSET(MPI_File_get_size, file, 1000);
    TEST(MPI_File_preallocate(file, 5000));
    TRY(MPI_File_sync(file));
    TRY(PMPI_Barrier(world));
    TRY(MPI_File_sync(file));
    EXPECT_OFFSET(MPI_File_get_size, file, 5000);
    EXPECT_OFFSET(MPI_File_get_position, file, rank ? 0 : 10);
    TRY(MPI_File_read_at(file, 0, text, 4, MPI_CHAR, MPI_STATUS_IGNORE));
    EXPECT_TEXT(text, "abcd");
    TRY(MPI_File_close(&file));
}

/* check: files/append
 * ranks: 2
 * symbols: MPI_File_get_position
 * clause: MPI 4.1, section 14.2.1. MPI_MODE_APPEND puts the pointer at the end of the file, and does not
 *     keep a write from going elsewhere.
 */
static void append(void) {
    MPI_File file;
    char text[16] = "";
    TRY(MPI_File_open(world, scratch, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
    if (rank == 0) TRY(MPI_File_write(file, "abcde", 5, MPI_CHAR, MPI_STATUS_IGNORE));
    TRY(MPI_File_close(&file));
    TRY(PMPI_Barrier(world));
    TEST(MPI_File_open(world, scratch, TEMPORARY | MPI_MODE_APPEND, MPI_INFO_NULL, &file));
    EXPECT_OFFSET(MPI_File_get_position, file, 5);
    if (rank == 0) {
        TRY(MPI_File_write(file, "fg", 2, MPI_CHAR, MPI_STATUS_IGNORE));
        TRY(MPI_File_write_at(file, 0, "A", 1, MPI_CHAR, MPI_STATUS_IGNORE));
        TRY(MPI_File_read_at(file, 0, text, 7, MPI_CHAR, MPI_STATUS_IGNORE));
        EXPECT_TEXT(text, "Abcdefg");
    }
    TRY(MPI_File_close(&file));
}

/* check: files/view
 * ranks: 2
 * symbols: MPI_File_get_position
 * clause: MPI 4.1, sections 14.3, 14.4.3 and 14.5.1. A file gives back its view. Setting one resets the
 *     pointer, which then counts the elementary types that the view shows.
 */
static void view(void) {
    MPI_File file;
    MPI_Datatype pair, tile, element = MPI_DATATYPE_NULL, found = MPI_DATATYPE_NULL;
    MPI_Offset start = 8 + 8 * rank, offset = -1;
    MPI_Aint lower, extent = -1;
    char representation[MPI_MAX_DATAREP_STRING] = "";
    TRY(MPI_Type_contiguous(2, MPI_INT32_T, &pair));
    TRY(MPI_Type_create_resized(pair, 0, 20, &tile));
    TRY(MPI_Type_commit(&tile));
    TRY(MPI_File_open(world, scratch, TEMPORARY, MPI_INFO_NULL, &file));
    TEST(MPI_File_seek(file, 3, MPI_SEEK_SET));
    TEST(MPI_File_set_view(file, start, MPI_INT32_T, tile, "native", MPI_INFO_NULL));
    EXPECT_OFFSET(MPI_File_get_position, file, 0);
    TEST(MPI_File_get_type_extent(file, tile, &extent));
    EXPECT(extent, 20);
    TRY(MPI_Type_free(&pair));
    TRY(MPI_Type_free(&tile));

    TEST(MPI_File_get_view(file, &offset, &element, &found, representation));
    EXPECT(offset, start);
    EXPECT_TEXT(representation, "native");
    TRY(MPI_Type_get_extent(found, &lower, &extent));
    EXPECT(extent, 20);
    TRY(MPI_Type_free(&found));
    for (int at = 0; at < 6; at++) {
        TEST(MPI_File_get_byte_offset(file, at, &offset));
        EXPECT(offset, start + at / 2 * 20 + at % 2 * 4);
    }
    TEST(MPI_File_seek(file, 5 + rank, MPI_SEEK_SET));
    TEST(MPI_File_seek(file, -2, MPI_SEEK_CUR));
    EXPECT_OFFSET(MPI_File_get_position, file, 3 + rank);
    TRY(MPI_File_close(&file));
}

/* check: files/seek-from-end
 * ranks: 2
 * symbols: MPI_File_get_position
 * clause: MPI 4.1, sections 14.1.1 and 14.4.3. Under a view, the end of a file is the first elementary type
 *     that the view shows after the last byte.
 */
static void seek_from_end(void) {
    MPI_File file;
    MPI_Datatype every_other;
    TRY(MPI_Type_create_resized(MPI_INT32_T, 0, 8, &every_other));
    TRY(MPI_Type_commit(&every_other));
    TRY(MPI_File_open(world, scratch, TEMPORARY, MPI_INFO_NULL, &file));
    TRY(MPI_File_set_size(file, 96));
    for (int stride = 1; stride <= 2; stride++) {
        MPI_Datatype shown = stride == 1 ? MPI_INT32_T : every_other;
        TRY(MPI_File_set_view(file, 16, MPI_INT32_T, shown, "native", MPI_INFO_NULL));
        TEST(MPI_File_seek(file, -1, MPI_SEEK_END));
        EXPECT_OFFSET(MPI_File_get_position, file, 20 / stride - 1);
    }
    TRY(MPI_File_close(&file));
    TRY(MPI_Type_free(&every_other));
}

/* check: files/shared-pointer
 * ranks: 2
 * symbols: MPI_File_get_position_shared
 * clause: MPI 4.1, section 14.4.4. The shared pointer counts elementary types, and moves apart from the
 *     individual ones.
 */
static void shared_pointer(void) {
    MPI_File file;
    MPI_Offset position;
    TRY(MPI_File_open(world, scratch, TEMPORARY, MPI_INFO_NULL, &file));
    TRY(MPI_File_set_size(file, 80));
    TRY(MPI_File_set_view(file, 0, MPI_INT32_T, MPI_INT32_T, "native", MPI_INFO_NULL));
    int has_pointer = MPI_File_get_position_shared(file, &position) == MPI_SUCCESS;
    TRY(MPI_Allreduce(MPI_IN_PLACE, &has_pointer, 1, MPI_INT, MPI_MIN, world));
    if (has_pointer) {
        TEST(MPI_File_seek_shared(file, 7, MPI_SEEK_SET));
        EXPECT_OFFSET(MPI_File_get_position_shared, file, 7);
        TEST(MPI_File_seek_shared(file, -2, MPI_SEEK_CUR));
        EXPECT_OFFSET(MPI_File_get_position_shared, file, 5);
        TEST(MPI_File_seek_shared(file, -1, MPI_SEEK_END));
        EXPECT_OFFSET(MPI_File_get_position_shared, file, 19);
        EXPECT_OFFSET(MPI_File_get_position, file, 0);
    } else {
        absent("there are no shared pointers on this file system");
    }
    TRY(MPI_File_close(&file));
}

/* check: files/representation
 * ranks: 2
 * symbols: MPI_Register_datarep
 * clause: MPI 4.1, section 14.5.3. A data representation can be registered once under each name.
 */
static int native_extent(MPI_Datatype type, MPI_Aint *extent, void *state) {
    MPI_Aint lower;
    return (void)state, MPI_Type_get_extent(type, &lower, extent);
}

static int register_as(const char *name) {
    return MPI_Register_datarep(name, MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, native_extent, NULL);
}

static void representation(void) {
    if (register_as("mpimark") != MPI_SUCCESS) absent("the library refuses new data representations");
    else EXPECT_CLASS(register_as("mpimark"), MPI_ERR_DUP_DATAREP);
}
