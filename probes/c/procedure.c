    /* The address needs a declaration and an export; the call trips a declaration that forbids its use. */
    probe_sink = (size_t)@NAME@;
    if (probe_never) ((probe_procedure)@NAME@)();
