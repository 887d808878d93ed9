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

# tensim::systemc: this folder as a library for a user's own platform. sdk/ writes the package that it is part of.
if(NOT SKBUILD)
  add_library(tensim_systemc SHARED $<TARGET_OBJECTS:tensim_sim>)
  add_library(tensim::systemc ALIAS tensim_systemc)
  # By path, so that a platform links the SystemC and fmt that this was built with, and need not find them.
  get_target_property(fmt_library fmt::fmt LOCATION)
  target_link_libraries(tensim_systemc PUBLIC ${SystemC_LINK_LIBRARIES} ${fmt_library} PRIVATE tensim_base)
  target_compile_definitions(tensim_systemc PUBLIC SC_CPLUSPLUS=201703L)
  target_compile_features(tensim_systemc PUBLIC cxx_std_20)
  target_include_directories(
    tensim_systemc PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/sim> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/base>
                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tensim> ${SystemC_INCLUDE_DIRS})
  set_target_properties(tensim_systemc PROPERTIES EXPORT_NAME systemc INSTALL_RPATH_USE_LINK_PATH ON)

  install(TARGETS tensim_systemc EXPORT tensim)
  install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tensim/sim FILES_MATCHING PATTERN *.h)
  install(FILES ../base/error.h ../base/units.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tensim/base)
endif()
