#include "runtime/device_profile/ops_csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <map>
#include <set>

#include "base/error.h"
#include "runtime/device_profile/csv.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

constexpr size_t kMostRows = 1'000'000;
constexpr double kLargestCount = 0x7FFFFFFF;
constexpr double kLargestVolume = 0x1p40;

using Columns = std::map<std::string, size_t, std::less<>>;  // By upper-case name.

// A record's cells by column name. An absent column reads as blank.
class Cells {
 public:
  Cells(const Columns& columns, const CsvRecord& record) : columns_(columns), record_(record) {}

  [[nodiscard]] bool has(std::string_view column) const { return columns_.contains(column); }

  [[nodiscard]] std::string text(std::string_view column) const {
    const auto found = columns_.find(column);
    return found == columns_.end() ? "" : record_.cells[found->second];
  }
  [[nodiscard]] std::string upper(std::string_view column) const { return boost::to_upper_copy(text(column)); }

  [[nodiscard]] std::optional<double> number(std::string_view column) const { return number(column, text(column)); }
  [[nodiscard]] int count(std::string_view column) const { return count(column, text(column)); }

  [[nodiscard]] int count(std::string_view column, std::string_view part) const {
    const double value = number(column, part).value_or(0);
    if (value < 0 || value > kLargestCount || value != std::trunc(value))
      throw Error("{}: \"{:.40}\" is not a count", column, part);
    return static_cast<int>(value);
  }

 private:
  [[nodiscard]] std::optional<double> number(std::string_view column, std::string_view part) const {
    try {
      return parse_number(part, record_.separator);
    } catch (const Error& error) {
      throw Error("{}: {}", column, error.what());
    }
  }

  const Columns& columns_;
  const CsvRecord& record_;
};

DataType read_dtype(const Cells& cells, const std::string& column) {
  static const std::map<std::string, DataType> kTypes = {
      {"FLOAT32", DataType::Float32}, {"BFLOAT16", DataType::BFloat16}, {"BFLOAT8_B", DataType::Bfp8},
      {"BFLOAT4_B", DataType::Bfp4},  {"INT32", DataType::Int32},       {"UINT32", DataType::UInt32},
      {"UINT16", DataType::UInt16},   {"UINT8", DataType::UInt8}};
  const auto found = kTypes.find(cells.upper(column));
  if (found == kTypes.end()) throw Error("{}: \"{:.40}\" is not a known format", column, cells.text(column));
  return found->second;
}

// ND sharding deals pages round the banks or cores, so it is read as interleaved.
MemoryConfig read_memory(const Cells& cells, const std::string& column) {
  const std::string text = cells.upper(column);
  if (!boost::contains(text, "DRAM") && !boost::contains(text, "L1"))
    throw Error("{}: \"{:.40}\" is not on the device", column, text);
  MemoryConfig memory{.buffer = boost::contains(text, "DRAM") ? BufferType::Dram : BufferType::L1};
  if (text.ends_with("HEIGHT_SHARDED")) memory.layout = MemoryLayout::HeightSharded;
  if (text.ends_with("WIDTH_SHARDED")) memory.layout = MemoryLayout::WidthSharded;
  if (text.ends_with("BLOCK_SHARDED")) memory.layout = MemoryLayout::BlockSharded;
  return memory;
}

TensorSpec read_tensor(const Cells& cells, const std::string& prefix) {
  const std::string layout = cells.upper(prefix + "LAYOUT");
  if (layout != "TILE" && layout != "ROW_MAJOR" && !layout.empty())
    throw Error("{}LAYOUT: \"{:.40}\" is not a known layout", prefix, layout);
  TensorSpec tensor{.dtype = read_dtype(cells, prefix + "DATATYPE"),
                    .layout = layout == "ROW_MAJOR" ? Layout::RowMajor : Layout::Tile,
                    .memory = read_memory(cells, prefix + "MEMORY")};
  Shape padded;
  double volume = 1;
  for (const char axis : {'W', 'Z', 'Y', 'X'}) {
    std::string column = prefix + axis;
    if (!cells.has(column)) column += "_PAD[LOGICAL]";
    // "32[19]" is padded, then logical. The first generation gives only the padded size.
    const std::string cell = cells.text(column);
    if (cell.empty()) throw Error("{} is blank", column);
    const size_t bracket = cell.find('[');
    padded.push_back(cells.count(column, cell.substr(0, bracket)));
    const bool has_logical = bracket != std::string::npos && cell.ends_with(']');
    tensor.shape.push_back(has_logical ? cells.count(column, cell.substr(bracket + 1, cell.size() - bracket - 2))
                                       : padded.back());
    padded.back() = std::max(padded.back(), tensor.shape.back());
    volume *= static_cast<double>(std::max<int64_t>(padded.back(), 1));
  }
  if (volume > kLargestVolume)
    throw Error("{}W to X: {} is larger than any board's memory", prefix, kernels::to_string(padded));
  if (!std::ranges::equal(padded, tensor.padded_shape(), std::less_equal<>())) tensor.padded_to = padded;
  return tensor;
}

