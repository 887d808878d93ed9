// ttnn.repeat, repeat_interleave, expand and experimental.broadcast_to.

#include "kernels/core/composition.h"
#include "kernels/core/rules.h"
#include "kernels/core/script.h"
#include "kernels/shape/repeat/op.h"
#include "kernels/shape/result_shards.h"

namespace tensim::kernels {
namespace {

Argument bind_repeat(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const Shape times = with_rank(given["repeat_dims"].integers(), x->spec.shape.size());
  Shape shape = with_rank(x->spec.shape, times.size());
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    require(times[dim] > 0, "each number of repeats must be positive");
    shape[dim] *= times[dim];
  }
  std::optional<MemoryConfig> memory = given.memory();
  if (const TensorSpec result = like(x, {.shape = shape});
      !memory && result.sharded() && result.volume() > x->spec.volume()) {
    const bool whole_rows = !result.tiled() && result.memory.layout == MemoryLayout::HeightSharded;
    memory = shards_on_grid(result.memory, result, script.board().grid, whole_rows ? 1 : kTileSide);
  }
  return script.run(Repeat(), {x}, rearranged(x, shape, memory));
}

Argument bind_expand(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  Shape times = given["output_shape"].integers();
  const Shape own = with_rank(x->spec.shape, times.size());
  require(own.size() == times.size(), "the result cannot have fewer dimensions");
  for (size_t dim = 0; dim < own.size(); ++dim) {
    if (times[dim] == -1 || times[dim] == own[dim]) times[dim] = 1;
    require(times[dim] == 1 || own[dim] == 1, "only a dimension of size 1 can be expanded");
  }
  return call_with(script, "repeat", {x, integer_list(times)}, {{"memory_config", given.memory()}});
}

Argument bind_broadcast(const Arguments& given, Script& script) {
  script.approximate("the broadcast is timed as a repeat");
  return bind_expand(given, script);
}

// They copy whole pages.
bool has_interleaving_kernels(const TensorSpec& x, int dim) {
  const int64_t rank = std::ssize(x.shape);
  return !x.sharded() && rank <= 4 && dim < rank - (x.tiled() ? 2 : 1) && (x.tiled() || x.dim(-1) > 1) &&
         is_among(x.dtype, {DataType::BFloat16, DataType::Float32, DataType::Int32});
}

// Copies of the rows are joined along a new dimension, up to 32 at a time. `dim` is not the last.
TensorRef interleaved_rows(const TensorRef& x, int64_t times, int64_t dim, Script& script) {
  constexpr int64_t kMostJoined = 32;
  const bool casts = is_block_float(x->spec.dtype) || x->spec.dtype == DataType::UInt8;
  TensorRef rows = casts ? script.call("typecast", {x, DataType::BFloat16}) : x;
  rows = script.call("unsqueeze", {script.call("to_layout", {rows, Layout::RowMajor}), dim + 1});
  const auto join = [&](const std::vector<TensorRef>& parts) {
    return parts.size() == 1 ? parts[0] : script.call("concat", {list_of(parts), dim + 1});
  };
  std::vector<TensorRef> groups;
  for (int64_t done = 0; done < times; done += kMostJoined)
    groups.push_back(join(std::vector(std::min(kMostJoined, times - done), rows)));
  Shape shape = x->spec.shape;
  shape[dim] *= times;
  rows = script.call("to_layout", {script.call("reshape", {join(groups), integer_list(shape)}), x->spec.layout});
  return casts ? script.call("typecast", {rows, x->spec.dtype}) : rows;
}

Argument bind_repeat_interleave(const Arguments& given, Script& script) {
  TensorRef x = given.input();
  const TensorSpec own = x->spec;
  const int64_t times = given["repeats"].positive();
  const int dim = axis_of(own.shape, given["dim"].integer());
  const MemoryConfig memory = given.memory().value_or(own.sharded() && times > 1 ? MemoryConfig() : own.memory);
  if (times == 1) return script.call("to_memory_config", {x, memory});
  Shape shape = own.shape;
  shape[dim] *= times;
  require(shape[dim] <= kLongestDimension, "the result is too long");
  if (has_interleaving_kernels(own, dim) && memory.layout == MemoryLayout::Interleaved)
    return script.run(Repeat{RepeatKernels::Interleaving}, {x}, like(x, {.shape = shape, .memory = memory}));
  if (own.in_l1_shards() && !own.tiled()) script.approximate("sharded rows are timed as repeated in DRAM");
  if (own.sharded()) x = script.call("to_memory_config", {x, MemoryConfig()});
  if (shape.size() == 1) {
    x = script.call("reshape",
                    {interleaved_rows(script.call("unsqueeze", {x, 1}), times, 0, script), integer_list(shape)});
  } else if (dim + 1 == std::ssize(shape)) {
    x = script.call("transpose",
                    {interleaved_rows(script.call("transpose", {x, -1, -2}), times, dim - 1, script), -1, -2});
  } else {
    x = interleaved_rows(x, times, dim, script);
  }
  return script.call("to_memory_config", {x, memory});
}

}  // namespace

std::vector<Signature> signatures(const Repeat& /*op*/) {
  const Parameter input = positional("input_tensor").of(Repeat::Input);
  return {
      {"repeat", "data_movement/repeat/repeat.hpp", {input, positional("repeat_dims"), memory_config()}, bind_repeat},
      {"repeat_interleave",
       "",
       {input, positional("repeats"), positional("dim"), memory_config()},
       bind_repeat_interleave},
      {"expand", "", {input, positional("output_shape"), memory_config()}, bind_expand},
      {"experimental.broadcast_to",
       "",
       {positional("input").of(Repeat::Input), positional("output_shape"), memory_config()},
       bind_broadcast}};
}

Invocation invocation(const Repeat& /*params*/, const Site& site) {
  Shape times = site.output().shape;
  for (int dim = 1; dim <= std::ssize(times); ++dim) times.end()[-dim] /= site.call.input(Repeat::Input).dim(-dim);
  return site.with({{"repeat_dims", integer_list(times, "ttsl::SmallVector<uint32_t>")}});
}

}  // namespace tensim::kernels
