# SystemC is for the bare loop that the simulator is measured against.
add_executable(tensim-benchmark speed.cpp)
target_link_libraries(tensim-benchmark PRIVATE tensim_runtime PkgConfig::SystemC)

if(TARGET tensim_viewer)
  add_executable(tensim-viewer-benchmark viewer.cpp)
  target_link_libraries(tensim-viewer-benchmark PRIVATE tensim_viewer)
endif()
