find_package(PkgConfig REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET GLOBAL systemc)
# Debian builds SystemC as C++17, and its headers refuse to link against another standard unless told.
target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L)

file(GLOB_RECURSE configs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.json)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/built_in_configs.cpp)
set(embed_script ${PROJECT_SOURCE_DIR}/cmake/EmbedConfigs.cmake)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DCONFIGS=${PROJECT_SOURCE_DIR}/configs -DOUTPUT=${embedded} -P ${embed_script}
  DEPENDS ${configs} ${embed_script})

tensim_folder(sim USES base SOURCES ${embedded})
target_link_libraries(tensim_sim PRIVATE PkgConfig::SystemC)
