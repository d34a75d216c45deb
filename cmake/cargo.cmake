# Finds Rust, checks that it builds for the same platform as the C compiler, and runs cargo.

# Release whatever the host's configuration: a host steps through its own code, and one build then serves them all.
set(JC_CARGO_PROFILE release CACHE STRING "The Cargo profile: release or dev")
set(JC_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(JC_CARGO_FLAGS "" CACHE STRING "A list of further arguments for cargo, such as --offline")
set(JC_RUST_TARGET "" CACHE STRING "Rust's name for the platform to build for, if it is not this one")
set(JC_SYSTEM_LIBRARIES "" CACHE STRING "The libraries that Rust's standard library needs; empty asks rustc")

string(REGEX MATCH "\nrust-version = \"([0-9.]+)" rust_needed "${manifest}")
set(rust_needed "${CMAKE_MATCH_1}")

# An IDE often lacks the PATH that rustup adds to the shell's.
find_program(JC_CARGO cargo PATHS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin"
    NO_CMAKE_FIND_ROOT_PATH DOC "The cargo that builds JC")
if(NOT JC_CARGO)
    message(FATAL_ERROR "Building JC from source needs Rust ${rust_needed} or later, and cargo was not found. "
        "Install it from https://rustup.rs, or set JC_CARGO to its path. "
        "A prebuilt archive of JC needs no Rust: unpack it and use find_package(jc).")
endif()
cmake_path(GET JC_CARGO PARENT_PATH beside_cargo)
find_program(JC_RUSTC rustc HINTS "${beside_cargo}" NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "The rustc that builds JC")

# Sets `out` to all that rustc prints, or stops with `advice`.
function(jc_ask_rustc out advice)
    execute_process(COMMAND "${JC_RUSTC}" ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        OUTPUT_VARIABLE printed ERROR_VARIABLE printed RESULT_VARIABLE failed)
    if(failed)
        # CMake leaves indented lines as they are.
        string(REPLACE "\n" "\n " printed "\n${printed}")
        message(FATAL_ERROR "${advice}\n${JC_RUSTC} failed (${failed}):${printed}")
    endif()
    set(${out} "${printed}" PARENT_SCOPE)
endfunction()

jc_ask_rustc(about "Rust is installed but does not run." --version --verbose)
string(REGEX MATCH "release: ([0-9.]+)" rust_version "${about}")
set(rust_version "${CMAKE_MATCH_1}")
if(rust_version VERSION_LESS rust_needed AND NOT "--ignore-rust-version" IN_LIST JC_CARGO_FLAGS)
    message(FATAL_ERROR "JC needs Rust ${rust_needed} or later, and ${JC_RUSTC} is ${rust_version}. "
        "Run `rustup update`, or set JC_CARGO and JC_RUSTC to newer ones.")
endif()

if(JC_RUST_TARGET)
    set(rust_target "${JC_RUST_TARGET}")
    set(target_flag --target "${JC_RUST_TARGET}")
else()
    string(REGEX MATCH "host: ([^\r\n]+)" rust_target "${about}")
    set(rust_target "${CMAKE_MATCH_1}")
    set(target_flag "")
endif()

set(choose_target "Set JC_RUST_TARGET to the platform's name in `rustc --print target-list`.")
jc_ask_rustc(rust_cfg "Rust has no target `${rust_target}`. ${choose_target}" --print cfg ${target_flag})
math(EXPR pointer_bits "${CMAKE_SIZEOF_VOID_P} * 8")
list(LENGTH CMAKE_OSX_ARCHITECTURES apple_architectures)
string(REGEX REPLACE "^aarch64" "arm64" apple_target "${rust_target}")
if(CMAKE_CROSSCOMPILING AND NOT JC_RUST_TARGET)
    message(FATAL_ERROR "This build cross-compiles for ${CMAKE_SYSTEM_NAME}. ${choose_target}")
elseif(APPLE AND apple_architectures GREATER 1)
    message(FATAL_ERROR "JC builds for one architecture at a time. Build each, and join them with lipo.")
elseif(NOT rust_cfg MATCHES "target_pointer_width=\"${pointer_bits}\""
        OR (MINGW AND NOT rust_target MATCHES "windows-gnu")
        OR (MSVC AND NOT rust_target MATCHES "windows-msvc")
        OR (APPLE AND NOT apple_target MATCHES "^${CMAKE_OSX_ARCHITECTURES}"))
    message(FATAL_ERROR "Rust would build for ${rust_target}, and the C compiler builds for another platform "
        "(${CMAKE_C_COMPILER_ID}, ${CMAKE_SYSTEM_NAME}, ${pointer_bits} bits). ${choose_target}")
endif()

# The list changes with the platform and with Rust's version, so rustc is asked about an empty library.
set(system_libraries "${JC_SYSTEM_LIBRARIES}")
if(NOT system_libraries)
    set(probe "${PROJECT_BINARY_DIR}/CMakeFiles/probe")
    file(WRITE "${probe}.rs" "")
    jc_ask_rustc(notes "Rust cannot build for ${rust_target}. Try `rustup target add ${rust_target}`."
        ${target_flag} --crate-type staticlib --print native-static-libs --color never "${probe}.rs" -o "${probe}.a")
    file(REMOVE "${probe}.rs" "${probe}.a")
    string(REGEX MATCH "native-static-libs:([^\r\n]*)" system_libraries "${notes}")
    string(REGEX MATCHALL "(-framework )?[^ ]+" system_libraries "${CMAKE_MATCH_1}")
    # Which C runtime to link, and whether statically, is the host's choice.
    list(FILTER system_libraries EXCLUDE REGEX "^(-lc|-lgcc_s|-lSystem|/defaultlib:.*|msvcrt.lib)$")
endif()
if(APPLE AND JC_WATCH)
    list(APPEND system_libraries "-framework CoreFoundation")
    if(CMAKE_SYSTEM_NAME STREQUAL "Darwin")
        list(APPEND system_libraries "-framework CoreServices")
    endif()
endif()

set(features "")
if(JC_RHAI)
    list(APPEND features rhai)
endif()
if(JC_WATCH)
    list(APPEND features watch)
endif()
if(JC_INSPECTOR)
    list(APPEND features jc-runtime/inspector)
endif()
list(JOIN features "," features)

# Make names its job server to every command but lends it to none of these, which makes cargo warn.
set(cargo_environment --unset=MAKEFLAGS --unset=MFLAGS --unset=CARGO_BUILD_TARGET "RUSTC=${JC_RUSTC}")
if(CMAKE_SYSTEM_NAME STREQUAL "Darwin" AND CMAKE_OSX_DEPLOYMENT_TARGET)
    list(APPEND cargo_environment "MACOSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
endif()

# Adds the custom target `name`, which builds `package` and leaves its `file` at `copy`.
#
# Cargo runs on every build, since only it knows what is out of date. The copy changes when the content does; cargo's
# own file can go back in time, when an option returns to a value that it has built before.
function(jc_add_cargo_target name package file copy)
    cmake_parse_arguments(PARSE_ARGV 4 arg "" "" "ENVIRONMENT;ARGUMENTS")
    string(REGEX REPLACE "^dev$" "debug" folder "${JC_CARGO_PROFILE}")
    cmake_path(APPEND JC_CARGO_TARGET_DIR ${JC_RUST_TARGET} "${folder}" "${file}" OUTPUT_VARIABLE built)
    cmake_path(GET copy PARENT_PATH destination)
    add_custom_target(${name}
        COMMAND "${CMAKE_COMMAND}" -E env ${cargo_environment} ${arg_ENVIRONMENT}
            "${JC_CARGO}" rustc --locked --package ${package} --no-default-features "--features=${features}"
            --profile "${JC_CARGO_PROFILE}" --target-dir "${JC_CARGO_TARGET_DIR}" ${target_flag}
            ${JC_CARGO_FLAGS} ${arg_ARGUMENTS}
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${destination}"
        COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}" "${copy}"
        BYPRODUCTS "${copy}"
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        COMMENT "Building ${package} with cargo"
        USES_TERMINAL VERBATIM)
endfunction()
