tensim_folder(calibration USES analysis EXCEPT probe)
target_compile_definitions(tensim_calibration PRIVATE TENSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(tensim-probe probe/main.cpp)
target_link_libraries(tensim-probe PRIVATE tensim_calibration)
