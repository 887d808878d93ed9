find_library(CSV_LIBRARY csv REQUIRED)

tensim_folder(runtime USES compiler kernels sim)
target_link_libraries(tensim_runtime PUBLIC nlohmann_json::nlohmann_json PRIVATE ${CSV_LIBRARY})
