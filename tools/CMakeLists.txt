find_package(CLI11 REQUIRED)

add_executable(tensim arguments.cpp commands.cpp tensim.cpp)
target_link_libraries(tensim PRIVATE tensim_viz CLI11::CLI11)
target_compile_definitions(tensim PRIVATE TENSIM_VERSION="${PROJECT_VERSION}")
# Parsing arguments takes no time to run, and long to optimize.
target_compile_options(tensim PRIVATE -O0)

set_target_properties(tensim PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  install(TARGETS tensim DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
