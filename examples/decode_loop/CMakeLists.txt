cmake_minimum_required(VERSION 3.16)
project(decode_loop CXX)

find_package(wtrace REQUIRED)
add_executable(decode_loop decode_loop.cpp)
target_link_libraries(decode_loop PRIVATE wtrace::sdk)
