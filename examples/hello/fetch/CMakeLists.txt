# From JC's source, which needs Rust: cmake -B build -DJC_GIT_URL=URL && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(hello CXX)

include(FetchContent)
FetchContent_Declare(jc GIT_REPOSITORY "${JC_GIT_URL}" GIT_TAG main)
FetchContent_MakeAvailable(jc)

add_executable(hello ../hello.cpp)
target_compile_features(hello PRIVATE cxx_std_17)
target_link_libraries(hello PRIVATE jc::jc)
