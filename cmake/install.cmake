# The installed package. No file in it names the prefix, so it can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/jc")
set(licence_dir "${CMAKE_INSTALL_DATAROOTDIR}/doc/jc")

add_custom_target(jc_package ALL)
add_dependencies(jc_package jc_static)
set(crates jc-ffi)

# From 4.5, CMake warns unless it can tell which target makes an installed file.
set(made_by "")
if(CMAKE_VERSION VERSION_GREATER_EQUAL 4.5)
    set(made_by BUILD_DEPENDS jc_package)
endif()

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES "${static_library}" TYPE LIB ${made_by})
if(can_share)
    set_target_properties(jc_shared PROPERTIES EXCLUDE_FROM_ALL OFF)
    install(TARGETS jc_shared EXPORT jc INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(EXPORT jc NAMESPACE jc:: FILE jc-shared.cmake DESTINATION "${package_dir}")
endif()
if(JC_INSTALL_JCTOOL)
    add_dependencies(jc_package jc_jctool)
    list(APPEND crates jc-cli)
    install(PROGRAMS "${tool}" TYPE BIN ${made_by})
endif()

# ---- Licences

set(notices "${PROJECT_BINARY_DIR}/THIRD-PARTY.txt")
set(offline_flags ${JC_CARGO_FLAGS})
list(FILTER offline_flags INCLUDE REGEX "^--(offline|frozen)$")
add_custom_command(OUTPUT "${notices}" DEPENDS Cargo.lock cmake/notices.cmake
    COMMAND "${CMAKE_COMMAND}" -E env ${cargo_environment}
        "${CMAKE_COMMAND}" "-DCARGO=${JC_CARGO}" "-DFLAGS=${offline_flags}" "-DCRATES=${crates}"
        "-DFEATURES=${features}" "-DPLATFORM=${rust_target}" "-DOUTPUT=${notices}" -P cmake/notices.cmake
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Gathering the licences of JC's dependencies"
    VERBATIM)
target_sources(jc_package PRIVATE "${notices}")
install(FILES LICENSE-APACHE LICENSE-MIT "${notices}" DESTINATION "${licence_dir}")

# ---- find_package

configure_package_config_file(cmake/jc-config.cmake.in package/jc-config.cmake INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR
    NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/jc-config-version.cmake" COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/jc-config.cmake" "${PROJECT_BINARY_DIR}/package/jc-config-version.cmake"
    DESTINATION "${package_dir}")

# ---- pkg-config

function(jc_install_pkg_config name libs libs_private)
    file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    configure_file(cmake/jc.pc.in package/${name}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/package/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

list(JOIN system_libraries " " system_flags)
jc_install_pkg_config(jc "-L\${libdir} -ljc" "${system_flags}")
# With both libraries in one folder, `-ljc` is the shared one even under `pkg-config --static`.
jc_install_pkg_config(jc-static "\${libdir}/${static_name} ${system_flags}" "")

# ---- The archive

if(PROJECT_IS_TOP_LEVEL)
    if(WIN32)
        set(CPACK_GENERATOR ZIP)
    else()
        set(CPACK_GENERATOR TGZ)
    endif()
    set(CPACK_PACKAGE_FILE_NAME "jc-${PROJECT_VERSION}-${rust_target}")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_SOURCE_GENERATOR "")
    include(CPack)
endif()
