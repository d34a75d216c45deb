cmake_minimum_required(VERSION 3.19)
project(arena LANGUAGES CXX)

if(NOT TARGET jc::jc)
    find_package(jc REQUIRED)
endif()
find_package(SDL2 REQUIRED)

add_executable(arena src/canvas.cpp src/game.cpp src/main.cpp src/physics.cpp src/view.cpp)
target_compile_features(arena PRIVATE cxx_std_17)
target_link_libraries(arena PRIVATE jc::jc SDL2::SDL2)

# The game runs from the files where they are, so that an edit shows at once.
target_compile_definitions(arena PRIVATE SDL_MAIN_HANDLED ARENA_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

if(MSVC)
    target_compile_options(arena PRIVATE /W3 /WX)
else()
    # A fused multiply-add rounds differently, and a tape would then play out differently on another processor.
    target_compile_options(arena PRIVATE -Wall -Wextra -Werror -ffp-contract=off)
endif()
