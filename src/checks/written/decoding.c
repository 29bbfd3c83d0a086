/* What datatypes and operations tell about how they were made. */

static inline void append(char *text, long number) { sprintf(text + strlen(text), " %ld", number); }

/* `expected` is "integers | addresses | sizes of the predefined datatypes". */
static inline void expect_contents(MPI_Datatype type, int expected_combiner, const char *expected) {
    int integers[16] = {0}, counts[3] = {0}, combiner = -1, size;
    MPI_Aint addresses[16] = {0};
    MPI_Datatype parts[16] = {MPI_DATATYPE_NULL};
    char contents[1024] = "";
    TRY(MPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &combiner));
    EXPECT(combiner, expected_combiner);
    if (combiner != expected_combiner || counts[0] > 16 || counts[1] > 16 || counts[2] > 16) {
        mismatch("the envelope does not fit the contents \"%s\"", expected);
        return;
    }
    TRY(MPI_Type_get_contents(type, counts[0], counts[1], counts[2], integers, addresses, parts));
    for (int at = 0; at < counts[0]; at++) append(contents, integers[at]);
    strcat(contents, " |");
    for (int at = 0; at < counts[1]; at++) append(contents, addresses[at]);
    strcat(contents, " |");
    for (int at = 0; at < counts[2]; at++) TRY(MPI_Type_size(parts[at], &size)), append(contents, size);
    EXPECT_TEXT(contents + 1, expected);
}

static inline void decode_and_free(MPI_Datatype *type, int combiner, const char *contents) {
    expect_contents(*type, combiner, contents);
    TRY(MPI_Type_free(type));
}

/* check: decoding/constructors
 * ranks: 2
 * symbols: MPI_Type_get_envelope MPI_Type_get_contents
 * clause: MPI 4.1, section 5.1.13. A datatype gives back its constructor and that call's arguments, also
 *     where a simpler call would have made the same layout.
 */
static void constructors(void) {
    const int lengths[] = {2, 1}, places[] = {7, 3};
    const MPI_Aint bytes[] = {32, 8};
    MPI_Datatype type, element = MPI_INT32_T;
    char contents[64];
    TRY(MPI_Type_dup(element, &type));
    decode_and_free(&type, MPI_COMBINER_DUP, "| | 4");
    TRY(MPI_Type_contiguous(5, element, &type));
    decode_and_free(&type, MPI_COMBINER_CONTIGUOUS, "5 | | 4");
    TRY(MPI_Type_vector(3, 2, -5, element, &type));
    decode_and_free(&type, MPI_COMBINER_VECTOR, "3 2 -5 | | 4");
    TRY(MPI_Type_vector(3, 2, 2, element, &type));
    decode_and_free(&type, MPI_COMBINER_VECTOR, "3 2 2 | | 4");
    TRY(MPI_Type_create_hvector(3, 2, 40, element, &type));
    decode_and_free(&type, MPI_COMBINER_HVECTOR, "3 2 | 40 | 4");
    TRY(MPI_Type_indexed(2, lengths, places, element, &type));
    decode_and_free(&type, MPI_COMBINER_INDEXED, "2 2 1 7 3 | | 4");
    TRY(MPI_Type_create_hindexed(2, lengths, bytes, element, &type));
    decode_and_free(&type, MPI_COMBINER_HINDEXED, "2 2 1 | 32 8 | 4");
    TRY(MPI_Type_create_indexed_block(2, 3, places, element, &type));
    decode_and_free(&type, MPI_COMBINER_INDEXED_BLOCK, "2 3 7 3 | | 4");
    TRY(MPI_Type_create_hindexed_block(2, 3, bytes, element, &type));
    decode_and_free(&type, MPI_COMBINER_HINDEXED_BLOCK, "2 3 | 32 8 | 4");
    TRY(MPI_Type_create_struct(2, lengths, bytes, (MPI_Datatype[]){MPI_INT64_T, MPI_CHAR}, &type));
    decode_and_free(&type, MPI_COMBINER_STRUCT, "2 2 1 | 32 8 | 8 1");
    TRY(MPI_Type_create_resized(element, -4, 24, &type));
    decode_and_free(&type, MPI_COMBINER_RESIZED, "| -4 24 | 4");

    TRY(MPI_Type_create_subarray(2, (int[]){9, 8}, lengths, places, MPI_ORDER_FORTRAN, element, &type));
    sprintf(contents, "2 9 8 2 1 7 3 %d | | 4", MPI_ORDER_FORTRAN);
    decode_and_free(&type, MPI_COMBINER_SUBARRAY, contents);
    TRY(MPI_Type_create_darray(4, 3, 1, (int[]){20}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){2}, (int[]){4},
                               MPI_ORDER_C, element, &type));
    sprintf(contents, "4 3 1 20 %d 2 4 %d | | 4", MPI_DISTRIBUTE_CYCLIC, MPI_ORDER_C);
    decode_and_free(&type, MPI_COMBINER_DARRAY, contents);
}

