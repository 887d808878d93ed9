// Compiling and executing. An execution computes values; its time is simulated only when someone asks.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <protozero/pbf_reader.hpp>

#include "runtime/compiled_program.h"
#include "runtime/pjrt/objects.h"
#include "runtime/pjrt/plugin.h"
#include "runtime/pjrt/queue.h"
#include "sim/error.h"

namespace tensim::runtime::pjrt {
namespace {

using kernels::HostArray;

struct Compiled {
  explicit Compiled(const Translation& given)
      : options(given.options),
        simulations(given.board, options.parallelism),
        program(compiler::import_stablehlo(given.name, given.text), simulations, options) {
    for (const compiler::HostValue& result : program.program().results) {
      types.push_back(buffer_type(result.declared.type));
      sizes.insert(sizes.end(), result.declared.shape.begin(), result.declared.shape.end());
      ranks.push_back(result.declared.shape.size());
      give(kMemoryKind, kinds.emplace_back(), kind_sizes.emplace_back());
    }
  }

  RunOptions options;
  Simulations simulations;
  CompiledProgram program;
  std::string text;   // Only for torch_xla, which asks for it back. JAX would spend time on it for nothing.
  std::mutex timing;  // For the next two, and the simulations.
  Course timed_course;
  std::shared_ptr<Profile> profile;
  // Its results, as PJRT lists them.
  std::vector<PJRT_Buffer_Type> types;
  std::vector<int64_t> sizes;
  std::vector<size_t> ranks;
  std::vector<const char*> kinds;
  std::vector<size_t> kind_sizes;
};

struct Shared {
  std::function<Translation(const Submission&)> reader;
  std::atomic<bool> stopping;
  std::mutex mutex;  // For the rest.
  std::shared_ptr<Compiled> last;
  Course last_course;
  uint64_t executions = 0;  // That have been queued. One is the last only if no later call has come from elsewhere.
  uint64_t forgotten = 0;
};

Shared& shared() {
  static auto* const state = new Shared;
  return *state;
}

}  // namespace
}  // namespace tensim::runtime::pjrt

struct PJRT_Executable {
  std::shared_ptr<tensim::runtime::pjrt::Compiled> compiled;
};

struct PJRT_LoadedExecutable : PJRT_Executable {
  std::atomic<bool> deleted;
};

namespace tensim::runtime::pjrt {
namespace {

// JAX takes optimization_level for XLA's option of that name, and moves it to executable_build_options. There 0 is
// left out, and XLA's own levels start at 9.
std::optional<int64_t> level_in(std::string_view bytes) {
  constexpr int kBuildOptions = 3;
  constexpr int kLevel = 24;
  protozero::pbf_reader all(bytes.data(), bytes.size());
  protozero::pbf_reader build = all.next(kBuildOptions) ? all.get_message() : protozero::pbf_reader();
  const int64_t level = build.next(kLevel) ? build.get_int64() : 0;
  return level != 0 && level % 10 != 9 ? std::optional(level) : std::nullopt;
}

// From XLA's CompileOptionsProto: its map env_option_overrides, whose values are a string, bool, int or double.
std::vector<std::pair<std::string, std::string>> options_in(std::string_view bytes) {
  constexpr int kOverrides = 7;
  std::vector<std::pair<std::string, std::string>> options;
  if (const std::optional<int64_t> level = level_in(bytes))
    options.emplace_back("optimization_level", std::to_string(*level));
  for (protozero::pbf_reader all(bytes.data(), bytes.size()); all.next(kOverrides);) {
    auto& [name, value] = options.emplace_back();
    for (protozero::pbf_reader entry = all.get_message(); entry.next();) {
      if (entry.tag() == 1) {
        name = entry.get_string();
      } else if (protozero::pbf_reader field = entry.get_message(); field.next()) {
        value = field.tag() == 1   ? field.get_string()
                : field.tag() == 4 ? fmt::format("{}", field.get_double())
                                   : std::to_string(field.get_int64());
      }
    }
  }
  return options;
}

void compile(PJRT_Client_Compile_Args& args) {
  if (!shared().reader) throw Error("this plugin is loaded by the tensim package, which reads its programs");
  const PJRT_Program& program = *args.program;
  const Translation given = shared().reader({{program.code, program.code_size},
                                             {program.format, program.format_size},
                                             options_in({args.compile_options, args.compile_options_size})});
  const auto compiled = std::make_shared<Compiled>(given);
  if (std::string_view(program.format, program.format_size) == "hlo") compiled->text = given.text;
  args.executable = new PJRT_LoadedExecutable{{compiled}};
}

PJRT_Error* give_program(const Compiled& compiled, PJRT_Program& program) {
  if (compiled.text.empty()) return new PJRT_Error{PJRT_Error_Code_UNIMPLEMENTED, "the program is not kept"};
  give("mlir", program.format, program.format_size);
  if (program.code != nullptr) compiled.text.copy(program.code, program.code_size);
  program.code_size = compiled.text.size();
  return nullptr;
}

// Values come back with bfloat16 widened.
void store(const HostArray& array, kernels::HostType type, std::vector<std::byte>& bytes) {
  if (type == array.type) {
    bytes.assign(array.bytes.begin(), array.bytes.end());
    return;
  }
  bytes.resize(array.bytes.size() / 2);
  for (size_t place = 0; place < bytes.size(); place += 2) std::memcpy(&bytes[place], &array.bytes[2 * place + 2], 2);
}

struct Execution {
  std::shared_ptr<Compiled> compiled;
  uint64_t number = 0;
  std::vector<PJRT_Buffer::Held> inputs;
  std::vector<PJRT_Buffer::Held> outputs;
  std::shared_ptr<Completion> done = std::make_shared<Completion>();

