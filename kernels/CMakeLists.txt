find_library(DNNL_LIBRARY dnnl REQUIRED)
find_package(ZLIB REQUIRED)

op_sources(ops)
tensim_folder(kernels USES sim SOURCES ${ops})
target_link_libraries(tensim_kernels PUBLIC Boost::headers PRIVATE ${DNNL_LIBRARY} gomp ZLIB::ZLIB)
tensim_precompile(tensim_kernels <any> <boost/container_hash/hash.hpp> <boost/mp11/algorithm.hpp>)
target_compile_definitions(tensim_kernels PRIVATE XXH_INLINE_ALL)
target_compile_options(tensim_kernels PRIVATE -fno-math-errno)
