# jc::static, jc::shared, jc::jc and jc::jctool. None is built until something needs it.

jc_declared_functions(functions "${PROJECT_SOURCE_DIR}/include/jc.h")

if(rust_target MATCHES "msvc$")
    set(static_name jc.lib)
else()
    set(static_name libjc.a)
endif()
set(rust_archive "${PROJECT_BINARY_DIR}/rust/${static_name}")
jc_add_cargo_target(jc_cargo_library jc-ffi ${static_name} "${rust_archive}" ARGUMENTS --lib --crate-type staticlib)

# ---- jc::static

include(CMakeDependentOption)
cmake_dependent_option(JC_HIDE_SYMBOLS "Leave only the C API global in the static library" ON
    "APPLE OR CMAKE_EXECUTABLE_FORMAT STREQUAL ELF" OFF)
if(JC_HIDE_SYMBOLS)
    if(NOT APPLE AND NOT CMAKE_OBJCOPY)
        message(FATAL_ERROR "Hiding Rust's symbols needs objcopy. Set CMAKE_OBJCOPY, or turn JC_HIDE_SYMBOLS off.")
    endif()
    set(static_library "${PROJECT_BINARY_DIR}/${static_name}")
    jc_hide_symbols("${rust_archive}" "${static_library}" ${functions})
else()
    set(static_library "${rust_archive}")
endif()
add_custom_target(jc_static DEPENDS "${static_library}")
add_dependencies(jc_static jc_cargo_library)

add_library(jc::static STATIC IMPORTED GLOBAL)
add_dependencies(jc::static jc_static)
set_target_properties(jc::static PROPERTIES
    IMPORTED_LOCATION "${static_library}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include"
    INTERFACE_LINK_LIBRARIES "${system_libraries}")

# ---- jc::shared

# CMake links it from the same archive: Rust is compiled once, and the soname, the import library and the cross linker
# are those of any other library in the host's build.
get_property(can_share GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(can_share)
    file(CONFIGURE OUTPUT shared.c CONTENT "// CMake wants a source file for each library.\n#include <jc.h>\n")
    add_library(jc_shared SHARED EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/shared.c")
    add_library(jc::shared ALIAS jc_shared)
    add_dependencies(jc_shared jc_cargo_library)
    target_include_directories(jc_shared SYSTEM PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
    target_link_libraries(jc_shared PRIVATE "${rust_archive}" ${system_libraries})
    jc_export_functions(jc_shared ${functions})
    set_target_properties(jc_shared PROPERTIES
        OUTPUT_NAME jc EXPORT_NAME shared VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
        DEBUG_POSTFIX "" WINDOWS_EXPORT_ALL_SYMBOLS OFF)
    if(MSVC)
        # jc.lib is the static library.
        set_target_properties(jc_shared PROPERTIES IMPORT_SUFFIX .dll.lib)
    elseif(MINGW)
        # Or it would need libgcc's DLL beside it.
        target_link_options(jc_shared PRIVATE -static-libgcc)
    endif()
endif()

# ---- jc::jc

if(BUILD_SHARED_LIBS AND can_share)
    add_library(jc::jc ALIAS jc_shared)
else()
    add_library(jc::jc ALIAS jc::static)
endif()

# ---- jc::jctool

# Unlike the libraries it is linked by cargo and has some C in it, so a cross build lends cargo its C compiler.
set(tool_environment "")
set(tool_flags "")
if(CMAKE_CROSSCOMPILING AND NOT MSVC)
    set(tool_environment "TARGET_CC=${CMAKE_C_COMPILER}" "TARGET_AR=${CMAKE_AR}")
    set(c_flags "")
    if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES "Clang")
        list(APPEND c_flags "--target=${CMAKE_C_COMPILER_TARGET}")
    endif()
    if(CMAKE_SYSROOT)
        list(APPEND c_flags "--sysroot=${CMAKE_SYSROOT}")
    endif()
    list(TRANSFORM c_flags PREPEND "-Clink-arg=" OUTPUT_VARIABLE tool_flags)
    list(PREPEND tool_flags -- "-Clinker=${CMAKE_C_COMPILER}")
    list(JOIN c_flags " " c_flags)
    list(APPEND tool_environment "TARGET_CFLAGS=${c_flags}")
endif()
set(tool_name "jctool${CMAKE_EXECUTABLE_SUFFIX}")
set(tool "${PROJECT_BINARY_DIR}/${tool_name}")
jc_add_cargo_target(jc_jctool jc-cli "${tool_name}" "${tool}"
    ENVIRONMENT ${tool_environment} ARGUMENTS --bin jctool ${tool_flags})

add_executable(jc::jctool IMPORTED GLOBAL)
add_dependencies(jc::jctool jc_jctool)
set_target_properties(jc::jctool PROPERTIES IMPORTED_LOCATION "${tool}")
