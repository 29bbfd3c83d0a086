    if (probe_never) @NAME@(@ARGUMENTS@);
