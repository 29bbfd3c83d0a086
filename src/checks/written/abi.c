/* What the library tells about the standard ABI, and is told about Fortran. */

/* The value of a key as a number, or -1. */
static inline int number_in(MPI_Info info, const char *key) {
    char value[32] = "";
    int found = 0;
    TRY(MPI_Info_get(info, key, sizeof value - 1, value, &found));
    return found ? atoi(value) : -1;
}

/* check: abi/version-and-sizes
 * ranks: 2
 * clause: MPI 5.0, chapter 20. The version of the ABI is -1.-1 in a library without it. One that has it
 *     gives the sizes of its integer types.
 */
static void version_and_sizes(void) {
    MPI_Info info = MPI_INFO_ENV;
    int major = -7, minor = -7;
    TEST(MPI_Abi_get_version(&major, &minor));
    EXPECT((major == -1 && minor == -1) || (major >= 1 && minor >= 0), 1);
    TEST(MPI_Abi_get_info(&info));
    EXPECT(info != MPI_INFO_ENV, 1);
    if (major >= 1) {
        EXPECT(number_in(info, "mpi_aint_size"), sizeof(MPI_Aint));
        EXPECT(number_in(info, "mpi_count_size"), sizeof(MPI_Count));
        EXPECT(number_in(info, "mpi_offset_size"), sizeof(MPI_Offset));
    }
    if (info != MPI_INFO_NULL && info != MPI_INFO_ENV) TRY(MPI_Info_free(&info));
}

/* check: abi/fortran
 * ranks: 2
 * start: own
 * symbols: MPI_Abi_set_fortran_info MPI_Abi_set_fortran_booleans
 * clause: MPI 5.0, chapter 20. The library tells what it knows of Fortran's types and truth values. It can
 *     be told them once at most.
 */
static void fortran(void) {
    MPI_Info info = MPI_INFO_ENV;
    int32_t truth = 7, falsehood = 7;
    int is_set = -7, size = -1;
    TEST(MPI_Abi_get_fortran_booleans(sizeof truth, &truth, &falsehood, &is_set));
    EXPECT(is_set != -7, 1);
    if (is_set) EXPECT(truth != falsehood, 1);
    else truth = 1, falsehood = 0;
    /* The first call may be the one that counts. */
    MPI_Abi_set_fortran_booleans(sizeof truth, &truth, &falsehood);
    EXPECT(MPI_Abi_set_fortran_booleans(sizeof truth, &truth, &falsehood) != MPI_SUCCESS, 1);

    TEST(MPI_Abi_get_fortran_info(&info));
    EXPECT(info != MPI_INFO_ENV, 1);
    if (info == MPI_INFO_NULL || info == MPI_INFO_ENV) return;
    TRY(MPI_Type_size(MPI_INTEGER, &size));
    EXPECT(number_in(info, "mpi_integer_size"), size);
    MPI_Abi_set_fortran_info(info);
    EXPECT(MPI_Abi_set_fortran_info(info) != MPI_SUCCESS, 1);
    TRY(MPI_Info_free(&info));
}
