tensim_unit_tests(compiler)

find_package(LLVM REQUIRED CONFIG HINTS ${MLIR_DIR}/../llvm)
find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
foreach(suite dialects fusions import passes)
  add_test(NAME compiler.lit.${suite}
           COMMAND ${LIT} --succinct --verbose --no-progress-bar ${CMAKE_CURRENT_SOURCE_DIR}/${suite}
                   -Dtensim_tools=$<TARGET_FILE_DIR:tensim-opt> -Dllvm_tools=${LLVM_TOOLS_BINARY_DIR}
                   -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/lit_${suite})
endforeach()
