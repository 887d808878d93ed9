include(CMakePackageConfigHelpers)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tensim_kernel SHARED ${sources})
add_library(tensim::kernel ALIAS tensim_kernel)
target_link_libraries(tensim_kernel PRIVATE tensim_viz)
target_compile_features(tensim_kernel PUBLIC cxx_std_20)
target_include_directories(
  tensim_kernel PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/sim>
                       $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/base>
                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tensim>)
set_target_properties(tensim_kernel PROPERTIES EXPORT_NAME kernel INSTALL_RPATH_USE_LINK_PATH ON)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tensim)
write_basic_package_version_file(tensimConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS tensim_kernel EXPORT tensim)
install(EXPORT tensim NAMESPACE tensim:: FILE tensimConfig.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tensimConfigVersion.cmake DESTINATION ${package_dir})
install(FILES tensim/kernel.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tensim)
install(FILES ../sim/core/kernel.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tensim/sim/core)
install(FILES ../base/units.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tensim/base)
