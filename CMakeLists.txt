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
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

option(TENSIM_SANITIZE "Build with ASan and UBSan, and for libFuzzer" OFF)
if(TENSIM_SANITIZE)
  # MLIR is built without run-time types, which the vptr check needs.
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr -fno-sanitize-recover=all
                      -fno-sanitize-coverage=stack-depth -D_GLIBCXX_ASSERTIONS)
  # The shared runtime, which Python can load.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_link_options(-fsanitize=address,undefined -shared-libsan LINKER:-rpath,${resources}/lib/linux)
endif()

find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

include(cmake/Folders.cmake)
include(cmake/Ops.cmake)
include(CTest)
include(GNUInstallDirs)

add_subdirectory(base)
add_subdirectory(sim)
add_subdirectory(kernels)
add_subdirectory(compiler)
add_subdirectory(runtime)
add_subdirectory(analysis)
add_subdirectory(viz)
add_subdirectory(tools)
add_subdirectory(python)
if(SKBUILD)
  include(cmake/CarryLibraries.cmake)
else()
  add_subdirectory(sdk)
endif()

if(BUILD_TESTING)
  add_subdirectory(benchmarks)
  add_subdirectory(calibration)
  add_subdirectory(examples/kernels)
  add_subdirectory(examples/platform)
  add_subdirectory(tests)
endif()
