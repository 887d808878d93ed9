find_library(CSV_LIBRARY csv REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
find_library(Z_LIBRARY z REQUIRED)

# Any change to what a cached time depends on makes another version.
file(GLOB_RECURSE timed CONFIGURE_DEPENDS ../base/*.h ../base/*.cpp ../sim/*.h ../sim/*.cpp ../kernels/*.h
     ../kernels/*.cpp simulate/timing_cache.cpp)
list(FILTER timed EXCLUDE REGEX "/(ir|profile_row|test)\\.cpp$")
list(JOIN timed "\n" lines)
file(CONFIGURE OUTPUT timed_sources.txt CONTENT "${lines}\n")
add_custom_command(
  OUTPUT simulator_version.cpp
  COMMAND ${CMAKE_COMMAND} -DSOURCES=timed_sources.txt -DOUTPUT=simulator_version.cpp
          -DBUILD=${CMAKE_SYSTEM_PROCESSOR}-${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}
          -P ${PROJECT_SOURCE_DIR}/cmake/HashSources.cmake
  DEPENDS ${timed} ${CMAKE_CURRENT_BINARY_DIR}/timed_sources.txt)

set(errors_file ${PROJECT_SOURCE_DIR}/configs/errors.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${errors_file})
file(READ ${errors_file} errors)
file(CONFIGURE OUTPUT built_in_errors.cpp @ONLY CONTENT [[
#include "runtime/profile/error_range.h"
std::string_view tensim::runtime::built_in_errors() { return R"json(@errors@)json"; }
]])

family_sources(row_readers profile_row)
tensim_folder(runtime USES compiler kernels sim EXCEPT pjrt
              SOURCES ${row_readers} ${CMAKE_CURRENT_BINARY_DIR}/simulator_version.cpp
                      ${CMAKE_CURRENT_BINARY_DIR}/built_in_errors.cpp)
target_link_libraries(tensim_runtime PRIVATE ${CSV_LIBRARY} ${ZIP_LIBRARY} ${Z_LIBRARY})
tensim_precompile(tensim_runtime <nlohmann/json.hpp>)

include(${PROJECT_SOURCE_DIR}/cmake/PjrtHeader.cmake)
if(PJRT_INCLUDE_DIR)
  file(GLOB sources CONFIGURE_DEPENDS pjrt/*.cpp)
  add_library(tensim_pjrt STATIC ${sources})
  target_include_directories(tensim_pjrt SYSTEM PRIVATE ${PJRT_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR})
  tensim_join(tensim_pjrt)
  target_link_libraries(tensim_pjrt PUBLIC tensim_runtime)
else()
  message(WARNING "The PJRT plugin is left out, for want of pjrt_c_api.h")
endif()
