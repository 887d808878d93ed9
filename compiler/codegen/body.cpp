#include "compiler/codegen/body.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "compiler/codegen/invocations.h"
#include "kernels/conv/conv2d/op.h"

namespace tensim::compiler::codegen {
namespace {

using kernels::DeviceWork;
using kernels::PrepareConvWeights;
using kernels::Site;
using kernels::TensorSpec;

// A statement, before the tensors that die in it are freed.
struct Line {
  std::string comment;
  Code statement;
  std::vector<TensorId> tensors;
};

const DeviceWork* convolution_of(const Instruction& instruction) {
  const auto* work = std::get_if<DeviceWork>(&instruction.computation.work);
  return work != nullptr && work->call.is<kernels::Conv2d>() ? work : nullptr;
}

bool prepares_weights(const Instruction& instruction) {
  return std::holds_alternative<PrepareConvWeights>(instruction.computation.work);
}

class BodyWriter {
 public:
  BodyWriter(const Executable& executable, const sim::Board& board, const CodegenOptions& options)
      : executable_(executable), board_(board), options_(options), facts_(executable.tensors.size()) {
    for (const TensorId id : executable.results) facts_[id].on_device = facts_[id].read_each_time = true;
    for (const Instruction& instruction : executable.instructions) study(instruction);
    for (const std::vector<Step>* steps : {&executable.setup_steps, &executable.steps}) {
      for (const Step& step : *steps) {
        if (step.device_ops.empty()) facts_[step.inputs[0]].shared = facts_[step.outputs[0]].shared = true;
        // A move has freed its operand already.
        if (step.call.traits().in_place && step.inputs[0] != step.outputs[0]) facts_[step.inputs[0]].shared = true;
      }
    }
  }

  Body write() {
    for (const TensorId id : executable_.arguments) {
      if (is_resident(id)) continue;
      facts_[id].defined = true;
      body_.parameters.push_back(variable(id));
      body_.host_inputs.push_back(loaded(id, options_.with_tensors));
      body_.input_memories.push_back(body_.configs.memory(spec(id).memory));
    }
    for (const Instruction& instruction : executable_.instructions) {
      try {
        add(instruction);
      } catch (const Error& error) {
        fault(instruction, error.what());
      }
    }
    if (!faults_.empty()) throw Error("{} cannot be written for TTNN:\n{}", executable_.name, fmt::join(faults_, "\n"));
    std::vector<Code> results;
    results.reserve(executable_.results.size());
    for (const TensorId id : executable_.results) results.push_back(read(id));
    body_.prepare = with_frees(prepare_);
    body_.forward = with_frees(forward_);
    body_.forward.push_back({"return " + list(results).python, "return " + list(results).cpp + ";"});
    return std::move(body_);
  }

 private:
  struct Facts {
    const Instruction* maker = nullptr;  // Unset for an argument.
    bool on_device = false;              // Otherwise only the host reads it, to prepare a convolution.
    bool read_each_time = false;
    bool shared = false;  // With a view.
    bool defined = false;
  };

  void study(const Instruction& instruction) {
    for (size_t place = 0; place < instruction.inputs.size(); ++place) {
      Facts& facts = facts_[instruction.inputs[place]];
      const bool by_host = prepares_weights(instruction) || (convolution_of(instruction) != nullptr && place > 0);
      facts.on_device |= !by_host;
      facts.read_each_time |= !instruction.evaluated_once && (!by_host || prepares_weights(instruction));
    }
    for (const TensorId id : instruction.outputs) {
      if (std::ranges::count(instruction.inputs, id) == 0) facts_[id].maker = &instruction;
    }
  }

  [[nodiscard]] const TensorSpec& spec(TensorId id) const { return executable_.tensors[id].spec; }

  [[nodiscard]] bool is_resident(TensorId id) const {
    const TensorRole role = executable_.tensors[id].role;
    return role == TensorRole::Parameter || role == TensorRole::Constant;
  }

  // The number keeps it apart from every keyword, and from other tensors of the same name.
  [[nodiscard]] std::string word(TensorId id) const {
    return fmt::format("{}_{}", identifier(executable_.tensors[id].name), id);
  }

  static Code kept(const std::string& word) { return both(fmt::format("weights[\"{}\"]", word)); }

  [[nodiscard]] Code variable(TensorId id) const {
    return is_resident(id) && facts_[id].read_each_time ? kept(word(id)) : both(word(id));
  }

  [[nodiscard]] const Declared* split_argument(TensorId id) const {
    const auto found = std::ranges::find(executable_.arguments, id);
    if (found == executable_.arguments.end()) return nullptr;
    const Declared& declared = executable_.declared_arguments[found - executable_.arguments.begin()];
    return declared.sharding != kernels::kReplicated ? &declared : nullptr;
  }

