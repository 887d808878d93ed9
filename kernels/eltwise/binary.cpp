// Elementwise ops of two or three operands, with broadcasting: binary_ng, the op that it replaced, and where.
#include "kernels/eltwise/eltwise.h"
#include "kernels/eltwise/operands.h"

namespace tensim::kernels {
namespace {

std::string_view sfpu_name(BinaryFunction function) {
  using enum BinaryFunction;
  switch (function) {
    case Add: return "binary_add";
    case Subtract: return "binary_subtract";
    case Multiply: return "binary_multiply";
    case Divide: return "binary_divide";
    case Power: return "binary_power";
    case Remainder: return "binary_remainder";
    case Fmod: return "binary_fmod";
    case Maximum: return "binary_maximum";
    case Minimum: return "binary_minimum";
    case Atan2: return "binary_atan2";
    case WhereScalar: return "binary_where";
    case LogicalAnd:
    case LogicalOr:
    case LogicalXor: return "binary_logical";
    case BitwiseAnd:
    case BitwiseOr:
    case BitwiseXor:
    case ShiftLeft:
    case ShiftRight: return "binary_bitwise";
    default: return "binary_compare";
  }
}

struct Elementwise {
  std::optional<sim::FpuOp> fpu;  // Unset: every operand is copied to Dst, and the SFPU combines them.
  Cycles sfpu;
  std::array<Cycles, 2> on_inputs{};  // Activations, each a pass of its own.
  int64_t scalars = 0;                // Operands that the writer first spreads across a tile.
  bool legacy = false;

  struct Work {
    std::vector<Operand> operands;
    std::vector<CircularBuffer*> activated;  // By operand. Null without an activation.
    CircularBuffer* scalar = nullptr;
    CircularBuffer* out = nullptr;
    Range tiles;
    int64_t block = 1;
    Loop* loop = nullptr;
  };

  void combine(ComputeEngine& core, const Work& work, int64_t count) const {
    const auto source = [&](size_t index) -> const CircularBuffer& {
      if (index >= work.operands.size()) return *work.scalar;
      return *(work.activated[index] != nullptr ? work.activated[index] : work.operands[index].buffer);
    };
    if (fpu) {
      core.binary_tiles(*fpu, source(0), source(1), count);
    } else {
      for (size_t i = 0; i < work.operands.size() + scalars; ++i) {
        core.reconfigure();
        core.copy_tiles(source(i), count);
      }
    }
    if (sfpu > Cycles()) core.sfpu_tiles(sfpu, count);
  }

  Kernel compute(ComputeEngine& core, const Work& work) const {
    if (work.scalar != nullptr) co_await core.cb_wait_front(*work.scalar, 1);
    for (const int64_t tile : turns(core, work.loop, work.tiles, work.block)) {
      const int64_t count = std::min(work.block, work.tiles.end() - tile);
      for (size_t i = 0; i < work.operands.size(); ++i) {
        const Operand& operand = work.operands[i];
        if (!operand.starts_at(tile, work.tiles)) continue;
        if (work.activated[i] != nullptr) {
          co_await run_pass(core, {.a = operand.buffer, .sfpu = on_inputs.at(i), .out = work.activated[i]}, count,
                            count);
        }
        co_await core.cb_wait_front(work.activated[i] != nullptr ? *work.activated[i] : *operand.buffer, count);
      }
      core.tile_regs_acquire();
      combine(core, work, count);
      for (size_t i = 0; i < work.operands.size(); ++i) {
        if (!work.operands[i].ends_at(tile, work.tiles)) continue;
        core.cb_pop_front(work.activated[i] != nullptr ? *work.activated[i] : *work.operands[i].buffer, count);
      }
      co_await core.cb_reserve_back(*work.out, count);
      core.pack_tiles(*work.out, count);
      core.cb_push_back(*work.out, count);
    }
  }

  static Kernel fill_scalar_and_write(DataMover& core, const Work& work, Cycles fill, std::optional<Stream> output) {
    if (work.scalar != nullptr) {
      core.spend(fill);
      core.cb_push_back(*work.scalar, 1);
    }
    if (output) co_await write_pages(core, *output);
  }

