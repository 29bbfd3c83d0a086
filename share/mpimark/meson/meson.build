# Copy this folder into your project, and enter it with subdir() after dependency('mpi').
# It gives `mpi_features`, a dependency whose mpi_features.h describes the very MPI that Meson found.
# A list in `mpimark_options`, set before, goes to mpimark-probe.

mpimark_compiler = []
foreach word : meson.get_compiler('c').cmd_array() + get_option('c_args')
  mpimark_compiler += '"@0@"'.format(word.replace('\\', '\\\\').replace('"', '\\"'))
endforeach

# Meson writes down the flags of its dependencies only after configuring, so the probes run with the build.
mpi_features = declare_dependency(
  include_directories: include_directories('.'),
  sources: custom_target(
    output: 'mpi_features.h',
    command: [
      find_program('mpimark-probe', native: true),
      '--meson', meson.global_build_root(),
      '--format', 'c-header',
      get_variable('mpimark_options', []),
    ],
    env: {'CC': ' '.join(mpimark_compiler)},
    capture: true,
    # The header is replaced only if it changes.
    build_always_stale: true,
  ),
)
