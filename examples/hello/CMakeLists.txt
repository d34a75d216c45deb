# With an unpacked archive of JC: cmake -B build -DCMAKE_PREFIX_PATH=FOLDER && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(hello CXX)

find_package(jc 0.1 REQUIRED)

add_executable(hello hello.cpp)
target_compile_features(hello PRIVATE cxx_std_17)
target_link_libraries(hello PRIVATE jc::jc)