  // binary_ng works in the shards only if all tensors have the same ones, and they are full. The older op does
  // whenever a tensor is sharded.
  [[nodiscard]] const TensorPages* shards_to_follow(Program& program) const {
    std::vector<const TensorPages*> tensors = {&program.output()};
    for (size_t i = 0; i < program.op().inputs.size(); ++i) tensors.push_back(&program.input(i));
    const TensorSpec& output = program.output().spec();
    const auto sharded = [&](const TensorPages* tensor) {
      return tensor->spec().in_l1_shards() && tensor->spec().pages() == output.pages();
    };
    const auto first = std::ranges::find_if(tensors, sharded);
    if (first == tensors.end()) return nullptr;
    if (legacy) return *first;
    const ShardGrid& shards = (*first)->shards();
    const bool full = shards.tiles() * std::ssize(shards.all()) == output.pages();
    const auto same = [&](const TensorPages* tensor) {
      return sharded(tensor) && tensor->spec().memory == output.memory;
    };
    return full && std::ranges::all_of(tensors, same) ? *first : nullptr;
  }

  // The older op broadcasts a row or a column with kernels of their own, which split only that dimension.
  [[nodiscard]] bool by_lines(const Program& program) const {
    const OpSpec& op = program.op();
    const auto spreads = [&](int dim) { return op.inputs.back().dim(dim) < op.outputs[0].dim(dim); };
    return legacy && spreads(-2) != spreads(-1) && !op.inputs[0].in_l1_shards();
  }

  void launch_on(Program& program, const ShardWork& share, const MemoryConfig* local) const {
    const LogicalCore core = share.core;
    TensorPages& output = program.output();
    const auto is_local = [&](const TensorPages& tensor) { return local != nullptr && tensor.spec().memory == *local; };
    Work& work = program.keep(Work{.tiles = share.tiles});
    if (legacy && local != nullptr) work.block = largest_divisor(share.tiles.count, program.dst_tiles());
    for (size_t i = 0; i < program.op().inputs.size(); ++i) {
      TensorPages& input = program.input(i);
      Operand& operand = work.operands.emplace_back(input, output.spec(), program.board());
      operand.in_own_shard = is_local(input);
      if (local != nullptr || by_lines(program)) operand.follow(share.page_of);
      operand.read_alone = i > 0 && by_lines(program);
      if (legacy) operand.fill = Cycles();
      operand.buffer = operand.in_own_shard
                           ? &program.input_shard(core, input, share.tiles.count)
                           : &program.buffer(core, fmt::format("in{}", i), 2 * work.block, input.page_size());
    }
    const bool all_local = std::ranges::all_of(work.operands, &Operand::in_own_shard);
    if (local == nullptr)
      work.loop = program.loop(share.tiles.count, std::ranges::max(work.operands, {}, &Operand::serves).serves);

    for (size_t i = 0; i < work.operands.size(); ++i) {
      const bool activated = i < on_inputs.size() && on_inputs.at(i) > Cycles();
      work.activated.push_back(activated ? &program.buffer(core, "activated", work.block, DataType::BFloat16)
                                         : nullptr);
    }
    const Bytes scalar_tile = tile_size(is_block_float(output.spec().dtype) ? DataType::BFloat16 : output.spec().dtype);
    if (scalars > 0) work.scalar = &program.buffer(core, "scalar", 1, scalar_tile);
    std::optional<Stream> stream;
    if (is_local(output)) {
      work.out = &program.output_shard(core, output, share.tiles.count);
    } else {
      work.out = &program.buffer(core, "out", 2 * work.block, output.page_size());
      stream.emplace(Stream{output, share.tiles, *work.out, 1, share.page_of}.in(work.loop));
    }
    // binary_ng works out where its first tile lies along each dimension, and then steps through them all.
    const Cycles step = legacy ? Cycles() : program.step("broadcast_step");
    const Cycles setup = legacy ? Cycles() : program.step("broadcast_setup");
    if (!all_local) program.reader(core, read_operands, work.operands, share.tiles, setup, step, work.loop);
    program.compute(core, &Elementwise::compute, *this, work);
    program.writer(core, fill_scalar_and_write, work, fill_cost(program.board(), scalar_tile), stream);
  }

