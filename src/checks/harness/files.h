/* The whole of the scratch file, without MPI. */
_Noreturn void machine_failure(const char *subject);
void save_file(const char *contents, int64_t bytes);
void load_file(char *contents, int64_t bytes);