/* check: decoding/nested
 * ranks: 2
 * clause: MPI 4.1, section 5.1.13. A derived part comes back as a datatype that the caller frees, also after
 *     the original was freed. A predefined part comes back as itself.
 */
static void nested(void) {
    MPI_Datatype inner, outer;
    TRY(MPI_Type_vector(3, 1, 2, MPI_INT16_T, &inner));
    TRY(MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 64}, (MPI_Datatype[]){inner, MPI_FLOAT},
                               &outer));
    TRY(MPI_Type_free(&inner));
    for (int round = 0; round < 2; round++) {
        MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_DATATYPE_NULL};
        MPI_Aint addresses[2];
        int integers[3], combiner = -1;
        TEST(MPI_Type_get_contents(outer, 3, 2, 2, integers, addresses, parts));
        EXPECT(parts[1] == MPI_FLOAT, 1);
        decode_and_free(&parts[0], MPI_COMBINER_VECTOR, "3 1 2 | | 2");
        TEST(MPI_Type_get_envelope(MPI_FLOAT, &integers[0], &integers[1], &integers[2], &combiner));
        EXPECT(combiner, MPI_COMBINER_NAMED);
    }
    TRY(MPI_Type_free(&outer));
}

/* check: decoding/large-count
 * ranks: 2
 * clause: MPI 4.1, section 5.1.13. A datatype from a _c constructor gives its arguments as large counts.
 */
static void large_count(void) {
    MPI_Count stride = (MPI_Count)1 << 33, counts[4] = {-1, -1, -1, -1}, arguments[3] = {0};
    MPI_Datatype type, part = MPI_DATATYPE_NULL;
    int combiner = -1;
    TRY(MPI_Type_vector_c(3, 2, stride, MPI_CHAR, &type));
    TEST(MPI_Type_get_envelope_c(type, &counts[0], &counts[1], &counts[2], &counts[3], &combiner));
    EXPECT(combiner, MPI_COMBINER_VECTOR);
    for (int at = 0; at < 4; at++) EXPECT(counts[at], ((int[]){0, 0, 3, 1})[at]);
    TEST(MPI_Type_get_contents_c(type, 0, 0, 3, 1, (int[1]){0}, (MPI_Aint[1]){0}, arguments, &part));
    for (int at = 0; at < 3; at++) EXPECT(arguments[at], ((MPI_Count[]){3, 2, stride})[at]);
    EXPECT(part == MPI_CHAR, 1);
    TRY(MPI_Type_free(&type));
}

/* check: decoding/fortran-kinds
 * ranks: 2
 * clause: MPI 4.1, sections 5.1.13 and 19.1.9. The datatype of a Fortran kind gives back the precision and
 *     the range that were asked for.
 */
