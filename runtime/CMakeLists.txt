find_library(CSV_LIBRARY csv REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

tensim_folder(runtime USES compiler kernels sim)
target_link_libraries(tensim_runtime PUBLIC nlohmann_json::nlohmann_json PRIVATE ${CSV_LIBRARY} ${ZIP_LIBRARY})
set_property(SOURCE python.cpp PROPERTY COMPILE_DEFINITIONS TENSIM_BUILT_WITH_PYTHON="${Python_EXECUTABLE}")
