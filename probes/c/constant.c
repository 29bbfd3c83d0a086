    probe_sink = (size_t)(@NAME@);
