static void start_mpi(void) {
    MPI_Init(NULL, NULL);
    world = MPI_COMM_WORLD;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

static void end_mpi(void) { TRY(MPI_Finalize()); }
