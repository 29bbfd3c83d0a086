MPI_Session session;

static void end_mpi(void) {
    TRY(MPI_Comm_free(&world));
    TRY(MPI_Session_finalize(&session));
}

static void start_mpi(void) {
    for (int number = 1; number <= SESSIONS; number++) {
        MPI_Group group;
        if (number > 1) end_mpi();
        TRY(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session));
        TRY(MPI_Group_from_session_pset(session, "mpi://WORLD", &group));
        TRY(MPI_Comm_create_from_group(group, "check", MPI_INFO_NULL, MPI_ERRORS_RETURN, &world));
        TRY(MPI_Group_free(&group));
    }
}
