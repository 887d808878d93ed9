# A project of its own, once tensim is installed: cmake -S examples/kernels -B build-kernels -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(tensim_examples LANGUAGES CXX)

if(NOT TARGET tensim::kernel)
  find_package(tensim 0.1 REQUIRED)
endif()

foreach(example IN ITEMS vector_add multicast_matmul fused_linear row_softmax)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE tensim::kernel)
endforeach()
