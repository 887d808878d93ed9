// The functions that split a projection into heads.

#include "kernels/attention/create_heads/op.h"
#include "kernels/attention/head_tiles.h"
#include "kernels/core/composition.h"
#include "kernels/core/rules.h"
#include "kernels/core/script.h"
#include "kernels/shape/result_shards.h"

namespace tensim::kernels {
namespace {

int64_t key_heads(const Arguments& given) {
  return given[given["num_kv_heads"] ? "num_kv_heads" : "num_heads"].positive();
}

// Block shards stay on their cores. From width shards, each head gets a core while there are enough.
MemoryConfig head_shards(const TensorSpec& input, const TensorSpec& heads, GridSize grid) {
  if (input.memory.layout == MemoryLayout::BlockSharded)
    return shards_on_same_cores({BufferType::L1, MemoryLayout::HeightSharded, input.memory.shard}, heads);
  return matrix_shards(heads, first_cores(static_cast<int>(largest_divisor(heads.batches(), grid.cores())), grid));
}

// The inputs are [B, S, width], or with `rank` 4, [B, 1, S, width].
Argument bind_split_heads(size_t rank, const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const CreateHeads params{.transpose_k = given[rank == 3 ? "transpose_key" : "transpose_k_heads"].flag()};
  expect_unset(given, {"kv_tied", "output_tensors", "use_falcon7b_backend"});
  std::vector<Shape> inputs;
  for (const ShapeRef shape : shapes_of(given.operands())) {
    expect_rank("an input", shape, static_cast<int64_t>(rank));
    require(rank == 3 || shape[1] == 1, "the input must be [B, 1, S, width]");
    inputs.push_back({shape[0], shape[rank - 2], shape[rank - 1]});
  }
  const MemoryConfig memory = given.memory().value_or(input->spec.memory);
  require(input->spec.sharded() == (memory.layout != MemoryLayout::Interleaved),
          "the heads are sharded if and only if the input is");
  // Without heads of keys, TTNN gives empty keys and values, which are None here.
  const bool is_alone =
      rank == 4 && inputs.size() == 1 && !input->spec.sharded() && given["num_kv_heads"].optional_integer() == 0;
  std::vector<TensorSpec> outputs;
  for (const Shape& shape : head_shapes({inputs.begin(), inputs.end()}, given["num_heads"].positive(),
                                        is_alone ? 0 : key_heads(given), params.transpose_k)) {
    if (volume(shape) == 0) continue;
    TensorSpec& heads = outputs.emplace_back(like(input, {.shape = shape, .memory = memory}));
    if (heads.sharded()) heads.memory = head_shards(input->spec, heads, script.board().grid);
  }
  require(outputs[0].dim(-1) % kTileSide == 0, "a head's size must be a multiple of 32");
  const std::vector<TensorRef> heads = script.run_all(params, given.operands(), outputs);
  return is_alone ? Argument(List{{heads[0], None(), None()}, "", "tuple"}) : tuple_of(heads);
}

// Whatever the memory config, each user gets a core. Its shards only say which cores those are.
Argument bind_split_users(const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const TensorSpec& own = input->spec;
  expect_unset(given, {"output_tensors"});
  const int64_t users = given["slice_size"] ? given["slice_size"].positive() : own.dim(-2);
  require(!given["slice_size"] == !given["batch_offset"] && users <= own.dim(-2),
          "batch_offset and slice_size go together, and must lie within the input");
  require(own.shape.size() == 4 && own.batches() == 1 && own.dim(-2) <= kTileSide && own.tiled(),
          "the input must be tiles of [1, 1, users, width], with at most 32 users");
  require(is_among(own.dtype, {DataType::BFloat16, DataType::Float32}), "the input must be bfloat16 or float32");
  const CreateHeads params{
      .decode = true,
      .keys_apart = own.sharded() && given["overlap_qk_coregrid"] && !given["overlap_qk_coregrid"].flag()};
  const std::vector<Shape> shapes =
      head_shapes({Shape{1, users, own.dim(-1)}}, given["num_heads"].positive(), key_heads(given), false);
  const int64_t size = shapes[0][3];
  require(size % kTileSide == 0, "a head's size must be a multiple of 32");
  require(!params.keys_apart || (own.memory.shard && size % own.memory.shard->width == 0),
          "with the keys on cores of their own, a shard must not be wider than a head");
  const std::optional<ShardSpec> wanted = given.memory().value_or(MemoryConfig()).shard;
  const GridSize grid = script.board().grid;
  const std::vector<CoreRange> cores = wanted ? wanted->grid : first_cores(grid.cores(), grid);
  std::vector<TensorSpec> outputs;
  for (const Shape& shape : shapes) {
    const int64_t first = params.keys_apart && outputs.size() == 1 ? users : 0;
    TensorSpec& heads = outputs.emplace_back(like(input, {.shape = Shape{1, users, shape[1], size}}));
    heads.memory = matrix_shards(heads, some_cores(cores, {first, users}));
  }
  return tuple_of(script.run_all(params, given.operands(), outputs));
}

// For a model whose heads are of 64.
Signature model_split(const std::string& model, int64_t heads, int64_t kv_heads) {
  const auto bind = [=](const Arguments& given, Script& script) -> Argument {
    const TensorSpec& own = given.input()->spec;
    const Shape shape = {own.dim(-4), own.dim(-2), (heads + 2 * kv_heads) * 64};
    expect_shape("an input", own.shape, {shape[0], 1, shape[1], shape[2]});
    std::vector<TensorSpec> outputs;
    for (const Shape& each : head_shapes({shape}, heads, kv_heads, false))
      outputs.push_back(rearranged(given.input(), each, given.memory()));
    return tuple_of(script.run_all(CreateHeads{.by_rows = true}, given.operands(), outputs));
  };
  return {"experimental.nlp_create_qkv_heads_" + model,
          "",
          {positional("input").of(CreateHeads::Input), memory_config()},
          bind};
}

}  // namespace

std::vector<Signature> signatures(const CreateHeads& /*op*/) {
  return {{"transformer.split_query_key_value_and_split_heads",
           "transformer/split_query_key_value_and_split_heads/split_query_key_value_and_split_heads.hpp",
           {positional("input_tensor").of(CreateHeads::Input),
            positional("kv_input_tensor", None()).of(CreateHeads::KeysAndValues), keyword("num_heads"),
            keyword("num_kv_heads", None()), keyword("transpose_key", true), memory_config(),
            python_keyword("use_falcon7b_backend", false)},
           std::bind_front(bind_split_heads, 3)},
          {"experimental.nlp_create_qkv_heads",
           "experimental/transformer/nlp_create_qkv_heads/nlp_create_qkv_heads.hpp",
           {positional("input").of(CreateHeads::Input), positional("input_kv", None()).of(CreateHeads::KeysAndValues),
            keyword("num_heads"), keyword("num_kv_heads", None()), keyword("transpose_k_heads", true),
            keyword("kv_tied", false), memory_config(), keyword("output_tensors", None())},
           std::bind_front(bind_split_heads, 4)},
          {"experimental.create_qkv_heads",
           "",
           {positional("input").of(CreateHeads::Input), keyword("num_heads"), keyword("num_kv_heads", None()),
            keyword("transpose_k_heads", true), memory_config(), keyword("output_tensors", None())},
           std::bind_front(bind_split_heads, 4)},
          model_split("falcon7b", 71, 1),
          model_split("vit", 12, 12),
          {"experimental.nlp_create_qkv_heads_decode",
           "",
           {positional("input_tensor").of(CreateHeads::Input), keyword("num_heads"), keyword("num_kv_heads", None()),
            keyword("output_tensors", None()), keyword("overlap_qk_coregrid", true),
            keyword("batch_offset", None()).of(CreateHeads::FirstUser), keyword("slice_size", None()), memory_config()},
           bind_split_users},
          {.name = "first_of", .parameters = {positional("results")}, .spelling = {"first_of", "std::get<0>"}},
          {.name = "split_users",
           .header = "experimental/transformer/nlp_create_qkv_heads_decode/nlp_create_qkv_heads_decode.hpp",
           .parameters = {positional("input").of(CreateHeads::Input), positional("num_heads"),
                          positional("num_kv_heads"), positional("shards"), positional("memory_config")},
           .spelling = {"split_users"}}};
}

Invocation invocation(const CreateHeads& params, const Site& site) {
  if (params.decode) {
    return site.as("split_users", {{"num_heads", site.output().dim(2)},
                                   {"num_kv_heads", site.call.outputs[2].dim(2)},
                                   {"shards", user_shards(site.output(), site.board.grid)}});
  }
  if (site.call.outputs.size() == 1) {
    const Invocation with_empty_keys =
        site.with({{"num_heads", site.output().dim(1)}, {"num_kv_heads", int64_t{0}}, {"transpose_k_heads", false}});
    return {"first_of", {{"results", with_empty_keys}}};
  }
  return site.with({{"num_heads", site.output().dim(1)},
                    {"num_kv_heads", site.call.outputs[2].dim(1)},
                    {"transpose_key", params.transpose_k}});
}

}  // namespace tensim::kernels
