# JC for CMake projects. docs/cmake.md describes the targets and the options.
cmake_minimum_required(VERSION 3.21...4.0)

file(READ Cargo.toml manifest)
string(REGEX MATCH "\nversion = \"([0-9.]+)" version "${manifest}")
project(jc VERSION "${CMAKE_MATCH_1}" LANGUAGES C
    DESCRIPTION "A folder of JSON as a game's live, scriptable object tree")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml include/jc.h)

option(JC_RHAI "Methods written in Rhai" ON)
option(JC_WATCH "Reloading files as they are edited" ON)
option(JC_INSPECTOR "The HTTP server and the page of the inspector" OFF)
option(JC_INSTALL "Build and install the whole package, whatever is linked" ${PROJECT_IS_TOP_LEVEL})
option(JC_INSTALL_JCTOOL "Put jctool in the package" ON)
option(JC_BUILD_ARENA "Build the example game, which needs SDL2" OFF)

include(cmake/cargo.cmake)
include(cmake/symbols.cmake)
include(cmake/targets.cmake)
if(JC_INSTALL)
    include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL AND JC_BUILD_ARENA)
    add_subdirectory(examples/arena)
endif()
