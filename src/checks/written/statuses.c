/* Statuses as Fortran has them. */

static inline MPI_Status sample_status(void) {
    MPI_Status status = {.MPI_SOURCE = 3, .MPI_TAG = 5, .MPI_ERROR = MPI_ERR_TRUNCATE};
    TRY(MPI_Status_set_elements(&status, MPI_INT, 1000));
    TRY(MPI_Status_set_cancelled(&status, 0));
    return status;
}

static inline void expect_sample(MPI_Status *status) {
    int count = -1;
    TRY(MPI_Get_count(status, MPI_INT, &count));
    EXPECT(status->MPI_SOURCE, 3);
    EXPECT(status->MPI_TAG, 5);
    EXPECT(status->MPI_ERROR, MPI_ERR_TRUNCATE);
    EXPECT(count, 1000);
}

/* check: handles/status
 * ranks: 2
 * clause: MPI 4.1, section 19.3.5. A status keeps its fields and its count through Fortran's array.
 */
static void through_array(void) {
    MPI_Status sample = sample_status(), back = {0};
    MPI_Fint array[64] = {0};
    TEST(MPI_Status_c2f(&sample, array));
    TEST(MPI_Status_f2c(array, &back));
    expect_sample(&back);
}

/* check: handles/status-indices
 * ranks: 2
 * symbols: MPI_F_STATUS_SIZE MPI_F_SOURCE MPI_F_TAG MPI_F_ERROR
 * clause: MPI 4.1, section 19.3.5. The constants give the size of Fortran's array, and the places of the
 *     public fields in it, counted from 0.
 */
static void indices(void) {
    MPI_Status sample = sample_status();
    MPI_Fint array[MPI_F_STATUS_SIZE + 8] = {[MPI_F_STATUS_SIZE] = -7};
    TRY(MPI_Status_c2f(&sample, array));
    EXPECT(array[MPI_F_SOURCE], 3);
    EXPECT(array[MPI_F_TAG], 5);
    EXPECT(array[MPI_F_ERROR], MPI_ERR_TRUNCATE);
    EXPECT(array[MPI_F_STATUS_SIZE], -7);
}

/* check: handles/status-f08
 * ranks: 2
 * clause: MPI 4.1, section 19.3.5. A status keeps its fields and its count through all three of its forms.
 */
static void through_all_forms(void) {
    MPI_Status sample = sample_status(), back = {0};
    MPI_F08_status first = {0}, second = {0};
    MPI_Fint array[64] = {0};
    TEST(MPI_Status_c2f08(&sample, &first));
    TEST(MPI_Status_f082f(&first, array));
    TEST(MPI_Status_f2f08(array, &second));
    TEST(MPI_Status_f082c(&second, &back));
    expect_sample(&back);
}
