#include "sim/board/board.h"

#include <bit>

#include "sim/board/board_changes.h"
#include "sim/board/compute_grid.h"
#include "sim/board/config_files.h"
#include "sim/board/floor_plan.h"
#include "sim/board/mesh_fields.h"

namespace tensim::sim {
namespace {

constexpr int64_t kMiB = 1 << 20;

Bytes power_of_two(JsonFields& fields, const std::string& key) {
  const Bytes size = fields.bytes(key, 1, 4096);
  if (!std::has_single_bit(static_cast<uint64_t>(size.count))) fields.fail(key, "must be a power of two");
  return size;
}

void read_l1(JsonFields fields, Board& board) {
  board.l1_size = fields.bytes("bytes", 1024, 1024 * kMiB);
  board.l1_reserved = fields.bytes("reserved_bytes", 0, board.l1_size.count - 1);
  board.l1_alignment = power_of_two(fields, "alignment_bytes");
  board.max_circular_buffers = static_cast<int>(fields.integer("circular_buffers", 1, 1024));
  fields.finish();
}

NocConfig read_noc(JsonFields fields) {
  const NocConfig noc{
      .flit = power_of_two(fields, "flit_bytes"),
      .max_packet = fields.bytes("max_packet_bytes", 256, kMiB),
      .link_rate = fields.rate("link_bytes_per_cycle"),
      .l1_read_rate = fields.rate("l1_read_bytes_per_cycle"),
      .hop = fields.cycles("hop_cycles"),
      .interface = fields.cycles("interface_cycles"),
      .l1_read_spacing = fields.cycles("l1_read_spacing_cycles"),
      .l1_read_latency = fields.cycles("l1_read_latency_cycles"),
      .l1_write_latency = fields.cycles("l1_write_latency_cycles"),
      .buffer_flits = fields.number("buffer_flits", 1, 1e6),
      .router_requests = static_cast<int>(fields.integer("router_requests", 1, 1 << 20)),
      .endpoint_requests = static_cast<int>(fields.integer("endpoint_requests", 1, 1 << 20)),
      .interleaving = fields.number("interleaving", 0, 1),
      .channel_handover = fields.cycles("channel_handover_cycles"),
      .multicast_setup = fields.cycles("multicast_setup_cycles"),
      .multicast_hop = fields.cycles("multicast_hop_cycles"),
      .multicast_ack = fields.cycles("multicast_ack_cycles"),
      .multicast_release_share = fields.number("multicast_release_share", 0, 1),
      .linked_ack_share = fields.number("linked_ack_share", 0, 1),
      .flag_can_overtake = fields.flag("flag_can_overtake"),
  };
  fields.finish();
  return noc;
}

void read_dram(JsonFields& fields, DramConfig& dram) {
  dram.bank_size = fields.bytes("bank_bytes", 1024, kMiB * kMiB);
  dram.alignment = power_of_two(fields, "alignment_bytes");
  dram.bank_gb_per_s = fields.number("bank_gb_per_s", 0.01, 1e6);
  dram.efficiency = fields.number("efficiency", 0.01, 1);
  dram.read_latency = fields.cycles("read_latency_cycles");
  dram.write_latency = fields.cycles("write_latency_cycles");
  dram.read_spacing = fields.cycles("read_spacing_cycles");
  dram.write_spacing = fields.cycles("write_spacing_cycles");
  dram.partial_write = fields.cycles("partial_write_cycles");
  dram.turnaround = fields.cycles("turnaround_cycles");
  dram.read_queue = fields.bytes("read_queue_bytes", 0, kMiB);
  dram.write_queue = fields.bytes("write_queue_bytes", 0, kMiB);
  dram.rows_through_scratch = fields.flag("rows_through_scratch");
  fields.finish();
}

RiscConfig read_risc(JsonFields fields) {
  const RiscConfig risc{
      .read_issue = fields.cycles("read_issue_cycles"),
      .write_issue = fields.cycles("write_issue_cycles"),
      .multicast_issue = fields.cycles("multicast_issue_cycles"),
      .barrier = fields.cycles("barrier_cycles"),
      .buffer_call = fields.cycles("buffer_call_cycles"),
      .semaphore_call = fields.cycles("semaphore_call_cycles"),
  };
  fields.finish();
  return risc;
}

ComputeEngineConfig read_compute(JsonFields fields) {
  const ComputeEngineConfig compute{
      .unpack_rate = fields.rate("unpack_bytes_per_cycle"),
      .dual_unpack_rate = fields.rate("dual_unpack_bytes_per_cycle"),
      .matmul_unpack_rate = fields.rate("matmul_unpack_bytes_per_cycle"),
      .pack_rate = fields.rate("pack_bytes_per_cycle"),
      .accumulating_pack_rate = fields.rate("accumulating_pack_bytes_per_cycle"),
      .unpack_overhead = fields.cycles("unpack_overhead_cycles"),
      .pack_overhead = fields.cycles("pack_overhead_cycles"),
      .matmul_phase = fields.cycles("matmul_phase_cycles"),
      .matmul_overhead = fields.cycles("matmul_overhead_cycles"),
      .matmul_issue = fields.cycles("matmul_issue_cycles"),
      .eltwise_phase = fields.cycles("eltwise_phase_cycles"),
      .math_overhead = fields.cycles("math_overhead_cycles"),
      .reduce_row = fields.cycles("reduce_row_cycles"),
      .transpose = fields.cycles("transpose_cycles"),
      .tilize_unpack = fields.cycles("tilize_unpack_cycles"),
      .untilize_pack = fields.cycles("untilize_pack_cycles"),
      .untilize_block = fields.cycles("untilize_block_cycles"),
      .untilize_row = fields.cycles("untilize_row_cycles"),
      .tilize_face = fields.cycles("tilize_face_cycles"),
      .dst_handover = fields.cycles("dst_handover_cycles"),
      .buffer_call = fields.cycles("buffer_call_cycles"),
      .reconfigure = fields.cycles("reconfigure_cycles"),
      .first_use = fields.cycles("first_use_cycles"),
      .dst_tiles = static_cast<int>(fields.integer("dst_tiles", 16, 1024)),
      .hifi4_erratum = fields.flag("hifi4_erratum"),
  };
  fields.finish();
  return compute;
}

LaunchConfig read_launch(JsonFields fields) {
  const LaunchConfig launch{
      .skew = fields.cycles("skew_cycles"),
      .late_start = fields.cycles("late_start_cycles"),
      .brisc_start = fields.cycles("brisc_start_cycles"),
      .ncrisc_start = fields.cycles("ncrisc_start_cycles"),
      .compute_start = fields.cycles("compute_start_cycles"),
      .finish = fields.cycles("finish_cycles"),
  };
  fields.finish();
  return launch;
}

std::vector<DispatchCores> read_core_choices(JsonFields& fields) {
  std::vector<DispatchCores> choices;
  for (const std::string& name : fields.texts("core_choices", 3)) {
    const std::optional<DispatchCores> cores = parse_dispatch_cores(name);
    if (!cores) fields.fail("core_choices", "expected 'row', 'column' or 'ethernet', found '{}'", name);
    choices.push_back(*cores);
  }
  if (choices.empty()) fields.fail("core_choices", "needs at least one of 'row', 'column' and 'ethernet'");
  return choices;
}

DispatchConfig read_dispatch(JsonFields fields) {
  DispatchConfig dispatch{
      .kernel_gap_ns = fields.number("kernel_gap_ns", 0, 1e9),
      .prepare_ns = fields.number("prepare_ns", 0, 1e9),
      .prepare_per_core_ns = fields.number("prepare_per_core_ns", 0, 1e9),
      .ops_ahead = fields.integer("ops_ahead", 1, 1024),
      .host_enqueue_ns = fields.number("host_enqueue_ns", 0, 1e9),
      .trace_start_ns = fields.number("trace_start_ns", 0, 1e9),
      .core_choices = read_core_choices(fields),
  };
  fields.finish();
  return dispatch;
}

PcieConfig read_pcie(JsonFields fields) {
  const PcieConfig pcie{
      .to_device_gb_per_s = fields.number("to_device_gb_per_s", 0.01, 1e6),
      .from_device_gb_per_s = fields.number("from_device_gb_per_s", 0.01, 1e6),
      .latency_ns = fields.number("latency_ns", 0, 1e9),
  };
  fields.finish();
  return pcie;
}

// Every chip must price the same names, so a built-in one serves as the list.
CostTable read_costs(JsonFields& file, const std::string& table) {
  static const nlohmann::json kReference = read_config(board_names().front());
  JsonFields fields = file.object(table);
  CostTable costs;
  // Without one of these, the kernels borrow a similar function's cost, and say so.
  // clang-format off
  static const std::set<std::string_view> kOptional = {
      "sinh", "cosh", "asinh", "acosh", "atanh", "log2", "log10", "erfinv", "celu", "softsign", "log_sigmoid", "trunc",
      "frac", "signbit", "eqz", "nez", "gtz", "ltz", "gez", "lez", "rdiv", "rpow", "relu_max", "relu_min", "prelu",
      "selu", "hardtanh", "hardmish", "hardshrink", "softshrink", "tanhshrink", "threshold", "heaviside", "logit", "i0",
      "i1", "lgamma", "digamma", "is_inf", "is_pos_inf", "is_neg_inf", "is_nan", "binary_fmod", "binary_xlogy",
      "binary_is_close", "ternary_addcmul", "ternary_addcdiv", "ternary_lerp", "ternary_mac"};
  // clang-format on
  for (const auto& entry : kReference.at(table).items()) {
    if (fields.has(entry.key()) || !kOptional.contains(entry.key())) costs[entry.key()] = fields.cycles(entry.key());
  }
  fields.finish();
  return costs;
}

void apply(const BoardChange& change, nlohmann::json& config) {
  std::vector<std::string> keys;
  const nlohmann::json flat = config.flatten();
  for (const auto& entry : flat.items()) {
    std::string& key = keys.emplace_back(entry.key().substr(1));
    std::ranges::replace(key, '/', '.');
    if (key != change.key || !entry.value().is_number()) continue;
    const bool is_whole = std::trunc(change.value) == change.value && std::abs(change.value) < 0x1p62;
    config[nlohmann::json::json_pointer(entry.key())] =
        is_whole ? nlohmann::json(static_cast<int64_t>(change.value)) : nlohmann::json(change.value);
    return;
  }
  throw Error("a board has no number '{}'{}", change.key, suggestion(change.key, keys));
}

Board read_board(nlohmann::json config, const std::string& origin) {
  Board board;
  board.config = config.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  add_architecture_defaults(config);
  JsonFields file(config, origin);
  board.name = file.text("name");
  if (file.has("description")) board.description = file.text("description");
  board.architecture = file.text("architecture");
  if (board.architecture != "wormhole_b0" && board.architecture != "blackhole") {
    file.fail("architecture", "expected 'wormhole_b0' or 'blackhole', found '{}'", board.architecture);
  }
  board.clock_mhz = file.number("clock_mhz", 1, 1e5);

  JsonFields dram = file.object("dram");
  read_floor_plan(file, dram, board);
  read_dram(dram, board.dram);
  read_l1(file.object("l1"), board);
  board.noc = read_noc(file.object("noc"));
  board.risc = read_risc(file.object("risc"));
  board.compute = read_compute(file.object("compute"));
  board.launch = read_launch(file.object("launch"));
  board.dispatch = read_dispatch(file.object("dispatch"));
  board.pcie = read_pcie(file.object("pcie"));
  read_mesh(file, board);
  board.sfpu = read_costs(file, "sfpu_cycles");
  board.steps = read_costs(file, "step_cycles");
  file.finish();
  return board;
}

}  // namespace

Board load_board(std::string_view name_or_path) { return load_board(name_or_path, {}); }

Board load_board(std::string_view name_or_path, std::span<const BoardChange> changes) {
  nlohmann::json config = read_config(name_or_path);
  for (const BoardChange& change : changes) apply(change, config);
  return read_board(std::move(config), std::string(name_or_path));
}

Board parse_board(std::string_view config, const std::string& origin) {
  nlohmann::json parsed = parse_json(config, origin, {.deepest = 16});
  if (!parsed.is_object()) throw Error("{}: a board is a JSON object", origin);
  return read_board(std::move(parsed), origin);
}

}  // namespace tensim::sim