std::vector<TensorSpec> read_tensors(const Cells& cells, std::string_view side) {
  std::vector<TensorSpec> tensors;
  for (int index = 0;; ++index) {
    const std::string prefix = fmt::format("{}_{}_", side, index);
    if (!cells.has(prefix + "MEMORY")) return tensors;
    if (!cells.text(prefix + "MEMORY").empty()) tensors.push_back(read_tensor(cells, prefix));
  }
}

std::optional<MathFidelity> read_fidelity(const Cells& cells) {
  for (const auto& [name, fidelity] : kernels::named_fidelities()) {
    if (boost::icontains(cells.text("MATH FIDELITY"), name)) return fidelity;
  }
  return std::nullopt;
}

RowKind read_kind(const Cells& cells) {
  const std::string type = cells.upper("OP TYPE");
  if (type == "SIGNPOST") return RowKind::Signpost;
  return type == "TT_DNN_DEVICE" ? RowKind::DeviceOp : RowKind::HostOp;
}

OpRecord read_record(const Cells& cells) {
  OpRecord record{.kind = read_kind(cells), .code = cells.text("OP CODE")};
  if (record.kind != RowKind::DeviceOp) return record;
  record.chip = cells.count("DEVICE ID");
  record.architecture = boost::to_lower_copy(cells.text("DEVICE ARCH"));
  record.available_cores = cells.count("AVAILABLE WORKER CORE COUNT");
  record.cores = cells.count("CORE COUNT");
  record.fidelity = read_fidelity(cells);
  record.attributes = cells.text("ATTRIBUTES");
  record.program_hash = cells.text("PROGRAM HASH");
  record.board = cells.text(kBoardColumn);
  record.spec = cells.text(kSpecColumn);
  record.approximation = cells.text(kApproximationColumn);
  for (const char* column :
       {"COMPUTE KERNEL SOURCE", "COMPUTE KERNEL PATH", "DATA MOVEMENT KERNEL SOURCE", "DATA MOVEMENT KERNEL PATH"}) {
    record.kernel_sources += cells.text(column);
  }
  record.traced = !cells.text("METAL TRACE ID").empty();
  try {
    record.inputs = read_tensors(cells, "INPUT");
    record.outputs = read_tensors(cells, "OUTPUT");
  } catch (const Error& error) {
    record.fault = error.what();
  }
  return record;
}

Measurement read_measurement(const Cells& cells) {
  static constexpr std::array kRiscs = {"BRISC", "NCRISC", "TRISC0", "TRISC1", "TRISC2"};
  Measurement measurement{cells.number("DEVICE KERNEL DURATION [NS]"), cells.number("OP TO OP LATENCY [NS]")};
  for (size_t risc = 0; risc < kRiscs.size(); ++risc) {
    measurement.risc_ns.at(risc) = cells.number(fmt::format("DEVICE {} KERNEL DURATION [NS]", kRiscs.at(risc)));
  }
  return measurement;
}

void require_columns(const Columns& columns, std::initializer_list<const char*> names,
                     const std::filesystem::path& path) {
  for (const char* name : names) {
    if (!columns.contains(name))
      throw Error("{} has no column {}. It should be an ops_perf_results CSV from tt-metal's profiler", path.string(),
                  name);
  }
}

}  // namespace

