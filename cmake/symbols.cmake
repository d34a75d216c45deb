# Keeps all but the C API out of the host's sight.

# Sets `out` to the functions that `header` declares and does not define.
function(jc_declared_functions out header)
    file(READ "${header}" text)
    string(REGEX MATCHALL "\n[a-z][a-z0-9_ *]*[ *]jc_[a-z0-9_]+\\(" names "${text}")
    list(FILTER names EXCLUDE REGEX "^\n(static|typedef) ")
    list(TRANSFORM names REPLACE ".*[ *](jc_[a-z0-9_]+)\\($" "\\1")
    set(${out} "${names}" PARENT_SCOPE)
endfunction()

# Sets `out` to the options that make a linker take the functions named after it from an archive, called or not.
function(jc_require_functions out)
    if(APPLE)
        list(TRANSFORM ARGN PREPEND "_" OUTPUT_VARIABLE ARGN)
    endif()
    list(TRANSFORM ARGN PREPEND "-Wl,-u," OUTPUT_VARIABLE options)
    set(${out} "${options}" PARENT_SCOPE)
endfunction()

# Adds the rule that makes the archive `output` from the Rust archive `input`, with only the functions named after them
# global. It needs ELF or Mach-O.
#
# Every Rust archive carries the standard library, so two of them define the same names, and its own `floor`, `fmod` and
# the like, which would replace the C library's. Only a name that no other member needs can be made local, so the
# members are first linked into one.
function(jc_hide_symbols input output)
    set(object "${output}.o")
    jc_require_functions(required ${ARGN})

    # Of the host's flags, only those that choose the machine: others could link a sanitizer's runtime in.
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
    list(FILTER flags INCLUDE REGEX "^(-m(32|64|x32|abi=.*)|--target=.*)$")
    if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES "Clang")
        list(APPEND flags "--target=${CMAKE_C_COMPILER_TARGET}")
    endif()
    separate_arguments(compiler NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1}")
    set(link "${CMAKE_C_COMPILER}" ${compiler} ${flags} -r -nostdlib ${required} "${input}" -o "${object}")

    if(APPLE)
        list(TRANSFORM ARGN PREPEND "-Wl,-exported_symbol,_" OUTPUT_VARIABLE exported)
        list(TRANSFORM CMAKE_OSX_ARCHITECTURES PREPEND "-arch;" OUTPUT_VARIABLE architecture)
        set(commands COMMAND ${link} ${architecture} ${exported})
    else()
        list(TRANSFORM ARGN PREPEND "--keep-global-symbol=" OUTPUT_VARIABLE exported)
        # A linker keeps one group of each name, local or not, and would drop the one that unwinding here depends on.
        # The bitcode is for Rust's own link-time optimisation, and a host's linker may fail to read it.
        set(commands
            COMMAND ${link}
            COMMAND "${CMAKE_OBJCOPY}" ${exported} -R .group -R .llvmbc -R .llvmcmd "${object}")
    endif()
    add_custom_command(OUTPUT "${output}" DEPENDS "${input}"
        ${commands}
        COMMAND "${CMAKE_COMMAND}" -E rm -f "${output}"
        COMMAND "${CMAKE_AR}" rcs "${output}" "${object}"
        COMMAND "${CMAKE_COMMAND}" -E rm "${object}"
        COMMENT "Hiding Rust's symbols"
        VERBATIM)
endfunction()

# Makes the shared library `target` export the functions named after it, from an archive that it links, and no others.
function(jc_export_functions target)
    set(list "${CMAKE_CURRENT_BINARY_DIR}/${target}")
    if(WIN32)
        list(JOIN ARGN "\n" names)
        file(CONFIGURE OUTPUT "${list}.def" CONTENT "EXPORTS\n${names}\n")
        target_sources(${target} PRIVATE "${list}.def")
        return()
    endif()

    jc_require_functions(required ${ARGN})
    if(APPLE)
        list(TRANSFORM ARGN PREPEND "-Wl,-exported_symbol,_" OUTPUT_VARIABLE exported)
        target_link_options(${target} PRIVATE ${required} ${exported} LINKER:-dead_strip)
    else()
        list(JOIN ARGN ";\n" names)
        file(CONFIGURE OUTPUT "${list}.map" CONTENT "{\nglobal:\n${names};\nlocal: *;\n};\n")
        target_link_options(${target} PRIVATE ${required} "LINKER:--version-script=${list}.map" LINKER:--gc-sections)
    endif()
endfunction()
