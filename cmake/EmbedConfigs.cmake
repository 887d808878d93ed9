# Run as a script: writes OUTPUT, a source file that holds every chip and board of the folder CONFIGS.
set(entries "")
foreach(kind IN ITEMS boards chips)
  string(COMPARE EQUAL ${kind} boards is_board)
  file(GLOB files ${CONFIGS}/${kind}/*.json)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    file(READ ${file} text)
    string(APPEND entries "    {\"${name}\", ${is_board} != 0, R\"json(${text})json\"},\n")
  endforeach()
endforeach()
file(WRITE ${OUTPUT} "#include \"sim/board/config_files.h\"

std::span<const tensim::sim::BuiltInConfig> tensim::sim::built_in_configs() {
  static constexpr BuiltInConfig kConfigs[] = {
${entries}  };
  return kConfigs;
}
")
