find_package(CLI11 REQUIRED)

add_library(tensim_commands OBJECT arguments.cpp commands.cpp common.cpp help.cpp kernel_command.cpp
                                   silicon_commands.cpp tensim.cpp)
target_link_libraries(tensim_commands PUBLIC tensim_viz PRIVATE CLI11::CLI11)
target_compile_definitions(tensim_commands PRIVATE TENSIM_VERSION="${PROJECT_VERSION}")
# At -O0 its copies of the standard library's functions would slow the whole program.
target_compile_options(tensim_commands PRIVATE -O1)

function(tensim_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tensim_commands ${ARGN})
  if(SKBUILD)
    set(python python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
    foreach(packages IN ITEMS lib/${python}/site-packages lib/${python}/dist-packages lib64/${python}/site-packages)
      set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH $ORIGIN/../${packages}/tensim/lib)
    endforeach()
    install(TARGETS ${name} DESTINATION ${SKBUILD_SCRIPTS_DIR})
  else()
    set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${name})
  endif()
endfunction()

tensim_program(tensim without_window.cpp)
if(TARGET tensim_viewer)
  tensim_program(tensim-viewer with_window.cpp tensim_viewer)
  add_dependencies(tensim tensim-viewer)
endif()