static void fortran_kinds(void) {
    MPI_Datatype integer = MPI_DATATYPE_NULL, real = MPI_DATATYPE_NULL, pair = MPI_DATATYPE_NULL;
    int size = 0;
    if (MPI_REAL == MPI_DATATYPE_NULL || MPI_Type_size(MPI_REAL, &size) || size <= 0) {
        absent("the library was built without Fortran");
        return;
    }
    TEST(MPI_Type_create_f90_integer(9, &integer));
    expect_contents(integer, MPI_COMBINER_F90_INTEGER, "9 | |");
    TEST(MPI_Type_create_f90_real(12, 100, &real));
    expect_contents(real, MPI_COMBINER_F90_REAL, "12 100 | |");
    TEST(MPI_Type_create_f90_complex(6, 30, &pair));
    expect_contents(pair, MPI_COMBINER_F90_COMPLEX, "6 30 | |");
}

/* check: decoding/matching-size
 * ranks: 2
 * clause: MPI 4.1, section 19.1.9. For a class of numbers and a size that Fortran has, the call gives a
 *     datatype of that size.
 */
static void matching_size(void) {
    const int classes[] = {MPI_TYPECLASS_INTEGER, MPI_TYPECLASS_REAL, MPI_TYPECLASS_COMPLEX};
    int size = 0;
    if (MPI_REAL == MPI_DATATYPE_NULL || MPI_Type_size(MPI_REAL, &size) || size <= 0) {
        absent("the library was built without Fortran");
        return;
    }
    for (int at = 0; at < 3; at++) {
        MPI_Datatype type = MPI_BYTE;
        TEST(MPI_Type_match_size(classes[at], 4 << at, &type));
        TRY(MPI_Type_size(type, &size));
        EXPECT(size, 4 << at);
    }
}

/* check: decoding/mpi-1-names
 * ranks: 2
 * clause: MPI 2.2, section 15.1. These calls, which MPI 3.0 removed, do what their successors do.
 */
static void expect_bounds_and_free(MPI_Datatype *type, MPI_Aint expected_lower, MPI_Aint expected_upper) {
    MPI_Aint lower = -1, upper = -1, extent = -1;
    TEST(MPI_Type_lb(*type, &lower));
    TEST(MPI_Type_ub(*type, &upper));
    TEST(MPI_Type_extent(*type, &extent));
    EXPECT(lower, expected_lower);
    EXPECT(upper, expected_upper);
    EXPECT(extent, expected_upper - expected_lower);
    TRY(MPI_Type_free(type));
}

static void under_old_names(void) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Aint bytes[] = {32, 8}, old = 0, new;
    int lengths[] = {2, 1};
    TEST(MPI_Type_hvector(3, 2, 40, MPI_INT32_T, &type));
    expect_bounds_and_free(&type, 0, 88);
    TEST(MPI_Type_hindexed(2, lengths, bytes, MPI_INT32_T, &type));
    expect_bounds_and_free(&type, 8, 40);
    TEST(MPI_Type_struct(2, lengths, bytes, (MPI_Datatype[]){MPI_INT16_T, MPI_CHAR}, &type));
    expect_bounds_and_free(&type, 8, 36);
    TEST(MPI_Address(lengths, &old));
    TRY(MPI_Get_address(lengths, &new));
    EXPECT(old, new);
}

/* check: decoding/operations
 * ranks: 2
 * clause: MPI 4.1, sections 6.9.5 and 6.9.7. An operation tells whether it was declared commutative, as the
 *     predefined reductions are. Freeing it nulls the handle.
 */
static void keep_second(void *first, void *second, int *count, MPI_Datatype *type) {
    (void)first, (void)second, (void)count, (void)type;
}

static void operations(void) {
    int commutes = 0;
    TEST(MPI_Op_commutative(MPI_SUM, &commutes));
    EXPECT(!!commutes, 1);
    for (int declared = 0; declared < 2; declared++) {
        MPI_Op op;
        TRY(MPI_Op_create(keep_second, declared, &op));
        TEST(MPI_Op_commutative(op, &commutes));
        EXPECT(!!commutes, declared);
        TEST(MPI_Op_free(&op));
        EXPECT(op == MPI_OP_NULL, 1);
    }
}
