cmake_minimum_required(VERSION 3.25)
project(tensim VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# No fused multiply-add, so that simulated times are the same on every host.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)

find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

include(cmake/Folders.cmake)
include(CTest)
include(GNUInstallDirs)

add_subdirectory(sim)
add_subdirectory(kernels)
add_subdirectory(compiler)
add_subdirectory(runtime)
add_subdirectory(viz)
add_subdirectory(tools)
add_subdirectory(python)
if(NOT SKBUILD)
  add_subdirectory(sdk)
endif()

if(BUILD_TESTING)
  add_subdirectory(benchmarks)
  add_subdirectory(examples/kernels)
  add_subdirectory(tests)
endif()