  // A tensor on the host.
  Code loaded(TensorId id, bool from_file) {
    const TensorSpec& tensor = spec(id);
    if (from_file) body_.files.push_back({word(id), id});
    if (const Declared* split = from_file ? split_argument(id) : nullptr) {
      return call(both("load_split"), {quoted(word(id)), integers(split->shape, "Sizes"), dtype(tensor.dtype),
                                       layout(tensor.layout), sharding_code(split->sharding)});
    }
    const bool is_raw = is_resident(id) && !facts_[id].on_device;
    return call(both(from_file ? "load" : "ones"),
                {from_file ? quoted(word(id)) : Code(), shape(tensor.shape), dtype(tensor.dtype),
                 layout(is_raw ? kernels::Layout::RowMajor : tensor.layout)});
  }

  Code uploaded(TensorId id, const Code& on_host) {
    if (!facts_[id].on_device) return on_host;
    return call(name("ttnn.to_device", "ttnn::operations::core::to_device"),
                {on_host, both("device"), body_.configs.memory(spec(id).memory)});
  }

  // An argument is loaded when it is first read, so that the raw weights are never all in memory at once.
  Code read(TensorId id) {
    if (!facts_[id].defined) assign(prepare_, "", {id}, uploaded(id, loaded(id, options_.with_tensors)), {});
    return variable(id);
  }

  static Code assignment(const Code& target, const Code& value) {
    return {target.python + " = " + value.python,
            fmt::format("{}{} = {};", target.cpp.starts_with("weights[") ? "" : "auto ", target.cpp, value.cpp)};
  }

  void assign(std::vector<Line>& lines, const std::string& comment, const std::vector<TensorId>& targets,
              const Code& value, std::vector<TensorId> tensors) {
    tensors.insert(tensors.end(), targets.begin(), targets.end());
    if (facts_[targets[0]].defined) {
      lines.push_back({comment, {value.python, value.cpp + ";"}, tensors});
      return;
    }
    std::vector<std::string> words;
    for (const TensorId id : targets) {
      facts_[id].defined = true;
      words.push_back(word(id));
    }
    const std::string several = fmt::format("{}", fmt::join(words, ", "));
    const Code target = targets.size() == 1 ? variable(targets[0]) : Code{several, "[" + several + "]"};
    lines.push_back({comment, assignment(target, value), tensors});
    for (const TensorId id : targets) {
      if (targets.size() > 1 && variable(id).python != word(id))
        lines.push_back({"", assignment(variable(id), both(word(id)))});
    }
  }

  void fault(const Instruction& instruction, const std::string& cause) {
    constexpr size_t kMostListed = 20;
    const Source& source = instruction.source;
    if (faults_.size() < kMostListed)
      faults_.insert(fmt::format("  {}: {} ({}): {}", source.location, instruction.ttnn_op, source.name, cause));
  }

  void note_host_work(const Instruction& instruction, bool each_time, const char* what) {
    if (each_time && options_.traced)
      fault(instruction, fmt::format("the host {} in each iteration, which a trace cannot hold", what));
  }

  void add(const Instruction& instruction) {
    // Each convolution that reads them prepares them its own way. Any other op takes a pointwise one's as a matrix.
    if (prepares_weights(instruction) && !facts_[instruction.outputs[0]].on_device) return;
    const Source& source = instruction.source;
    const std::string comment = comment_text(source.name + " " + source.location);
    std::vector<Line>& lines = instruction.evaluated_once ? prepare_ : forward_;
    const auto* work = std::get_if<DeviceWork>(&instruction.computation.work);
    if (work == nullptr) {
      note_host_work(instruction, !instruction.evaluated_once, "makes this tensor");
      const TensorId id = instruction.outputs[0];
      const Code value = prepares_weights(instruction)
                             ? uploaded(id, call(both("as_matrix"), {raw_weights(instruction), shape(spec(id).shape),
                                                                     dtype(spec(id).dtype)}))
                             : constant(instruction);
      assign(lines, comment, instruction.outputs, value, instruction.inputs);
      return;
    }
    Site site{instruction.ttnn_op.substr(instruction.ttnn_op.find('.') + 1), work->call, {}, board_};
    std::vector<TensorId> inputs = instruction.inputs;
    if (convolution_of(instruction) != nullptr) {
      for (const TensorId id : inputs) site.inputs.push_back(tensor_for(id == inputs[0] ? read(id) : Code(), spec(id)));
      for (size_t place = 1; place < inputs.size(); ++place)
        site.inputs[place] = tensor_for(prepared(instruction, site, place), spec(inputs[place]));
      inputs.resize(1);
    } else {
      for (const TensorId id : inputs) site.inputs.push_back(tensor_for(read(id), spec(id)));
    }
    const Code value = spell(invocation_of(site), body_.configs);
    const bool reads_back = value.python.find("slice_at(") != std::string::npos ||
                            value.python.find("first_position(") != std::string::npos;
    note_host_work(instruction, reads_back && !instruction.evaluated_once, "reads a position from the device");
    assign(lines, comment, instruction.outputs, value, inputs);
  }