std::filesystem::path find_ops_csv(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  constexpr size_t kMostEntries = 100'000;
  constexpr size_t kMostListed = 20;
  std::error_code error;
  if (!fs::is_directory(path, error)) return path;
  std::set<std::string> found;
  size_t entries = 0;
  for (fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    if (++entries > kMostEntries)
      throw Error("{} holds more than {} files. Give the CSV's own path", path.string(), kMostEntries);
    const std::string name = entry->path().filename();
    if (name.starts_with("ops_perf_results") && (name.ends_with(".csv") || name.ends_with(".csv.gz")))
      found.insert(entry->path());
  }
  if (error) throw Error("cannot read {}: {}", path.string(), error.message());
  if (found.empty()) throw Error("{} holds no ops_perf_results*.csv, which tt-metal's profiler writes", path.string());
  if (found.size() == 1) return *found.begin();
  const size_t listed = std::min(found.size(), kMostListed);
  throw Error("{} holds {} profiles. Give one of them:\n  {}{}", path.string(), found.size(),
              fmt::join(found.begin(), std::next(found.begin(), listed), "\n  "),
              listed < found.size() ? "\n  and more" : "");
}

OpsCsv read_ops_csv(const std::filesystem::path& path) {
  OpsCsv csv;
  Columns columns;
  bool has_device_ops = false;
  read_csv(path, "OP CODE", [&](const CsvRecord& record) {
    if (columns.empty()) {
      for (size_t index = 0; index < record.cells.size(); ++index)
        columns.emplace(boost::to_upper_copy(record.cells[index]), index);
      require_columns(columns, {"OP CODE", "OP TYPE"}, path);
      return;
    }
    const Cells cells(columns, record);
    // A header repeated where two files were joined, or a total or a remark that someone added.
    if (cells.upper("OP CODE") == "OP CODE" || (cells.text("OP TYPE").empty() && cells.text("INPUT_0_MEMORY").empty()))
      return;
    try {
      if (cells.text("OP TYPE").empty()) throw Error("OP TYPE is blank");
      if (csv.records.size() == kMostRows) throw Error("more than {} rows", kMostRows);
      csv.records.push_back(read_record(cells));
      const bool is_device_op = csv.records.back().kind == RowKind::DeviceOp;
      has_device_ops |= is_device_op;
      csv.measurements.push_back(is_device_op ? read_measurement(cells) : Measurement());
      csv.lines.push_back(record.line);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", path.string(), record.line, error.what());
    }
  });
  if (!has_device_ops) {
    throw Error("{} has no device ops{}", path.string(), csv.records.empty() ? "" : ", only signposts or host ops");
  }
  require_columns(columns, {"ATTRIBUTES", "CORE COUNT", "INPUT_0_MEMORY", "DEVICE KERNEL DURATION [NS]"}, path);
  return csv;
}

std::string_view short_op_name(std::string_view code) {
  if (const size_t scope = code.rfind("::"); scope != std::string_view::npos) code.remove_prefix(scope + 2);
  for (const std::string_view suffix : {"DeviceOperation", "Operation", "DeviceOp", "Op"}) {
    if (code.size() > suffix.size() && boost::iends_with(code, suffix))
      return code.substr(0, code.size() - suffix.size());
  }
  return code;
}

// As ttnn 0.81 names them, but for the minimal matmul, which tt-perf-report knows only by its earlier name.
std::string op_code(const std::string& name) {
  static const std::map<std::string, std::string> kIrregular = {{"AllToAll", "AllToAllAsyncGenericDeviceOperation"},
                                                                {"BatchNorm", "BatchNormOperation"},
                                                                {"GridSample", "GridSampleOperation"},
                                                                {"Kernel", "GenericOpDeviceOperation"},
                                                                {"MinimalMatmul", "MinimalMatmulOp"},
                                                                {"PointToPoint", "PointToPointOp"},
                                                                {"Pool2D", "Pool2D"},
                                                                {"Reshape", "ReshapeViewDeviceOperation"},
                                                                {"SDPA", "SDPAOperation"},
                                                                {"UpdateKVCache", "UpdateKVCacheOperation"},
                                                                {"Upsample", "UpsampleOperation"}};
  const auto found = kIrregular.find(name);
  return found == kIrregular.end() ? name + "DeviceOperation" : found->second;
}

}  // namespace tensim::runtime
