find_package(MLIR REQUIRED CONFIG)
include(${PROJECT_SOURCE_DIR}/cmake/StaticMlir.cmake)
find_program(MLIR_TBLGEN mlir-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

set(generated_dir ${CMAKE_CURRENT_BINARY_DIR}/tablegen)
set(dialects ${CMAKE_CURRENT_SOURCE_DIR}/dialects)
file(MAKE_DIRECTORY ${generated_dir}/generated)
file(GLOB tables CONFIGURE_DEPENDS dialects/*.td ../kernels/*/ir.td ../kernels/*/*/ir.td)
set(generated)

# Writes generated/<name>.h.inc and generated/<name>.cpp.inc with one pair of mlir-tblgen's generators.
function(generate name source generator)
  set(stem ${generated_dir}/generated/${name})
  set(tblgen ${MLIR_TBLGEN} ${source} -I${dialects} -I${generated_dir} -I${LLVM_INCLUDE_DIR} --write-if-changed ${ARGN})
  add_custom_command(OUTPUT ${stem}.h.inc ${stem}.cpp.inc DEPENDS ${tables} ${source} VERBATIM
                     COMMAND ${tblgen} -gen-${generator}-decls -o ${stem}.h.inc
                     COMMAND ${tblgen} -gen-${generator}-defs -o ${stem}.cpp.inc)
  set(generated ${generated} ${stem}.h.inc ${stem}.cpp.inc PARENT_SCOPE)
endfunction()

# The definitions of a family's ops are compiled after its ir.cpp files, whose functions they call.
set(families "")
foreach(family IN LISTS op_families)
  file(GLOB shared ../kernels/${family}/ir.td)
  file(GLOB rows ../kernels/${family}/*/ir.td)
  list(TRANSFORM rows REPLACE ".+" "include \"\\0\"\n")
  list(TRANSFORM shared REPLACE ".+" "include \"\\0\"\n")
  string(CONCAT text "include \"base.td\"\n" ${shared} ${rows})
  file(CONFIGURE OUTPUT ${generated_dir}/${family}.td CONTENT "${text}")
  string(APPEND families "include \"${family}.td\"\n")
  generate(${family}_ops ${generated_dir}/${family}.td op)
endforeach()
file(CONFIGURE OUTPUT ${generated_dir}/families.td CONTENT "${families}")
family_sources(op_definitions ir [[
#include "compiler/dialects/op_support.h"
@headers@
#define GET_OP_CLASSES
#include "generated/@family@_ops.cpp.inc"
]])

generate(interfaces ${dialects}/interfaces.td op-interface)
generate(central_ops ${dialects}/ttir_ops.td op)
foreach(dialect ttcore ttir plan)
  generate(${dialect}_dialect ${dialects}/ops.td dialect -dialect=${dialect})
  generate(${dialect}_ops ${dialects}/ops.td op -op-include-regex=^${dialect})
endforeach()
foreach(dialect ttcore plan)
  generate(${dialect}_attributes ${dialects}/ops.td attrdef -attrdefs-dialect=${dialect})
endforeach()

# Users of compile.h see none of this.
add_library(tensim_mlir INTERFACE)
target_include_directories(tensim_mlir SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS} ${generated_dir})
static_mlir(archives MLIRBytecodeWriter MLIRFuncDialect MLIRParser MLIRTransforms)
target_link_libraries(tensim_mlir INTERFACE ${archives})
# The time goes in MLIR's own code, so more optimization here would only slow the build.
target_compile_options(tensim_mlir INTERFACE $<$<NOT:$<CONFIG:Debug>>:-O1>)

tensim_folder(compiler USES kernels SOURCES ${generated} ${op_definitions})
target_link_libraries(tensim_compiler PRIVATE tensim_mlir)
tensim_precompile(tensim_compiler precompiled.h)

add_executable(tensim-opt ${PROJECT_SOURCE_DIR}/tools/tensim_opt.cpp)
target_link_libraries(tensim-opt PRIVATE tensim_compiler tensim_mlir)
