tensim_folder(calibration USES sim)
target_compile_definitions(tensim_calibration PRIVATE TENSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
