execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS arrays.cpp bindings.cpp capacity_bindings.cpp script_arguments.cpp
                    script_bindings.cpp settings.cpp sweep_bindings.cpp window_bindings.cpp)
target_link_libraries(_native PRIVATE tensim_viz)
if(TARGET tensim_pjrt)
  target_sources(_native PRIVATE plugin_bindings.cpp)
  target_link_libraries(_native PRIVATE tensim_pjrt)
  target_compile_definitions(_native PRIVATE TENSIM_HAS_PJRT)
endif()
tensim_join(_native)
if(SKBUILD)
  set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/lib)
  install(TARGETS _native DESTINATION tensim)
elseif(TENSIM_SANITIZE)
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY tensim)
else()
  # Beside the sources, which the checkout's environment imports.
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tensim)
endif()
