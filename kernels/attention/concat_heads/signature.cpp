// The functions that join heads.

#include "kernels/attention/concat_heads/op.h"
#include "kernels/attention/head_tiles.h"
#include "kernels/core/composition.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

// Each core lays the heads of its shard side by side.
MemoryConfig joined_shards(const TensorSpec& heads, MemoryConfig memory) {
  require(memory.layout != MemoryLayout::Interleaved, "sharded heads give a sharded result");
  ShardSpec shard = heads.memory.shard.value_or(ShardSpec());
  require(shard.height > 0 && shard.height % heads.padded_height() == 0 && shard.width == heads.padded_width(),
          "a shard must hold whole heads");
  shard.width *= shard.height / heads.padded_height();
  shard.height = heads.padded_height();
  memory.shard = shard;
  return memory;
}

Argument bind_concatenate_heads(bool keeps_rank, const Arguments& given, Script& script) {
  const TensorRef heads = given.input();
  Shape shape = joined_heads_shape(heads->spec.shape);
  if (keeps_rank) shape.insert(shape.begin() + 1, 1);
  require(heads->spec.dim(-1) % kTileSide == 0, "a head's size must be a multiple of 32");
  TensorSpec output = like(heads, {.shape = shape, .memory = given.memory()});
  if (heads->spec.sharded()) output.memory = joined_shards(heads->spec, output.memory);
  return script.run(ConcatHeads(), {heads}, output);
}

// Whatever the memory config, each head gets a core, and the users are padded to a tile's rows.
Argument bind_join_users(const Arguments& given, Script& script) {
  const TensorSpec& own = given.input()->spec;
  const int64_t heads = given["num_heads"].positive();
  expect_unset(given, {"output_tensor"});
  require(own.shape.size() == 4 && own.dim(0) == 1 && own.dim(1) <= kTileSide && own.tiled(),
          "the input must be tiles of [1, users, heads, size], with at most 32 users");
  require(own.memory.layout == MemoryLayout::HeightSharded, "the input must be sharded, a user to a core");
  require(round_up(heads, kTileSide) == own.padded_height(), "num_heads must be the input's, but for padding");
  require(own.dim(-1) % kTileSide == 0, "a head's size must be a multiple of 32");
  const GridSize grid = script.board().grid;
  const auto* const wanted = given["sub_core_grids"].value().as<Cores>();
  const Cores cores = some_cores(wanted != nullptr ? *wanted : first_cores(grid.cores(), grid), {0, heads});
  const TensorRef users = script.view_of_padding(given.input(), {1, own.dim(1), heads, own.dim(-1)});
  const MemoryConfig memory{BufferType::L1, MemoryLayout::WidthSharded, ShardSpec{cores, kTileSide, own.dim(-1)}};
  return script.run(ConcatHeads{.decode = true}, {users},
                    like(users, {.shape = Shape{1, 1, kTileSide, heads * own.dim(-1)}, .memory = memory}));
}

}  // namespace

std::vector<Signature> signatures(const ConcatHeads& /*op*/) {
  const Parameter input = positional("input_tensor").of(ConcatHeads::Input);
  return {
      {"transformer.concatenate_heads",
       "transformer/concatenate_heads/concatenate_heads.hpp",
       {input, memory_config()},
       std::bind_front(bind_concatenate_heads, false)},
      {"experimental.nlp_concat_heads", "", {input, memory_config()}, std::bind_front(bind_concatenate_heads, true)},
      {"experimental.nlp_concat_heads_decode",
       "",
       {input, keyword("num_heads"), memory_config(), keyword("output_tensor", None()),
        keyword("sub_core_grids", None())},
       bind_join_users},
      {.name = "join_users",
       .header = "experimental/transformer/nlp_concat_heads_decode/nlp_concat_heads_decode.hpp",
       .parameters = {input, positional("num_heads"), positional("shards"), positional("memory_config")},
       .spelling = {"join_users"}}};
}

Invocation invocation(const ConcatHeads& params, const Site& site) {
  if (!params.decode) return site.with();
  const TensorSpec& heads = site.call.inputs[0];
  return site.as("join_users", {{"num_heads", heads.dim(-2)}, {"shards", user_shards(heads, site.board.grid)}});
}

}  // namespace tensim::kernels
