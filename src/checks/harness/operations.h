/* Operations of the user's own on 32-bit integers, which lie as `set_operand_layout` says. */
void set_operand_layout(const int64_t *layout);
MPI_User_function add, compose;
