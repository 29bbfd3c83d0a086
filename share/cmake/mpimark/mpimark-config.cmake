# find_package(mpimark) gives one command, which probes the MPI that the target MPI::MPI_C links:
#
#   mpimark_probe([HEADER file] [PREFIX text] [BINDINGS] [REQUIRE name...] [SYMBOLS name...]
#                 [SIZEOF type...] [VALUES name...] [COMPILES name=file...])
#
# It sets each answer as a variable (HAVE_MPI_BCAST_INIT), and writes the same as macros into the header.

find_program(MPIMARK_PROBE mpimark-probe HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT MPIMARK_PROBE)
  set(mpimark_FOUND FALSE)
  set(mpimark_NOT_FOUND_MESSAGE "mpimark-probe is not installed; set MPIMARK_PROBE to its path")
  return()
endif()

function(_mpimark_append_word variable word)
  string(REPLACE "'" "'\\''" word "${word}")
  set(${variable} "${${variable}} '${word}'" PARENT_SCOPE)
endfunction()

# Appends to `flags` what a target passes on to those that link it.
function(_mpimark_append_flags target)
  foreach(kind INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_DIRECTORIES LINK_OPTIONS LINK_LIBRARIES)
    get_property(items TARGET ${target} PROPERTY INTERFACE_${kind})
    # FindMPI wraps its link flags in one generator expression. Its others are for CUDA.
    string(REGEX REPLACE "\\$<HOST_LINK:([^>]*)>" "\\1" items "${items}")
    string(GENEX_STRIP "${items}" items)
    foreach(item IN LISTS items)
      if(kind STREQUAL "INCLUDE_DIRECTORIES")
        _mpimark_append_word(flags "-I${item}")
      elseif(kind STREQUAL "COMPILE_DEFINITIONS")
        _mpimark_append_word(flags "-D${item}")
      elseif(kind STREQUAL "LINK_DIRECTORIES")
        _mpimark_append_word(flags "-L${item}")
      elseif(item MATCHES "^SHELL:(.*)")
        string(APPEND flags " ${CMAKE_MATCH_1}")
      elseif(item MATCHES "^LINKER:(.*)")
        _mpimark_append_word(flags "-Wl,${CMAKE_MATCH_1}")
      elseif(TARGET "${item}")
        get_property(location TARGET ${item} PROPERTY IMPORTED_LOCATION)
        if(location)
          _mpimark_append_word(flags "${location}")
        endif()
        _mpimark_append_flags(${item})
      elseif(item MATCHES "^[-/]" OR NOT kind STREQUAL "LINK_LIBRARIES")
        _mpimark_append_word(flags "${item}")
      else()
        _mpimark_append_word(flags "-l${item}")
      endif()
    endforeach()
  endforeach()
  set(flags "${flags}" PARENT_SCOPE)
endfunction()

function(_mpimark_write format file)
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env "CC=${compiler}" "CFLAGS=${CMAKE_C_FLAGS}" "CPPFLAGS="
            "LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}" "${MPIMARK_PROBE}" "--cflags=${flags}" --format ${format} ${options}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    OUTPUT_FILE "${file}.new" ERROR_VARIABLE complaint RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "mpimark-probe failed (${status}):\n${complaint}")
  endif()
  # An unchanged header keeps its time, so that nothing is rebuilt.
  execute_process(COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${file}.new" "${file}")
  file(REMOVE "${file}.new")
endfunction()

function(_mpimark_probe answers)
  cmake_parse_arguments(PARSE_ARGV 1 arg BINDINGS "HEADER;PREFIX" "REQUIRE;SYMBOLS;SIZEOF;VALUES;COMPILES")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "mpimark_probe: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT TARGET MPI::MPI_C)
    message(FATAL_ERROR "mpimark_probe: there is no MPI::MPI_C; call find_package(MPI REQUIRED COMPONENTS C) first")
  endif()

  foreach(snippet IN LISTS arg_COMPILES)
    string(REGEX REPLACE "^[^=]*=(.*)" "\\1" file "${snippet}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  endforeach()

  set(options "")
  set(keywords PREFIX REQUIRE SYMBOLS SIZEOF VALUES COMPILES)
  set(names prefix require symbol sizeof value compiles)
  foreach(keyword name IN ZIP_LISTS keywords names)
    list(TRANSFORM arg_${keyword} PREPEND "--${name}=")
    list(APPEND options ${arg_${keyword}})
  endforeach()
  if(arg_BINDINGS)
    list(APPEND options --bindings)
  endif()

  set(compiler "")
  _mpimark_append_word(compiler "${CMAKE_C_COMPILER}")
  if(CMAKE_SYSROOT)
    _mpimark_append_word(compiler "--sysroot=${CMAKE_SYSROOT}")
  endif()
  if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILE_OPTIONS_TARGET)
    _mpimark_append_word(compiler "${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET}")
  endif()
  set(flags "")
  _mpimark_append_flags(MPI::MPI_C)

  _mpimark_write(cmake "${answers}")
  if(arg_HEADER)
    get_filename_component(header "${arg_HEADER}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    get_filename_component(folder "${header}" DIRECTORY)
    file(MAKE_DIRECTORY "${folder}")
    _mpimark_write(c-header "${header}")
  endif()
endfunction()

# A macro, so that the answers land in the caller's scope.
macro(mpimark_probe)
  _mpimark_probe("${CMAKE_CURRENT_BINARY_DIR}/mpimark-answers.cmake" ${ARGN})
  include("${CMAKE_CURRENT_BINARY_DIR}/mpimark-answers.cmake")
endmacro()