  void launch(Program& program) const {
    const auto tiled = [](const TensorSpec& tensor) { return tensor.tiled(); };
    if (!std::ranges::all_of(program.op().inputs, tiled) || !program.output().spec().tiled()) {
      throw Error("elementwise ops on several operands need tiled tensors");
    }
    program.set_compute(compute_for_formats(program.op()));
    if (const TensorPages* sharded = shards_to_follow(program)) {
      for (const ShardWork& share : work_by_shard(*sharded)) launch_on(program, share, &sharded->spec().memory);
      return;
    }
    if (by_lines(program)) {
      const TensorSpec& output = program.output().spec();
      const bool rows = program.op().inputs.back().dim(-2) < output.dim(-2);
      for (const ShardWork& share : work_by_lines(output, program.grid(), rows)) launch_on(program, share, nullptr);
      return;
    }
    for (const auto& [core, tiles] :
         split_work(program.output().spec().pages(), program.grid(), CoreOrder::AlongRows)) {
      launch_on(program, {core, tiles, same_page}, nullptr);
    }
  }
};

// The matrix unit adds and subtracts 16-bit values. Current TTNN gives all else to the SFPU, which is more exact.
bool runs_on_sfpu(const Binary& params, const OpSpec& op) {
  const bool adds = params.function == BinaryFunction::Add || params.function == BinaryFunction::Subtract;
  if (!adds && params.function != BinaryFunction::Multiply) return true;
  return params.on_sfpu.value_or(!params.legacy && (!adds || compute_for_formats(op).fp32_dest_acc));
}

void expand_tiled(Expansion& expansion) {
  check_broadcast(expansion.call());
  std::vector<TensorSpec> inputs;
  for (const TensorSpec& input : expansion.call().inputs) inputs.push_back(expansion.to_layout(input, Layout::Tile));
  expansion.deliver(expansion.launch(expansion.call().params, inputs, with_layout(expansion.output(), Layout::Tile)));
}

}  // namespace

void expand(const Binary& /*params*/, Expansion& expansion) { expand_tiled(expansion); }
void expand(const Where& /*params*/, Expansion& expansion) { expand_tiled(expansion); }

void build(const Binary& params, Program& program) {
  const sim::Board& board = program.board();
  if (program.op().inputs.size() > 2) throw Error("a binary op takes at most two inputs");
  Elementwise plan{.sfpu = fused_activation_cost(board, params.on_output),
                   .on_inputs = {sfpu_cost(board, params.on_a), sfpu_cost(board, params.on_b)},
                   .scalars = program.op().inputs.size() == 1 ? 1 : 0,
                   .legacy = params.legacy};
  if (params.function == BinaryFunction::Divide && !params.on_sfpu.value_or(true)) {
    // The matrix unit divides by multiplying with a reciprocal, which for a scalar it works out once.
    plan.fpu = sim::FpuOp::Multiply;
    plan.on_inputs[1] += sfpu_cost(board, "reciprocal");
  } else if (runs_on_sfpu(params, program.op())) {
    plan.sfpu += sfpu_cost(board, sfpu_name(params.function));
  } else {
    plan.fpu = params.function == BinaryFunction::Multiply ? sim::FpuOp::Multiply : sim::FpuOp::Add;
  }
  program.keep(plan).launch(program);
}

// Scalar branches are filled in Dst.
void build(const Where& /*params*/, Program& program) {
  const sim::Board& board = program.board();
  const int64_t scalars = std::max<int64_t>(3 - std::ssize(program.op().inputs), 0);
  program.keep(Elementwise{.sfpu = sfpu_cost(board, "binary_where") + sfpu_cost(board, "fill") * scalars})
      .launch(program);
}

Description describe(const Binary& params, const OpSpec& /*op*/) {
  return {params.legacy ? "Binary" : "BinaryNg", to_string(params.function),
          params.legacy ? CheckedOn::Blackhole : CheckedOn::Both};
}

Description describe(const Where& /*params*/, const OpSpec& /*op*/) { return {"Ternary", "where", CheckedOn::Both}; }

}  // namespace tensim::kernels
