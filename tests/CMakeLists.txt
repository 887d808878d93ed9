find_package(GTest REQUIRED)
include(GoogleTest)

tensim_unit_tests(kernels)
