# Finds the ops' folders, kernels/<family>/<op>/, and gives each of their files to the target that it belongs to.
file(GLOB op_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels/*/*/op.h)
file(GLOB op_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/*/*.cpp ${PROJECT_SOURCE_DIR}/kernels/*/*/ir.td)
list(TRANSFORM op_headers REPLACE "/op\\.h$" "" OUTPUT_VARIABLE op_folders)
list(TRANSFORM op_folders REPLACE "^kernels/([^/]+)/.*" "\\1" OUTPUT_VARIABLE op_families)
list(REMOVE_DUPLICATES op_families)
set(joined_dir ${PROJECT_BINARY_DIR}/joined)

# op_struct(<variable> <folder>): the struct that a folder is named for, SdpaDecode for sdpa_decode.
function(op_struct variable folder)
  cmake_path(GET folder FILENAME name)
  string(REPLACE "_" ";" words ${name})
  set(struct "")
  foreach(word IN LISTS words)
    string(SUBSTRING ${word} 0 1 first)
    string(SUBSTRING ${word} 1 -1 rest)
    string(TOUPPER ${first} first)
    string(APPEND struct ${first}${rest})
  endforeach()
  set(${variable} ${struct} PARENT_SCOPE)
endfunction()

# join_files(<output> <files> <ending>): writes a file that includes the others, and then has the text of `ending`.
# An op's files are small and its headers are not, so they compile several times faster together.
function(join_files output files ending)
  list(TRANSFORM files REPLACE "(.+)" "#include \"\\1\"  // NOLINT(bugprone-suspicious-include)\n")
  list(JOIN files "" text)
  file(CONFIGURE OUTPUT ${output} CONTENT "${text}${ending}" @ONLY)
endfunction()

# op_sources(<variable>): for each op, one file of all that tensim_kernels has of it. It ends by checking the op against
# the concepts, so a part that is missing does not compile.
function(op_sources variable)
  set(sources)
  set(structs)
  foreach(folder IN LISTS op_folders)
    op_struct(struct ${folder})
    list(APPEND structs ${struct})
    string(REGEX REPLACE "^kernels/([^/]+)/.*" "\\1" family ${folder})
    set(files ${op_files})
    list(FILTER files INCLUDE REGEX "/${folder}/[^/]+\\.cpp$")
    list(FILTER files EXCLUDE REGEX "/(ir|profile_row|test)\\.cpp$")
    list(APPEND sources ${joined_dir}/${folder}.cpp)
    join_files(${joined_dir}/${folder}.cpp "${files}" "#include \"kernels/core/op_concept.h\"

namespace tensim::kernels {
TENSIM_REGISTER_OP(${family}, ${struct})
}
")
  endforeach()
  list(TRANSFORM structs REPLACE ".+" " X(\\0)" OUTPUT_VARIABLE each)
  list(JOIN each "" each)
  list(JOIN structs ", " structs)
  list(TRANSFORM op_headers REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE includes)
  list(JOIN includes "" includes)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/kernels/generated/all_ops.h @ONLY CONTENT "#pragma once

#include \"kernels/core/op_lists.h\"
${includes}
#define TENSIM_FOR_EACH_FOLDER(X)${each}

namespace tensim::kernels {
using AllFolders = boost::mp11::mp_list<${structs}>;
using AllCalls = CallsOf<AllFolders>;
using AllDeviceOps = DeviceOpsOf<AllFolders>;
}
")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# family_sources(<variable> <part> [<ending>]): for each family, one file of its ops' <part>.cpp.
# In the ending, @family@ is the family's name and @headers@ includes its ops.
function(family_sources variable part)
  set(sources)
  foreach(family IN LISTS op_families)
    set(files ${op_files})
    list(FILTER files INCLUDE REGEX "/kernels/${family}/[^/]+/${part}\\.cpp$")
    list(APPEND sources ${joined_dir}/${part}/${family}.cpp)
    set(headers ${op_headers})
    list(FILTER headers INCLUDE REGEX "^kernels/${family}/")
    list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"")
    list(JOIN headers "\n" headers)
    string(CONFIGURE "${ARGV2}" ending @ONLY)
    join_files(${joined_dir}/${part}/${family}.cpp "${files}" "${ending}")
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()