  Completion::Outcome compute() const {  // NOLINT(modernize-use-nodiscard)
    const compiler::HostProgram& program = compiled->program.program();
    std::vector<HostArray> arguments;
    for (size_t index = 0; index < inputs.size(); ++index) {
      if (const Completion::Outcome& earlier = inputs[index]->ready->wait()) return earlier;
      const compiler::Declared& declared = program.arguments[index].declared;
      arguments.push_back({declared.shape, declared.type, inputs[index]->bytes});
    }
    Course course;
    const std::vector<HostArray> results = compiled->program.run(arguments, course, shared().stopping);
    for (size_t index = 0; index < outputs.size(); ++index)
      store(results[index], program.results[index].declared.type, outputs[index]->bytes);
    const std::scoped_lock lock(shared().mutex);
    if (number > shared().forgotten)
      std::tie(shared().last, shared().last_course) = std::pair(compiled, std::move(course));
    return std::nullopt;
  }

  void operator()() const {
    Completion::Outcome outcome;
    try {
      outcome = compute();
    } catch (const std::exception& error) {
      outcome = {.message = error.what()};
    }
    done->finish(outcome);
  }
};

void execute(PJRT_LoadedExecutable_Execute_Args& args) {
  const compiler::HostProgram& program = args.executable->compiled->program.program();
  if (args.executable->deleted) throw Error("{} has been deleted", program.name);
  if (args.num_devices != 1 || args.num_args != program.arguments.size())
    throw Error("{} takes {} buffers on one device", program.name, program.arguments.size());
  Execution execution{args.executable->compiled};
  const std::span buffers(args.argument_lists[0], args.num_args);
  for (size_t index = 0; index < buffers.size(); ++index) {
    const compiler::HostValue& argument = program.arguments[index];
    if (buffers[index]->shape != argument.declared.shape || buffers[index]->type != buffer_type(argument.declared.type))
      throw Error("{} of {} has another shape or type than it was compiled for", argument.name, program.name);
    execution.inputs.push_back(buffers[index]->held());
  }
  const std::span kept(args.options->non_donatable_input_indices, args.options->num_non_donatable_input_indices);
  for (size_t index = 0; index < buffers.size(); ++index) {
    if (program.arguments[index].donated && std::ranges::count(kept, index) == 0)
      buffers[index]->storage.store(nullptr);
  }
  for (size_t index = 0; index < program.results.size(); ++index) {
    const compiler::Declared& declared = program.results[index].declared;
    execution.outputs.push_back(std::make_shared<Storage>(execution.done));
    args.output_lists[0][index] = new PJRT_Buffer{buffer_type(declared.type), declared.shape, execution.outputs.back()};
  }
  if (args.device_complete_events != nullptr) args.device_complete_events[0] = new PJRT_Event{execution.done};
  {
    const std::scoped_lock lock(shared().mutex);
    execution.number = ++shared().executions;
  }
  Queue::of_device().add(std::move(execution));
}

}  // namespace

void define_executables(PJRT_Api& api) {
  define(api.PJRT_Client_Compile, [](auto& args) { compile(args); });
  define(api.PJRT_LoadedExecutable_Execute, [](auto& args) { execute(args); });
  define(api.PJRT_LoadedExecutable_Destroy, [](auto& args) { delete args.executable; });
  define(api.PJRT_LoadedExecutable_Delete, [](auto& args) { args.executable->deleted = true; });
  define(api.PJRT_LoadedExecutable_IsDeleted, [](auto& args) { args.is_deleted = args.executable->deleted; });
  define(api.PJRT_LoadedExecutable_GetExecutable,
         [](auto& args) { args.executable = new PJRT_Executable{args.loaded_executable->compiled}; });
  define(api.PJRT_Executable_Destroy, [](auto& args) { delete args.executable; });
  define(api.PJRT_Executable_Name, [](auto& args) {
    give(args.executable->compiled->program.program().name, args.executable_name, args.executable_name_size);
  });
  define(api.PJRT_Executable_OptimizedProgram,
         [](auto& args) { return give_program(*args.executable->compiled, *args.program); });
  define(api.PJRT_Executable_NumReplicas, [](auto& args) { args.num_replicas = 1; });
  define(api.PJRT_Executable_NumPartitions, [](auto& args) { args.num_partitions = 1; });
  define(api.PJRT_Executable_NumOutputs,
         [](auto& args) { args.num_outputs = args.executable->compiled->types.size(); });
  define(api.PJRT_Executable_SizeOfGeneratedCodeInBytes, [](auto& args) { args.size_in_bytes = 0; });
  define(api.PJRT_Executable_OutputElementTypes, [](auto& args) {
    Compiled& compiled = *args.executable->compiled;
    std::tie(args.output_types, args.num_output_types) = std::pair(compiled.types.data(), compiled.types.size());
  });
  define(api.PJRT_Executable_OutputDimensions, [](auto& args) {
    const Compiled& compiled = *args.executable->compiled;
    std::tie(args.num_outputs, args.dims, args.dim_sizes) =
        std::tuple(compiled.ranks.size(), compiled.sizes.data(), compiled.ranks.data());
  });
  define(api.PJRT_Executable_OutputMemoryKinds, [](auto& args) {
    const Compiled& compiled = *args.executable->compiled;
    std::tie(args.num_outputs, args.memory_kinds, args.memory_kind_sizes) =
        std::tuple(compiled.kinds.size(), compiled.kinds.data(), compiled.kind_sizes.data());
  });
}

void set_reader(std::function<Translation(const Submission&)> reader) { shared().reader = std::move(reader); }

std::shared_ptr<Profile> last_profile() {
  Queue::of_device().drain();
  std::unique_lock lock(shared().mutex);
  const std::shared_ptr<Compiled> last = shared().last;
  Course course = shared().last_course;
  lock.unlock();
  if (!last) return nullptr;
  const std::scoped_lock timing(last->timing);
  if (!last->profile || course != last->timed_course) {
    last->profile = std::make_shared<Profile>(run(last->program.along(&course), last->simulations, last->options));
    last->timed_course = std::move(course);
  }
  return last->profile;
}

void forget_last_profile() {
  const std::scoped_lock lock(shared().mutex);
  shared().last.reset();
  shared().forgotten = shared().executions;
}

void shut_down() {
  shared().stopping = true;
  Queue::of_device().drain();
}

}  // namespace tensim::runtime::pjrt
