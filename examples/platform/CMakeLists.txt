# A project of its own, once tensim is installed: cmake -S examples/platform -B build-platform -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(tensim_platform LANGUAGES CXX)

if(NOT TARGET tensim::systemc)
  find_package(tensim 0.1 REQUIRED)
endif()

add_executable(systemc_platform platform.cpp exp_program.cpp)
target_link_libraries(systemc_platform PRIVATE tensim::systemc)
