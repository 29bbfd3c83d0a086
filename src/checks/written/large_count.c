/* Datatypes and statuses with more elements than an int can count, without the memory for them. */

/* check: large-count/datatype
 * ranks: 2
 * clause: MPI 4.1, sections 5.1.2, 5.1.5 and 5.1.7. The _c forms take and give counts beyond an int's range.
 */
static void datatype_past_int(void) {
    MPI_Count elements = ((MPI_Count)1 << 32) + 3, size = -1, lower = -1, extent = -1;
    MPI_Datatype huge = MPI_DATATYPE_NULL;
    TEST(MPI_Type_contiguous_c(elements, MPI_INT32_T, &huge));
    TEST(MPI_Type_size_c(huge, &size));
    TEST(MPI_Type_get_extent_c(huge, &lower, &extent));
    TRY(MPI_Type_free(&huge));
    EXPECT(size, 4 * elements);
    EXPECT(lower, 0);
    EXPECT(extent, 4 * elements);
}

/* check: large-count/status
 * ranks: 2
 * clause: MPI 4.1, section 13.3. A status gives back the number of elements that was set in it.
 */
static void status_past_int(void) {
    MPI_Count set = ((MPI_Count)1 << 31) + 5, count = -1, elements = -1;
    MPI_Status status = {0};
    TEST(MPI_Status_set_elements_c(&status, MPI_INT32_T, set));
    TEST(MPI_Get_count_c(&status, MPI_INT32_T, &count));
    TEST(MPI_Get_elements_c(&status, MPI_INT32_T, &elements));
    EXPECT(count, set);
    EXPECT(elements, set);
}

/* check: decoding/size-past-int
 * ranks: 2
 * clause: MPI 3.1, sections 4.1.5, 4.1.7 and 4.1.8. The _x forms give sizes and bounds beyond an int's
 *     range, where MPI_Type_size gives MPI_UNDEFINED.
 */
static void size_past_int(void) {
    MPI_Count bytes = (MPI_Count)1 << 33, size = -1, lower = -1, extent = -1;
    MPI_Datatype row, square, padded;
    int narrow_size = -1;
    TRY(MPI_Type_contiguous(1 << 16, MPI_INT16_T, &row));
    TRY(MPI_Type_contiguous(1 << 16, row, &square));
    TRY(MPI_Type_create_resized(square, -8, bytes + 24, &padded));
    TEST(MPI_Type_size(padded, &narrow_size));
    EXPECT(narrow_size, MPI_UNDEFINED);
    TEST(MPI_Type_size_x(padded, &size));
    EXPECT(size, bytes);
    TEST(MPI_Type_get_extent_x(padded, &lower, &extent));
    EXPECT(lower, -8);
    EXPECT(extent, bytes + 24);
    TEST(MPI_Type_get_true_extent_x(padded, &lower, &extent));
    EXPECT(lower, 0);
    EXPECT(extent, bytes);
    TRY(MPI_Type_free(&row));
    TRY(MPI_Type_free(&square));
    TRY(MPI_Type_free(&padded));
}

/* check: requests/elements-past-int
 * ranks: 2
 * clause: MPI 3.1, sections 4.1.11 and 12.3. The _x forms keep a number of elements beyond an int's range,
 *     where MPI_Get_count gives MPI_UNDEFINED.
 */
static void elements_past_int(void) {
    MPI_Count set = ((MPI_Count)1 << 32) + 5, elements = -1;
    MPI_Status status = {0};
    int count = -1;
    TEST(MPI_Status_set_elements_x(&status, MPI_INT16_T, set));
    TEST(MPI_Get_elements_x(&status, MPI_INT16_T, &elements));
    TEST(MPI_Get_count(&status, MPI_INT16_T, &count));
    EXPECT(elements, set);
    EXPECT(count, MPI_UNDEFINED);
}
