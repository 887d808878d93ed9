// Preloaded into TTNN, it appends a line of JSON to $TTNN_KERNEL_LOG for each program that a graph capture sees.
// The wheel has no headers for these private classes, so the symbols and layouts here are those of ttnn 0.81.1.

#include <dlfcn.h>
#include <array>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tt::tt_metal {

class IDevice;
struct ProgramImpl;
struct Program {
  std::shared_ptr<ProgramImpl> implementation;
};

}  // namespace tt::tt_metal

namespace {

using tt::tt_metal::Program;
using tt::tt_metal::ProgramImpl;

struct CircularBuffer;
struct CoreRangeSet;
struct DataflowBuffer;
struct Kernel;
struct Scratchpad {
  std::string name;
  uint32_t bytes;
  std::array<char, 60> rest;
};
struct Core {
  size_t x, y;
  auto operator<=>(const Core&) const = default;
};
using Words = std::span<const uint32_t>;
using NamedWords = std::unordered_map<std::string, uint32_t>;
template <class... Items>
using Visitor = std::function<void(const Items&...)>;

constexpr uint32_t kTensixCores = 0;
// Offsets of fields that have no accessor. Kernel::name reads the first, and GraphTracker::track_program the rest.
constexpr size_t kKernelPath = 0x78, kKernelCores = 0xe8, kKernelScratchpads = 0x220;
constexpr size_t kBufferCores = 0x10, kBufferEntrySize = 0x28, kBufferEntries = 0x2c;
constexpr size_t kBufferBorrows = 0x72, kBufferIsAlias = 0xfc;

template <class Field>
const Field& field(const void* object, size_t offset) {
  return *reinterpret_cast<const Field*>(static_cast<const char*>(object) + offset);
}

// Python loads TTNN's libraries late and privately, so the linker cannot bind these.
template <class Signature>
Signature* metal(const char* symbol) {
  static void* const library = dlopen("libtt_metal.so", RTLD_NOW | RTLD_NOLOAD);
  void* const found = library ? dlsym(library, symbol) : nullptr;
  if (!found) {
    std::cerr << "kernel_log: libtt_metal.so has no " << symbol << ". It is written for ttnn 0.81.1.\n";
    std::abort();
  }
  return reinterpret_cast<Signature*>(found);
}

// Control characters become spaces: some defines span lines.
std::string text(std::string given) {
  for (char& letter : given) {
    if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
  }
  std::ostringstream out;
  out << std::quoted(given);
  return out.str();
}

void write_words(std::ostream& out, Words words) {
  out << '[';
  for (const char* comma = ""; const uint32_t word : words) out << std::exchange(comma, ",") << word;
  out << ']';
}

void write_defines(std::ostream& out, Kernel* kernel) {
  const char* comma = "";
  out << R"(,"defines":{)";
  metal<void(Kernel*, Visitor<std::string, std::string>)>(
      "_ZNK2tt8tt_metal6Kernel15process_definesESt8functionIFvRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
      "SA_EE")(kernel, [&](const std::string& name, const std::string& value) {
    out << std::exchange(comma, ",") << text(name) << ':' << text(value);
  });
  out << '}';
}

void write_compile_time_args(std::ostream& out, Kernel* kernel) {
  std::vector<uint32_t> positional;
  metal<void(Kernel*, Visitor<std::vector<uint32_t>>)>(
      "_ZNK2tt8tt_metal6Kernel25process_compile_time_argsESt8functionIFvRKSt6vectorIjSaIjEEEE")(
      kernel, [&](const std::vector<uint32_t>& words) { positional = words; });
  std::map<std::string, uint32_t> named;
  metal<void(Kernel*, Visitor<NamedWords>)>(
      "_ZNK2tt8tt_metal6Kernel31process_named_compile_time_argsESt8functionIFvRKSt13unordered_mapINSt7__cxx1112basic_"
      "stringIcSt11char_traitsIcESaIcEEEjSt4hashIS9_ESt8equal_toIS9_ESaISt4pairIKS9_jEEEEE")(
      kernel, [&](const NamedWords& words) { named.insert(words.begin(), words.end()); });
  out << R"(,"compile_time_args":)";
  write_words(out, positional);
  out << R"(,"named_args":{)";
  for (const char* comma = ""; const auto& [name, word] : named)
    out << std::exchange(comma, ",") << text(name) << ':' << word;
  out << '}';
}

void write_runtime_args(std::ostream& out, Kernel* kernel, const std::set<Core>& cores) {
  const auto common = metal<Words&(Kernel*)>("_ZN2tt8tt_metal6Kernel24common_runtime_args_dataEv");
  const auto own = metal<Words&(Kernel*, const Core&)>("_ZN2tt8tt_metal6Kernel17runtime_args_dataERKNS_7xy_pairE");
  out << R"(,"common_runtime_args":)";
  write_words(out, common(kernel));
  out << R"(,"runtime_args":[)";
  for (const char* comma = ""; const Core& core : cores) {
    out << std::exchange(comma, ",");
    write_words(out, own(kernel, core));
  }
  out << ']';
}

const std::set<Core>& cores_of(Kernel* kernel) {
  return metal<const std::set<Core>&(Kernel*)>("_ZNK2tt8tt_metal6Kernel13logical_coresEv")(kernel);
}

void write_cores(std::ostream& out, const std::set<Core>& cores) {
  out << R"(,"cores":[)";
  for (const char* comma = ""; const Core& core : cores)
    out << std::exchange(comma, ",") << '[' << core.x << ',' << core.y << ']';
  out << ']';
}

void write_kernel(std::ostream& out, Kernel* kernel) {
  const std::set<Core>& cores = cores_of(kernel);
  out << R"({"file":)" << text(field<std::string>(kernel, kKernelPath));
  write_cores(out, cores);
  write_defines(out, kernel);
  write_compile_time_args(out, kernel);
  write_runtime_args(out, kernel, cores);
  out << '}';
}

struct Buffer {
  const char* kind;
  uint32_t bytes;
  bool in_tensor;  // It is a tensor's shard, so it takes no L1 of its own.
  const CoreRangeSet* cores;
};

void add_circular_buffers(std::vector<Buffer>& buffers, Program* program) {
  using List = std::vector<std::shared_ptr<CircularBuffer>>;
  for (const auto& each : metal<List(Program*)>("_ZNK2tt8tt_metal7Program16circular_buffersEv")(program)) {
    buffers.push_back(
        {"circular", metal<uint32_t(CircularBuffer*)>("_ZNK2tt8tt_metal14CircularBuffer4sizeEv")(each.get()),
         metal<bool(CircularBuffer*)>("_ZNK2tt8tt_metal14CircularBuffer18globally_allocatedEv")(each.get()),
         metal<CoreRangeSet*(CircularBuffer*)>("_ZNK2tt8tt_metal14CircularBuffer11core_rangesEv")(each.get())});
  }
}

// Newer factories use these in place of circular buffers. A graph capture shows them only if it does not dispatch.
void add_dataflow_buffers(std::vector<Buffer>& buffers, ProgramImpl* program) {
  using List = std::vector<std::shared_ptr<DataflowBuffer>>;
  const auto list = metal<List&(ProgramImpl*)>("_ZNK2tt8tt_metal6detail11ProgramImpl16dataflow_buffersEv");
  for (const auto& each : list(program)) {
    if (field<bool>(each.get(), kBufferIsAlias)) continue;
    buffers.push_back({"dataflow",
                       field<uint32_t>(each.get(), kBufferEntrySize) * field<uint32_t>(each.get(), kBufferEntries),
                       field<bool>(each.get(), kBufferBorrows), &field<CoreRangeSet>(each.get(), kBufferCores)});
  }
}

void add_scratchpads(std::vector<Buffer>& buffers, Kernel* kernel) {
  for (const Scratchpad& each : field<std::vector<Scratchpad>>(kernel, kKernelScratchpads))
    buffers.push_back({"scratchpad", each.bytes, false, &field<CoreRangeSet>(kernel, kKernelCores)});
}

void write_buffer(std::ostream& out, const Buffer& buffer, const std::set<Core>& working) {
  const auto contains =
      metal<bool(const CoreRangeSet*, const Core&)>("_ZNK2tt8tt_metal12CoreRangeSet8containsERKNS_7xy_pairE");
  std::set<Core> cores = working;
  std::erase_if(cores, [&](const Core& core) { return !contains(buffer.cores, core); });
  out << R"({"kind":)" << text(buffer.kind) << R"(,"bytes":)" << buffer.bytes << R"(,"in_tensor":)" << std::boolalpha
      << buffer.in_tensor;
  write_cores(out, cores);
  out << '}';
}

void write_program(std::ostream& out, Program* program) {
  using Kernels = std::unordered_map<uint32_t, std::shared_ptr<Kernel>>;
  const auto get_kernels =
      metal<Kernels&(ProgramImpl*, uint32_t)>("_ZN2tt8tt_metal6detail11ProgramImpl11get_kernelsEj");
  const Kernels& kernels = get_kernels(program->implementation.get(), kTensixCores);
  std::vector<Buffer> buffers;
  add_circular_buffers(buffers, program);
  add_dataflow_buffers(buffers, program->implementation.get());
  std::set<Core> working;
  out << R"({"kernels":[)";
  for (const char* comma = ""; const auto& [handle, kernel] : std::map(kernels.begin(), kernels.end())) {
    out << std::exchange(comma, ",");
    write_kernel(out, kernel.get());
    add_scratchpads(buffers, kernel.get());
    working.merge(std::set(cores_of(kernel.get())));
  }
  out << R"(],"buffers":[)";
  for (const char* comma = ""; const Buffer& buffer : buffers) {
    out << std::exchange(comma, ",");
    write_buffer(out, buffer, working);
  }
  out << "]}\n";
}

}  // namespace

namespace tt::tt_metal {

struct GraphTracker {
  void track_program(Program* program, const IDevice* device);
};

void GraphTracker::track_program(Program* program, const IDevice* device) {
  if (const char* path = std::getenv("TTNN_KERNEL_LOG")) {
    std::ofstream out(path, std::ios::app);
    write_program(out, program);
  }
  metal<void(GraphTracker*, Program*, const IDevice*)>(
      "_ZN2tt8tt_metal12GraphTracker13track_programEPNS0_7ProgramEPKNS0_7IDeviceE")(this, program, device);
}

}  // namespace tt::tt_metal
