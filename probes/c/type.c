typedef @NAME@ *probe_pointer_to_@NAME@;
