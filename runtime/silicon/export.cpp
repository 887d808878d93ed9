#include "runtime/silicon/export.h"

#include <algorithm>
#include <fstream>

#include "base/error.h"
#include "base/files.h"
#include "runtime/values/evaluator.h"
#include "runtime/values/npy.h"
#include "runtime/values/tensor_files.h"

namespace tensim::runtime {
namespace {

namespace fs = std::filesystem;
using compiler::Executable;
using compiler::GeneratedProgram;
using kernels::HostArray;

bool is_generated(const fs::path& path) {
  constexpr std::streamsize kTop = 256;
  std::string top(kTop, '\0');
  std::ifstream(path).read(top.data(), kTop);
  return top.find(compiler::kGeneratedMark) != std::string::npos;
}

// Rounded as the device will hold it. An argument keeps the shape that the model gives it.
HostArray contents(const Executable& executable, compiler::TensorId id, std::span<const HostArray> arguments) {
  using enum kernels::HostType;
  static constexpr std::array kTypes = {Float32, Float32, Float32, Float32, Int32, UInt32, UInt16, UInt8};
  const compiler::Tensor& tensor = executable.tensors[id];
  const kernels::HostType type = kTypes.at(static_cast<size_t>(tensor.spec.dtype));
  if (const auto found = std::ranges::find(executable.arguments, id); found != executable.arguments.end()) {
    const size_t place = found - executable.arguments.begin();
    return download(whole(upload_argument(executable, place, arguments[place], false), executable.mesh,
                          executable.declared_arguments[place]),
                    type);
  }
  const auto maker = std::ranges::find(executable.instructions, std::vector{id}, &compiler::Instruction::outputs);
  return download(evaluate(executable, *maker, {}, false)[0].on(0), type);
}

}  // namespace

void export_program(const Executable& executable, const sim::Board& board, bool traced, const ExportOptions& options,
                    std::span<const HostArray> arguments, const std::vector<std::string>& sources) {
  const fs::path& folder = options.folder;
  if (options.with_tensors) check_arguments(executable, arguments);
  const GeneratedProgram program = generate(executable, board, {options.language, traced, options.with_tensors});
  const auto stage_path = [&](const compiler::StageText& stage) { return folder / "irs" / (stage.name + ".mlir"); };
  const auto tensor_path = [&](const GeneratedProgram::TensorFile& file) {
    return folder / "tensors" / (file.name + ".npy");
  };
  const auto check_not_read = [&](const fs::path& path) {
    std::error_code unknown;
    if (std::ranges::any_of(sources, [&](const std::string& source) { return equivalent(path, source, unknown); }))
      throw Error("cannot write {}: this command already uses that file", path.string());
  };
  for (const fs::path& path : {folder, folder / "irs", folder / "tensors"}) {
    if (path == folder || exists(folder)) check_output_folder(path);
  }
  for (const compiler::StageText& stage : executable.stages) check_not_read(stage_path(stage));
  for (const GeneratedProgram::TensorFile& file : program.tensors) check_not_read(tensor_path(file));
  for (const GeneratedProgram::Text& text : program.texts) {
    if (const fs::path path = folder / text.name; exists(path) && !is_generated(path))
      throw Error("{} is there already, and tensim did not write it. Move it, or export to another folder",
                  path.string());
  }

  create_directories(folder / "irs");
  create_directories(folder / "tensors");
  for (const GeneratedProgram::TensorFile& file : program.tensors)
    OutputFile(tensor_path(file)).write(npy_contents(contents(executable, file.tensor, arguments)));
  for (const compiler::StageText& stage : executable.stages) OutputFile(stage_path(stage)).write(stage.text);
  for (const GeneratedProgram::Text& text : program.texts) {
    OutputFile(folder / text.name).write(text.contents);
    constexpr auto kRuns = fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
    if (text.executable) permissions(folder / text.name, kRuns, fs::perm_options::add);
  }
}

}  // namespace tensim::runtime
