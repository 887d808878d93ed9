// Fills a language's frame with a program's body.
#include "compiler/codegen/codegen.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "compiler/codegen/body.h"
#include "compiler/codegen/frame.h"
#include "compiler/codegen/invocations.h"
#include "compiler/placement/allocate.h"
#include "sim/board/compute_grid.h"
#include "sim/board/mesh.h"

namespace tensim::compiler {
namespace {

using namespace codegen;
using Blanks = std::map<std::string, std::string, std::less<>>;

// In one pass, so that nothing which is filled in is taken for a blank.
std::string filled(std::string_view text, const Blanks& blanks) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t end = text[at] == '@' ? text.find('@', at + 1) : std::string_view::npos;
    const auto blank = end == std::string_view::npos ? blanks.end() : blanks.find(text.substr(at + 1, end - at - 1));
    if (blank == blanks.end()) {
      result += text[at];
    } else {
      result += blank->second;
      at = end;
    }
  }
  return result;
}

class Filler {
 public:
  explicit Filler(Language language) : is_python_(language == Language::Python) {}

  [[nodiscard]] std::string lines(const std::vector<Code>& statements, size_t depth, const char* ending = "") const {
    std::string text;
    for (const Code& statement : statements)
      text += wrapped((is_python_ ? statement.python : statement.cpp) + ending, depth * (is_python_ ? 4 : 2));
    return text;
  }

  [[nodiscard]] std::string signature(const std::vector<Code>& parameters) const {
    std::vector<Code> all = {both("device"), both("weights")};
    std::vector<Code> names;
    for (const Code& parameter : parameters) {
      names.push_back(only_cpp(fmt::format("[[maybe_unused]] auto& {} = inputs[{}];", parameter.cpp, names.size())));
      all.push_back(parameter);
    }
    return is_python_ ? lines({call(both("def forward"), all)}, 0, ":") : lines(names, 1);
  }

  [[nodiscard]] std::string saves(const std::vector<Declared>& results, bool on_mesh) const {
    std::vector<Code> statements;
    for (const auto& [type, sizes, sharding] : results) {
      const std::string index = std::to_string(statements.size());
      const std::string numpy_type = to_string(type == kernels::HostType::BFloat16 ? kernels::HostType::Float32 : type);
      const Code output = both("outputs[" + index + "]");
      const Code values =
          on_mesh ? call(both("joined"), {output, sharding_code(sharding), only_cpp(integers(sizes, "Sizes").cpp)})
                  : Code{"ttnn.to_torch(" + output.python + ")", output.cpp};
      statements.push_back(call(both("save"), {values, both("folder / \"output_" + index + ".npy\""),
                                               integers(sizes, "Sizes"), only_python(quoted(numpy_type).python)}));
    }
    return lines(statements, 1, is_python_ ? "" : ";");
  }

 private:
  bool is_python_;
};

// The dispatcher's commands for each op. Its runtime arguments take most of them.
int64_t trace_region_size(const Executable& executable) {
  constexpr int64_t kEach = int64_t{128} << 10;
  int64_t size = 8 * kEach;
  for (const Step& step : executable.steps) size += std::ssize(step.device_ops) * kEach;
  return size;
}

// The arguments of a DispatchCoreConfig. TTNN's default depends on the card, and so would the grid.
std::string dispatch_arguments(const sim::Board& board, Language language) {
  const auto name = [&](std::string_view type, std::string_view value) {
    return language == Language::Python ? fmt::format("ttnn.{}.{}", type, value)
                                        : fmt::format("tt::tt_metal::{}::{}", type, value);
  };
  const sim::DispatchCores cores = sim::dispatch_cores_for_grid(board);
  if (cores == sim::DispatchCores::Ethernet) return name("DispatchCoreType", "ETH");
  return name("DispatchCoreType", "WORKER") + ", " +
         name("DispatchCoreAxis", cores == sim::DispatchCores::Row ? "ROW" : "COL");
}

// The fabric starts only on all of a board's chips.
Blanks mesh_blanks(const Executable& executable, const sim::Board& board) {
  const auto sides = [](MeshShape mesh) { return fmt::format("{}, {}", mesh.rows, mesh.columns); };
  const bool has_ring = std::ranges::any_of(executable.instructions, [](const Instruction& instruction) {
    const auto* work = std::get_if<kernels::DeviceWork>(&instruction.computation.work);
    return work != nullptr && group_of(work->call) != nullptr && group_of(work->call)->ring;
  });
  return {{"mesh", sides(executable.mesh)},
          {"chips", std::to_string(executable.mesh.chips())},
          {"board_mesh", sides(sim::fit_mesh(board, executable.mesh).whole)},
          {"fabric", has_ring ? "FABRIC_1D_RING" : "FABRIC_1D"}};
}

}  // namespace

GeneratedProgram generate(const Executable& executable, const sim::Board& board, const CodegenOptions& options) {
  const Body body = write_body(executable, board, options);
  const Frame frame = options.language == Language::Python ? python_frame() : cpp_frame();
  const Filler filler(options.language);
  const Code memories = list(body.input_memories);
  Blanks blanks = {
      {"mark", std::string(kGeneratedMark)},
      {"signpost", std::string(kIterationSignpost)},
      {"title", fmt::format("{} for {}", comment_text(executable.name), comment_text(board.name))},
      {"architecture", boost::to_upper_copy(identifier(board.architecture))},
      {"columns", std::to_string(board.grid.x)},
      {"rows", std::to_string(board.grid.y)},
      {"dispatch_cores", dispatch_arguments(board, options.language)},
      {"l1_small", std::to_string(l1_small_size(executable).count)},
      {"trace_region", std::to_string(options.traced ? trace_region_size(executable) : 0)},
      {"configs", filler.lines(body.configs.definitions(), 0)},
      {"prepare", filler.lines(body.prepare, 1)},
      {"signature", filler.signature(body.parameters)},
      {"forward", filler.lines(body.forward, 1)},
      {"host_inputs", filler.lines(body.host_inputs, 2, ",")},
      {"memories", filler.lines({{"memories = " + memories.python,
                                  "const std::vector<ttnn::MemoryConfig> memories = " + memories.cpp + ";"}},
                                1)},
      {"saves", filler.saves(executable.declared_results, executable.mesh.chips() > 1)},
      {"op_includes", includes(false)},
      {"collective_includes", includes(true)},
      {"helpers", ""}};
  blanks.merge(mesh_blanks(executable, board));
  for (const auto& [blank, text] : executable.mesh.chips() > 1 ? frame.for_mesh : frame.for_one_chip)
    blanks[std::string(blank)] = filled(text, blanks);
  blanks["iteration"] = filled(options.traced ? frame.traced_iteration : frame.plain_iteration, blanks);
  for (const auto& [start, text] : frame.helpers) {
    if (boost::contains(blanks["prepare"], start) || boost::contains(blanks["forward"], start))
      blanks["helpers"] += filled(text, blanks);
  }
  GeneratedProgram program{.tensors = body.files};
  for (const auto& [file, text] : frame.files)
    program.texts.push_back({std::string(file), filled(text, blanks), text.starts_with("#!")});
  return program;
}

}  // namespace tensim::compiler
