# Builds JC and packs it as build/jc-VERSION-PLATFORM.tar.gz (.zip for Windows), under the current folder.
#
#     cmake -P cmake/archive.cmake [-- OPTION…]
#
# The options are those of `cmake` when it configures, such as -DJC_RHAI=OFF.
cmake_minimum_required(VERSION 3.21)

set(options "")
set(after_dashes FALSE)
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE ${last})
    if(after_dashes)
        string(REPLACE ";" "\\;" option "${CMAKE_ARGV${index}}")
        list(APPEND options "${option}")
    elseif(CMAKE_ARGV${index} STREQUAL "--")
        set(after_dashes TRUE)
    elseif(CMAKE_ARGV${index} MATCHES "^-D")
        message(FATAL_ERROR "Put ${CMAKE_ARGV${index}} at the end, after `--`.")
    endif()
endforeach()

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH source)
set(output "${CMAKE_CURRENT_BINARY_DIR}/build")
set(tree "${output}/archive")

# The options of an earlier run must not reach this archive. Cargo's work is kept.
file(REMOVE_RECURSE "${tree}/CMakeCache.txt" "${tree}/CMakeFiles")
# Some distributions default to lib64, where others do not look.
execute_process(COMMAND "${CMAKE_COMMAND}" -S "${source}" -B "${tree}" --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Release
    -DCMAKE_INSTALL_LIBDIR=lib "-DCPACK_PACKAGE_DIRECTORY=${output}" ${options} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${tree}" --config Release --target package
    COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE "${output}/_CPack_Packages")
