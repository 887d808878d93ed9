#include "runtime/model/overrides_file.h"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>

#include "base/files.h"
#include "base/json_fields.h"
#include "kernels/custom/custom/op.h"
#include "runtime/profile/profile_file.h"

namespace tensim::runtime {
namespace {

using kernels::DataType;
using kernels::MathFidelity;
using kernels::MatmulVariant;
using kernels::MemoryLayout;

constexpr int kVersion = 1;
constexpr size_t kMostOverrides = 100'000;
constexpr Bytes kLargestFile(int64_t{1} << 26);

template <typename Value>
using Words = std::vector<std::pair<std::string, Value>>;

const Words<DataType> kFormats = {
    {"float32", DataType::Float32}, {"bf16", DataType::BFloat16}, {"bfp8", DataType::Bfp8}, {"bfp4", DataType::Bfp4}};
const Words<kernels::BufferType> kMemories = {{"dram", kernels::BufferType::Dram}, {"l1", kernels::BufferType::L1}};
const Words<MemoryLayout> kShardings = {{"interleaved", MemoryLayout::Interleaved},
                                        {"height", MemoryLayout::HeightSharded},
                                        {"width", MemoryLayout::WidthSharded},
                                        {"block", MemoryLayout::BlockSharded}};
const Words<MathFidelity> kFidelities = kernels::named_fidelities();

// In any case.
template <typename Value>
void read_word(JsonFields& fields, const std::string& key, const Words<Value>& words, std::optional<Value>& value) {
  if (!fields.has(key)) return;
  const std::string given = fields.text(key);
  std::vector<std::string> known;
  for (const auto& [word, meaning] : words) {
    if (boost::iequals(word, given)) value = meaning;
    known.push_back(word);
  }
  if (!value) fields.fail(key, "expected one of {}, found '{:.60}'", fmt::join(known, ", "), given);
}

GridSize read_grid(JsonFields& fields, const nlohmann::json& given) {
  constexpr int kMostCores = 1024;
  if (!given.is_string()) return fields.pair("grid", 1, {kMostCores, kMostCores});
  const std::optional<GridSize> grid = parse_grid(fields.text("grid"));
  if (!grid) fields.fail("grid", R"(expected columns and rows, such as "8x4" or [8, 4])");
  return *grid;
}

void read_config(JsonFields config, const nlohmann::json& given, compiler::Override& pin) {
  Words<MatmulVariant> variants;
  for (int index = 1; index <= static_cast<int>(MatmulVariant::Minimal); ++index) {
    variants.emplace_back(kernels::variant_name(static_cast<MatmulVariant>(index)), static_cast<MatmulVariant>(index));
  }
  read_word(config, "variant", variants, pin.variant);
  for (const char* name : {"in0_block_w", "per_core_M", "per_core_N", "out_block_h", "out_block_w", "out_subblock_h",
                           "out_subblock_w", "M_block_size", "K_block_size", "N_block_size", "q_chunk_size",
                           "k_chunk_size", "act_block_h", "buffers", "height_slices", "width_slices"}) {
    if (given.contains(name)) pin.config.push_back({name, config.integer(name, 1, 1 << 16)});
  }
  if (given.contains("full_inner_dim"))
    pin.config.push_back({"full_inner_dim", config.integer("full_inner_dim", 0, 1)});
  config.finish();
}

void read_kernel(JsonFields& fields, const std::string& file, compiler::Override& pin) {
  pin.kernel_file = std::filesystem::absolute(std::filesystem::path(file).parent_path() / fields.text("kernel"));
  for (const Simulation& simulation : load_profile(pin.kernel_file).simulations) {
    if (!simulation.spec.is<kernels::Custom>()) continue;
    if (pin.kernel)
      fields.fail("kernel", "{} has several kernels. Save the profile of a program that runs one", pin.kernel_file);
    pin.kernel = simulation.spec;
  }
  if (!pin.kernel)
    fields.fail("kernel", "{} has no kernel of your own. `tensim kernel SCRIPT --profile FILE` saves one",
                pin.kernel_file);
}

compiler::Override read_override(JsonFields& fields, const nlohmann::json& given, const std::string& file) {
  compiler::Override pin{fields.text("match")};
  read_word(fields, "memory", kMemories, pin.memory);
  read_word(fields, "sharding", kShardings, pin.sharding);
  if (fields.has("grid")) pin.grid = read_grid(fields, given["grid"]);
  if (fields.has("config")) read_config(fields.object("config"), given["config"], pin);
  read_word(fields, "dtype", kFormats, pin.dtype);
  read_word(fields, "weight_dtype", kFormats, pin.weight_dtype);
  read_word(fields, "fidelity", kFidelities, pin.fidelity);
  if (fields.has("fp32_dest_acc")) pin.fp32_dest_acc = fields.flag("fp32_dest_acc");
  if (fields.has("kernel")) read_kernel(fields, file, pin);
  fields.finish();
  return pin;
}

}  // namespace

std::optional<GridSize> parse_grid(std::string_view text) {
  GridSize grid;
  const char* const end = text.data() + text.size();
  const char* const cross = std::from_chars(std::to_address(text.begin()), end, grid.x).ptr;
  const bool valid =
      cross != end && *cross == 'x' && std::from_chars(cross + 1, end, grid.y).ptr == end && grid.x > 0 && grid.y > 0;
  return valid ? std::optional(grid) : std::nullopt;
}

std::vector<compiler::Override> parse_overrides(std::string_view text, const std::string& file) {
  const nlohmann::json document = parse_json(text, file, {.deepest = 8, .allow_comments = true});
  if (!document.is_object()) throw Error(R"({}: an overrides file is {{"version": 1, "ops": [...]}})", file);
  JsonFields fields(document, file);
  if (fields.has("version") && fields.integer("version", 0, 1'000'000) != kVersion)
    fields.fail("version", "this tensim reads version {}", kVersion);
  std::vector<compiler::Override> overrides;
  for (JsonFields& entry : fields.objects("ops", kMostOverrides))
    overrides.push_back(read_override(entry, document["ops"][overrides.size()], file));
  fields.finish();
  return overrides;
}

std::vector<compiler::Override> load_overrides(const std::filesystem::path& path) {
  return parse_overrides(read_file(path, kLargestFile), path.string());
}

std::string override_text(const compiler::Override& pin) {
  nlohmann::ordered_json entry = {{"match", pin.match}};
  const auto write_word = [&](const char* key, const auto& words, const auto& value) {
    for (const auto& [word, meaning] : words) {
      if (meaning == value) entry[key] = word;
    }
  };
  write_word("memory", kMemories, pin.memory);
  write_word("sharding", kShardings, pin.sharding);
  if (pin.grid) entry["grid"] = {pin.grid->x, pin.grid->y};
  if (pin.variant) entry["config"]["variant"] = kernels::variant_name(*pin.variant);
  for (const kernels::Setting& setting : pin.config) entry["config"][setting.name] = setting.value;
  write_word("dtype", kFormats, pin.dtype);
  write_word("weight_dtype", kFormats, pin.weight_dtype);
  write_word("fidelity", kFidelities, pin.fidelity);
  if (pin.fp32_dest_acc) entry["fp32_dest_acc"] = *pin.fp32_dest_acc;
  if (pin.kernel) entry["kernel"] = pin.kernel_file;
  return entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string serialize(const std::vector<compiler::Override>& overrides) {
  std::vector<std::string> lines;
  lines.reserve(overrides.size());
  for (const compiler::Override& pin : overrides) lines.push_back(override_text(pin));
  return fmt::format("{{\"version\": {}, \"ops\": [\n  {}\n]}}\n", kVersion, fmt::join(lines, ",\n  "));
}

}  // namespace tensim::runtime
