#include "runtime/device_profile/op_specs.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "generated/all_ops.h"
#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"
#include "runtime/profile/profile_file.h"
#include "sim/board/mesh.h"

namespace tensim::runtime {

using namespace kernels;

// An op that is only ever called has no rows.
#define TENSIM_DECLARE(Op) std::vector<RowReader> row_readers(const LaunchedBy<Op>&);
TENSIM_FOR_EACH_FOLDER(TENSIM_DECLARE)
#undef TENSIM_DECLARE

namespace {

std::string lookup_name(std::string_view name) { return boost::to_lower_copy(std::string(name)); }

const RowReader& find_reader(std::string_view code) {
  static const std::map<std::string, RowReader> kReaders = [] {
    std::map<std::string, RowReader> readers;
    boost::mp11::mp_for_each<AllDeviceOps>([&](const auto& op) {
      for (const RowReader& reader : row_readers(op)) {
        for (const std::string_view name : reader.names) readers.emplace(lookup_name(short_op_name(name)), reader);
      }
    });
    return readers;
  }();
  if (const auto found = kReaders.find(lookup_name(short_op_name(code))); found != kReaders.end()) return found->second;
  throw Error("there is no kernel for this op");
}

ComputeConfig read_compute_config(const Row& row) {
  const Attribute given = row["compute_kernel_config"];
  ComputeConfig config{.fidelity = row.record.fidelity.value_or(MathFidelity::HiFi4),
                       .fp32_dest_acc = given["fp32_dest_acc_en"].flag(row["fp32_dest_acc_en"].flag()),
                       .packer_l1_acc = given["packer_l1_acc"].flag(),
                       .approximate = given["math_approx_mode"].flag(),
                       .dst_full_sync = given["dst_full_sync_en"].flag()};
  // The column says what the kernel was built with, which is not always what was asked for.
  if (!row.record.fidelity)
    boost::describe::enum_from_string(std::string(given["math_fidelity"].word()).c_str(), config.fidelity);
  return config;
}

void take_tensors(Row& row) {
  if (!row.record.fault.empty()) throw Error("{}", row.record.fault);
  const auto has_elements = [](const TensorSpec& tensor) { return tensor.volume() > 0; };
  std::ranges::copy_if(row.record.inputs, std::back_inserter(row.op.inputs), has_elements);
  std::ranges::copy_if(row.record.outputs, std::back_inserter(row.op.outputs), has_elements);
}

void take_stated_shards(Row& row) {
  std::optional<ShardSpec> stated = row["shard_spec"].shard_spec();
  if (!stated) stated = row.attributes.any({"output_mem_config", "output_memory_config", "memory_config"}).shard_spec();
  for (TensorSpec& output : row.op.outputs) {
    // Some ops take only the grid from the config that they are given.
    if (stated && output.sharded())
      output.memory.shard = covers(*stated, output) ? *stated : shard_like(output, *stated);
  }
}

// Live tensors of one size may be sharded differently. What the op is tells which of them it took.
void take_produced_shards(Row& row, const ShardHistory& history) {
  const std::string_view name = short_op_name(row.record.code);
  const std::optional<ShardSpec> output = row.op.outputs.empty() ? std::nullopt : row.output().memory.shard;
  const auto preferred = [&](const ShardSpec& shard) {
    if (name.starts_with("ShardedToInterleaved")) {
      return ceil_div(row.input().rows(), shard.height) * ceil_div(row.input().padded_width(), shard.width) ==
             row.record.cores;
    }
    if (name == "Reshard") return shard != output;
    return name == "Matmul" || shard == output;
  };
  for (TensorSpec& input : row.op.inputs) {
    if (input.sharded()) input.memory.shard = history.find(input, preferred);
  }
}

// Operands that are sharded the same way lie on the same cores, unless the op's job is to move them.
void infer_remaining_shards(Row& row) {
  const bool moves = row.op.is<ToMemory>();
  std::vector<TensorSpec*> tensors;
  for (auto* side : {&row.op.inputs, &row.op.outputs}) {
    for (TensorSpec& tensor : *side) tensors.push_back(&tensor);
  }
  for (TensorSpec* tensor : tensors) {
    if (!tensor->sharded() || tensor->memory.shard) continue;
    const auto known = std::ranges::find_if(tensors, [&](const TensorSpec* other) {
      return other->memory.shard && other->memory.layout == tensor->memory.layout &&
             other->in_dram() == tensor->in_dram();
    });
    tensor->memory.shard = known == tensors.end() || moves ? even_shards(*tensor, row.record.cores, row.board)
                                                           : shard_like(*tensor, *(*known)->memory.shard, *known);
  }
}

// A kernel takes these for granted, since the compiler never breaks them.
void check_fits_board(const DeviceOp& op, const sim::Board& board) {
  for (const auto* side : {&op.inputs, &op.outputs}) {
    for (const TensorSpec& tensor : *side) {
      if (tensor.size() > board.dram_size())
        throw Error("a tensor of {} is larger than the board's DRAM", tensim::to_string(tensor.size()));
      if (!tensor.in_l1_shards()) continue;
      const LogicalCore last = tensor.memory.shard->bounding_box().last;
      if (last.x >= board.grid.x || last.y >= board.grid.y) {
        throw Error("a shard lies on core ({}, {}), outside the {}x{} grid", last.x, last.y, board.grid.x,
                    board.grid.y);
      }
    }
  }
}

RowSpec read_row(Row& row, ShardHistory& history) {
  RowSpec result;
  try {
    if (!row.record.spec.empty()) {
      const DeviceOp op = parse_spec(row.record.spec, kSpecColumn);
      check_fits_board(op, row.board);
      return {op, row.record.approximation};
    }
    take_tensors(row);
    take_stated_shards(row);
    take_produced_shards(row, history);
    const RowReader& reader = find_reader(row.record.code);
    if (row.op.outputs.empty()) row.op.outputs = {row.input()};  // It works in place.
    row.op.compute = read_compute_config(row);
    row.approximation = reader.approximation;
    reader.read(row);
    infer_remaining_shards(row);
    check_fits_board(row.op, row.board);
    row.op.queue = row.record.traced ? Queue::Full : Queue::Unknown;
    result = {row.op, row.approximation};
  } catch (const Error& error) {
    result.remark = error.what();
  }
  for (const TensorSpec& output : row.op.outputs) history.record(output);
  return result;
}

// A halo gathers for the op that follows, and only that op's row says how its output is split.
RowSpec completed_halo(RowSpec halo_row, const DeviceOp& consumer) {
  DeviceOp& halo_op = *halo_row.op;
  const Window* window = window_of(consumer);
  const std::optional<ShardSpec>& shard = consumer.outputs.front().memory.shard;
  Halo& halo = *halo_op.as<Halo>();
  if (!window || !shard || halo.output_rows_per_core > 0 ||
      halo_op.outputs.front().rows() != consumer.inputs.front().rows())
    return halo_row;
  halo.window = *window;
  halo.output_rows_per_core = shard->height;
  halo.find_spacing(halo_op.inputs.front());
  return halo_row;
}

struct ChipState {
  ShardHistory history;
  std::vector<const DeviceOp*> ops;
  std::optional<size_t> last_halo;
};

}  // namespace

RowSpecs to_op_specs(const OpRecords& records, const sim::Board& board, std::optional<int64_t> decode_position) {
  RowSpecs specs;
  std::map<int, ChipState> chips;
  for (const OpRecord& record : records) {
    if (record.kind == RowKind::DeviceOp) chips[record.chip];
  }
  for (size_t index = 0; index < records.size(); ++index) {
    const OpRecord& record = records[index];
    if (record.kind != RowKind::DeviceOp) {
      specs.push_back({});
      continue;
    }
    ChipState& chip = chips[record.chip];
    const Attributes attributes(record.attributes);
    Row row{
        record,  attributes, board, decode_position, static_cast<int>(std::min<size_t>(chips.size(), sim::kMostChips)),
        chip.ops};
    RowSpec spec = read_row(row, chip.history);
    spec.kernel_sources = record.kernel_sources;
    specs.push_back(std::move(spec));
    const std::optional<DeviceOp>& op = specs.back().op;
    if (op) chip.ops.push_back(&*op);
    if (!record.spec.empty()) continue;
    if (op && chip.last_halo && window_of(*op) != nullptr)
      specs.set(*chip.last_halo, completed_halo(specs[*chip.last_halo], *op));
    if (op && op->is<Halo>()) chip.last_halo = index;
  }
  return specs;
}

}  // namespace tensim::runtime
