// The calls of a compute kernel. Dst is float32 here: only the packer rounds.
#include "kernels/eltwise/unary/op.h"
#include "kernels/values/computation.h"
#include "state.h"

namespace tensim::kernel {
namespace {

using kernels::CallKind;
using kernels::KernelCall;

struct Operands {
  CircularBuffer a;
  CircularBuffer b;
  int a_tile;
  int b_tile;
  int dst;
  Broadcast broadcast;
};

template <typename Function>
void combine(Execution& own, CallKind kind, const Operands& given, const Place& place, Function function) {
  const KernelCall call = Execution::call_at(
      place,
      {.kind = kind, .buffer = given.a.index, .other = given.b.index, .across = given.broadcast != Broadcast::None});
  if (!own.act(call)) return;
  const Tile& a = own.front(call, given.a.index, given.a_tile);
  const Tile& b = own.front(call, given.b.index, given.b_tile);
  Tile& result = own.dst(call, given.dst);
  const bool one_row = given.broadcast == Broadcast::Row || given.broadcast == Broadcast::Scalar;
  const bool one_column = given.broadcast == Broadcast::Column || given.broadcast == Broadcast::Scalar;
  for (int at = 0; at < kSide * kSide; ++at)
    result[at] = function(a[at], b[(one_row ? 0 : at / kSide * kSide) + (one_column ? 0 : at % kSide)]);
}

void add_product(const Tile& a, const Tile& b, Tile& sum) {
  for (int row = 0; row < kSide; ++row) {
    for (int inner = 0; inner < kSide; ++inner) {
      for (int column = 0; column < kSide; ++column)
        sum[row * kSide + column] += a[row * kSide + inner] * b[inner * kSide + column];
    }
  }
}

std::optional<kernels::UnaryFunction> function_named(const std::string& name) {
  using enum kernels::UnaryFunction;
  constexpr std::array kWithParameters = {
      Power, LeakyRelu, Elu, Celu, Softplus, Clamp, BitwiseNot, CompareScalar, ArithmeticScalar, WhereScalars, Fill};
  for (int index = 0; index <= static_cast<int>(Fill); ++index) {
    const auto function = static_cast<kernels::UnaryFunction>(index);
    if (to_string(function) == name && std::ranges::count(kWithParameters, function) == 0) return function;
  }
  return std::nullopt;
}

}  // namespace

void Compute::tile_regs_acquire(Place place) {
  const KernelCall call = Execution::call_at(place, {CallKind::Acquire});
  if (!execution_->act(call)) return;
  if (!execution_->registers.empty())
    execution_->player.fail(call, "acquires Dst again before pack_tiles has given it back");
  const int64_t tiles = execution_->player.stage().program.dst_tiles();
  execution_->registers.assign(tiles, {});
  execution_->reduced.assign(tiles, false);
}

void Compute::pack_tiles(CircularBuffer to, int tiles, Place place) {
  const KernelCall call = Execution::call_at(place, {.kind = CallKind::Pack, .buffer = to.index, .count = tiles});
  if (!execution_->act(call)) return;
  const int64_t pushed = execution_->player.stage().buffer(core(), to.index).buffer->pushed();
  int64_t& next = execution_->packed[to.index];
  next = std::max(next, pushed);
  for (int tile = 0; tile < tiles; ++tile)
    execution_->reserved(call, core(), to.index, next++ - pushed) =
        rounded(execution_->dst(call, tile), execution_->state.buffer_formats[to.index]);
  execution_->registers.clear();
}

void Compute::copy_tile(CircularBuffer from, int tile, int dst, Place place) {
  const KernelCall call = Execution::call_at(place, {.kind = CallKind::Copy, .buffer = from.index});
  if (execution_->act(call)) execution_->dst(call, dst) = execution_->front(call, from.index, tile);
}

void Compute::transpose_tile(CircularBuffer from, int tile, int dst, Place place) {
  const KernelCall call = Execution::call_at(place, {.kind = CallKind::Transpose, .buffer = from.index});
  if (!execution_->act(call)) return;
  const Tile& source = execution_->front(call, from.index, tile);
  Tile& result = execution_->dst(call, dst);
  for (int at = 0; at < kSide * kSide; ++at) result[at] = source[at % kSide * kSide + at / kSide];
}

void Compute::add_tiles(CircularBuffer a, CircularBuffer b, int a_tile, int b_tile, int dst, Broadcast broadcast,
                        Place place) {
  combine(*execution_, CallKind::Add, {a, b, a_tile, b_tile, dst, broadcast}, place, std::plus());
}

void Compute::sub_tiles(CircularBuffer a, CircularBuffer b, int a_tile, int b_tile, int dst, Broadcast broadcast,
                        Place place) {
  combine(*execution_, CallKind::Add, {a, b, a_tile, b_tile, dst, broadcast}, place, std::minus());
}

void Compute::mul_tiles(CircularBuffer a, CircularBuffer b, int a_tile, int b_tile, int dst, Broadcast broadcast,
                        Place place) {
  combine(*execution_, CallKind::Multiply, {a, b, a_tile, b_tile, dst, broadcast}, place, std::multiplies());
}

void Compute::matmul_block(CircularBuffer a, CircularBuffer b, int height, int width, int depth, int a_first,
                           int b_first, Place place) {
  const KernelCall call = Execution::call_at(
      place,
      {.kind = CallKind::Matmul, .buffer = a.index, .other = b.index, .count = height, .width = width, .depth = depth});
  if (!execution_->act(call)) return;
  for (int tile = 0; tile < height * width; ++tile) {
    for (int64_t inner = 0; inner < depth; ++inner) {
      add_product(execution_->front(call, a.index, a_first + int64_t{tile / width} * depth + inner),
                  execution_->front(call, b.index, b_first + inner * width + tile % width),
                  execution_->dst(call, tile));
    }
  }
}

void Compute::reduce_tile(Reduce how, Along along, CircularBuffer from, int tile, int dst, Place place) {
  const bool rows = along == Along::Rows;
  const KernelCall call = Execution::call_at(
      place, {.kind = how == Reduce::Sum ? CallKind::Sum : CallKind::Max, .buffer = from.index, .across = rows});
  if (!execution_->act(call)) return;
  const Tile& source = execution_->front(call, from.index, tile);
  Tile& result = execution_->dst(call, dst);
  const int line_step = rows ? kSide : 1;
  const int step = rows ? 1 : kSide;
  for (int first = 0; first < kSide * line_step; first += line_step) {
    if (how == Reduce::Max && !execution_->reduced[dst]) result[first] = source[first];
    for (int at = first; at < first + kSide * step; at += step)
      result[first] = how == Reduce::Sum ? result[first] + source[at] : std::max(result[first], source[at]);
  }
  execution_->reduced[dst] = true;
}

void Compute::sfpu_tile(const std::string& function, int dst, Place place) {
  using namespace kernels;
  const KernelCall call = Execution::call_at(place, {.kind = CallKind::Sfpu, .function = function});
  const std::optional<UnaryFunction> known = function_named(function);
  if (!known)
    execution_->player.fail(call, fmt::format("calls '{}', which is no SFPU function without parameters", function));
  if (!execution_->act(call)) return;
  Tile& tile = execution_->dst(call, dst);
  const TensorSpec spec{{kSide, kSide}, DataType::Float32};
  std::array values = {Values(spec.shape, spec.dtype)};
  std::ranges::copy(tile, values[0].words());
  std::copy_n(evaluate({DeviceWork{{Unary{{{*known}}}, {spec}, {spec}}}, {spec}}, values, {})[0].words(), tile.size(),
              tile.begin());
}

}  // namespace tensim::kernel
