cmake_minimum_required(VERSION 3.17)
project(broadcast C)

find_package(MPI REQUIRED COMPONENTS C)
find_package(mpimark REQUIRED)
mpimark_probe(HEADER mpi_features.h REQUIRE MPI_Bcast)
message(STATUS "Persistent broadcast: ${HAVE_MPI_BCAST_INIT}")

add_executable(broadcast broadcast.c)
target_include_directories(broadcast PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(broadcast PRIVATE MPI::MPI_C)
