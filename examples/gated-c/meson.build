project('broadcast', 'c', meson_version: '>= 0.60')

mpi = dependency('mpi', language: 'c')
mpimark_options = ['--require', 'MPI_Bcast']
# A copy of share/mpimark/meson from the installed tree.
subdir('mpimark')

executable('broadcast', 'broadcast.c', dependencies: [mpi, mpi_features])
