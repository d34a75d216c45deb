# A host that uses every target, from JC's source if JC_SOURCE is set and otherwise from the package. See .ci/package.
cmake_minimum_required(VERSION 3.21)
project(host C)
enable_testing()

cmake_path(SET repository NORMALIZE "${PROJECT_SOURCE_DIR}/../../..")
if(JC_SOURCE)
    add_subdirectory("${JC_SOURCE}" jc)
else()
    find_package(jc 0.1 REQUIRED)
    # Each part of a large project asks for what it uses.
    find_package(jc REQUIRED)
endif()
add_compile_options(-Wall -Wextra -Werror)

file(GLOB c_tests "${repository}/tests/c/*.c")
add_library(c_tests OBJECT ${c_tests})
target_include_directories(c_tests PRIVATE $<TARGET_PROPERTY:jc::jc,INTERFACE_INCLUDE_DIRECTORIES>)
find_package(Threads REQUIRED)
foreach(kind jc static shared)
    add_executable(with_${kind} $<TARGET_OBJECTS:c_tests>)
    target_link_libraries(with_${kind} PRIVATE jc::${kind} Threads::Threads)
    add_test(NAME with_${kind} COMMAND with_${kind} WORKING_DIRECTORY "${repository}")
endforeach()

add_custom_target(check_data COMMAND jc::jctool check "${repository}/examples/village")

# Two more Rust archives: one as rustc makes it, and one treated as JC's is, since nothing can make JC panic.
include("${repository}/cmake/symbols.cmake")
foreach(name plain hidden)
    add_custom_command(OUTPUT lib${name}.a DEPENDS other.rs
        COMMAND "${RUSTC}" --edition 2024 --crate-type staticlib --crate-name ${name} -Dwarnings -Clto
            "${PROJECT_SOURCE_DIR}/other.rs"
        VERBATIM)
endforeach()
jc_hide_symbols("${PROJECT_BINARY_DIR}/libhidden.a" "${PROJECT_BINARY_DIR}/libhidden-only.a" hidden_catches_panic)
add_custom_target(others DEPENDS libplain.a "${PROJECT_BINARY_DIR}/libhidden-only.a")

set(libraries jc::static "${PROJECT_BINARY_DIR}/libhidden-only.a" "${PROJECT_BINARY_DIR}/libplain.a")
foreach(place first last)
    add_executable(jc_${place} beside.c)
    add_dependencies(jc_${place} others)
    target_link_libraries(jc_${place} PRIVATE ${libraries} Threads::Threads ${CMAKE_DL_LIBS})
    add_test(NAME jc_${place} COMMAND jc_${place} "${repository}/examples/village")
    list(REVERSE libraries)
endforeach()