  Code constant(const Instruction& instruction) {
    const TensorId id = instruction.outputs[0];
    const auto* sequence = std::get_if<kernels::Sequence>(&instruction.computation.work);
    const auto* data = std::get_if<kernels::Constant>(&instruction.computation.work);
    const TensorSpec& tensor = spec(id);
    const bool is_splat = sequence != nullptr && sequence->step == 0;
    if (!is_splat || (is_integer(tensor.dtype) && sequence->start > INT32_MAX))
      return uploaded(id, loaded(id, data == nullptr || !data->array.bytes.empty() || options_.with_tensors));
    return uploaded(
        id, call(name("ttnn.full"), {shape(tensor.shape), number(sequence->start, tensor.dtype),
                                     keyword("dtype", dtype(tensor.dtype)), keyword("layout", layout(tensor.layout))}));
  }

  // On the host, and scaled.
  Code raw_weights(const Instruction& maker) {
    const Code weights = read(maker.inputs[0]);
    if (maker.inputs.size() == 1) return call(both("on_host"), {weights});
    // A transposed convolution's weights have the output channels second, within each group.
    const auto& how = std::get<PrepareConvWeights>(maker.computation.work);
    const kernels::Shape& raw = spec(maker.inputs[0]).shape;
    const kernels::Shape sizes =
        how.transposed ? kernels::Shape{how.groups, raw[0] / how.groups, raw[1]} : kernels::Shape{1, 1, raw[0]};
    return call(both("scaled"), {weights, read(maker.inputs[1]), integers(sizes, "Sizes")});
  }

  Code prepared_weights(const Site& conv, const Instruction& maker) {
    const kernels::TensorRef raw = tensor_for(raw_weights(maker), spec(maker.inputs[0]));
    return spell(weights_preparation(conv, std::get<PrepareConvWeights>(maker.computation.work), raw), body_.configs);
  }

  Code prepared_bias(const Site& conv, TensorId id) {
    // The convolution wants it in the format of its weights, and this call cannot make a block format.
    const kernels::DataType wanted = conv.call.input(kernels::Conv2d::Weight).dtype;
    const kernels::DataType format = is_block_float(wanted) ? kernels::DataType::BFloat16 : wanted;
    const kernels::TensorRef raw = tensor_for(call(both("on_host"), {read(id)}), spec(id));
    Code bias = spell(bias_preparation(conv, raw, format), body_.configs);
    if (format == wanted) return bias;
    // A cast on the device would drop the padding that uneven shards need.
    const Code fetched =
        call(name("ttnn.from_device", "ttnn::operations::core::from_device"), {bias, keyword("blocking", flag(true))});
    return call(name("ttnn.to_device", "ttnn::operations::core::to_device"),
                {call(name("ttnn.typecast"), {fetched, dtype(wanted)}), both("device"), body_.configs.memory({})});
  }

  // A convolution's weights, or its bias.
  Code prepared(const Instruction& conv, const Site& site, size_t place) {
    const TensorId id = conv.inputs[place];
    const Instruction* const maker = facts_[id].maker;
    const std::vector<TensorId> sources = place == 1 ? maker->inputs : std::vector{id};
    const Code value = place == 1 ? prepared_weights(site, *maker) : prepared_bias(site, id);
    const std::string own = fmt::format("{}_{}", word(conv.outputs[0]), place == 1 ? "weights" : "bias");
    const Code target = is_resident(id) ? kept(own) : both(own);
    note_host_work(conv, !is_resident(id), "prepares its weights or its bias");
    (is_resident(id) ? prepare_ : forward_).push_back({"", assignment(target, value), sources});
    return target;
  }

  [[nodiscard]] bool is_temporary(TensorId id) const {
    if (is_resident(id)) return !facts_[id].read_each_time;
    return facts_[id].maker != nullptr && std::ranges::count(executable_.results, id) == 0;
  }

  // Without force, TTNN frees a buffer only with its last owner. A name that may share one is dropped instead.
  [[nodiscard]] Code freed(TensorId id) const {
    if (facts_[id].shared || !facts_[id].on_device) return {"del " + word(id), word(id) + " = {};"};
    return {fmt::format("ttnn.deallocate({}, force=False)", word(id)), word(id) + ".deallocate(false);"};
  }

  [[nodiscard]] std::vector<Code> with_frees(const std::vector<Line>& lines) const {
    std::map<TensorId, const Line*> last_uses;
    for (const Line& line : lines) {
      for (const TensorId id : line.tensors) last_uses[id] = &line;
    }
    std::vector<Code> statements;
    std::string comment;
    for (const Line& line : lines) {
      if (!line.comment.empty() && std::exchange(comment, line.comment) != line.comment)
        statements.push_back({"# " + comment, "// " + comment});
      statements.push_back(line.statement);
      for (const TensorId id : std::set(line.tensors.begin(), line.tensors.end())) {
        if (last_uses[id] == &line && is_temporary(id)) statements.push_back(freed(id));
      }
    }
    return statements;
  }

  const Executable& executable_;
  const sim::Board& board_;
  const CodegenOptions& options_;
  std::vector<Facts> facts_;
  std::vector<Line> prepare_;
  std::vector<Line> forward_;
  std::set<std::string> faults_;
  Body body_;
};

}  // namespace

Body write_body(const Executable& executable, const sim::Board& board, const CodegenOptions& options) {
  return BodyWriter(executable, board, options).write();
}

}  // namespace tensim::compiler::codegen
