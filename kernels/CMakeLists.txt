tensim_folder(kernels USES sim)
target_link_libraries(tensim_kernels PUBLIC Boost::headers)
