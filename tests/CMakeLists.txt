find_package(GTest REQUIRED)
include(GoogleTest)

tensim_unit_tests(kernels)
tensim_unit_tests(accuracy USES tensim_kernels nlohmann_json::nlohmann_json)
add_subdirectory(compiler)
tensim_unit_tests(runtime)
tensim_unit_tests(viz)
add_subdirectory(tools)
