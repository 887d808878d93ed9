# tensim_join(<target>): compiles the target's files of one folder as one. Sources are small and their headers are not, so
# this builds and lints several times faster. Names in an unnamed namespace must therefore differ within a folder.
function(tensim_join target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  # These hold TableGen's op classes, and are the largest files already.
  list(FILTER sources EXCLUDE REGEX "/joined/ir/|/compiler/dialects/(ttir|plan)\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    if(folder STREQUAL CMAKE_CURRENT_BINARY_DIR)
      continue() # Embedded data, which is not linted.
    endif()
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# tensim_folder(<name> [USES <folder>...] [SOURCES <generated file>...] [EXCEPT <subfolder>])
#
# Makes the library tensim_<name> of every .cpp file below the calling folder. Its headers are included as
# "<name>/...", through a link that only the folders which list it under USES can see. So an include that breaks the
# dependency rules fails to compile.
function(tensim_folder name)
  cmake_parse_arguments(ARG "" "EXCEPT" "USES;SOURCES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(ARG_EXCEPT)
    file(GLOB_RECURSE excepted ${ARG_EXCEPT}/*.cpp)
    list(REMOVE_ITEM sources ${excepted})
  endif()
  list(REMOVE_ITEM sources ${op_files})
  add_library(tensim_${name} STATIC ${sources} ${ARG_SOURCES})
  tensim_join(tensim_${name})

  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  target_include_directories(tensim_${name} PUBLIC ${include_root})

  list(TRANSFORM ARG_USES PREPEND tensim_)
  target_link_libraries(tensim_${name} PUBLIC ${ARG_USES})
endfunction()

# tensim_precompile(<target> [<header>...]): parses the common library headers, and these, once for the whole target.
function(tensim_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <coroutine> <filesystem> <functional> <map>
                            <memory> <numeric> <ranges> <set> <unordered_map> <variant> <boost/describe.hpp>
                            <fmt/format.h> ${ARGN})
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fpch-instantiate-templates>)
  # ccache cannot cache users of a precompiled header without loosening its checks.
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "")
endfunction()

# tensim_unit_tests(<folder> [USES <library>...] [SOURCES <file>...]): one GoogleTest program of every .cpp file below
# tests/<folder>. It tests the library of the same name, unless others are given.
function(tensim_unit_tests folder)
  cmake_parse_arguments(ARG "" "" "USES;SOURCES" ${ARGN})
  if(NOT ARG_USES)
    set(ARG_USES tensim_${folder})
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/*.cpp)
  add_executable(${folder}_tests ${sources} ${ARG_SOURCES})
  tensim_join(${folder}_tests)
  target_link_libraries(${folder}_tests PRIVATE ${ARG_USES} GTest::gmock GTest::gtest_main)
  target_compile_options(${folder}_tests PRIVATE -O1)
  target_compile_definitions(${folder}_tests PRIVATE TENSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  tensim_precompile(${folder}_tests <gmock/gmock.h>)
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT TENSIM_CACHE=off)
endfunction()
