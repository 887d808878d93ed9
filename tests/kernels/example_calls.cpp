#include "example_calls.h"

#include <algorithm>

namespace tensim::kernels::testing {
namespace {

using enum MatmulVariant;
using Examples = std::vector<Example>;

OpSpec same_shape(OpParams params, const TensorSpec& tensor) { return {std::move(params), {tensor}, {tensor}}; }

Examples matmuls() {
  const ComputeConfig accumulating{.fidelity = MathFidelity::HiFi2, .fp32_dest_acc = true, .packer_l1_acc = true};
  const auto configured = [](MatmulConfig config, TensorSpec a, TensorSpec b, TensorSpec out) {
    return OpSpec{Matmul{config}, {std::move(a), std::move(b)}, {std::move(out)}};
  };
  OpSpec with_bias = matmul(500, 300, 700, accumulating);
  with_bias.inputs.push_back(tiles({700}));
  return {
      {"Matmul2d", matmul(512, 512, 512), {.matmul = 16 * 16 * 16}},
      {"Matmul2dAccumulating", matmul(512, 1024, 512, accumulating), {.matmul = 16 * 32 * 16}},
      {"MatmulRaggedWithBias", with_bias, {.matmul = 16 * 10 * 22, .fpu = 16 * 22}},
      {"MatmulWide", matmul(32, 256, 4096), {.matmul = 8 * 128}},
      {"MatmulTall", matmul(8192, 64, 64), {.matmul = 256 * 2 * 2}},
      {"MatmulBatched", {Matmul{}, {tiles({6, 19, 64}), tiles({6, 64, 19})}, {tiles({6, 19, 19})}}, {.matmul = 12}},
      {"MatmulTransposed",
       {Matmul{.transpose_b = true}, {tiles({64, 96}), tiles({128, 96})}, {tiles({64, 128})}},
       {.matmul = 24}},
      {"MatmulReuse",
       {Matmul{.core_grid = GridSize{4, 4}}, {tiles({20, 64, 64}), tiles({20, 64, 96})}, {tiles({20, 64, 96})}},
       {.matmul = 240}},
      {"MatmulMultiCore", configured({MultiCore}, tiles({128, 64}), tiles({64, 96}), tiles({128, 96})), {.matmul = 24}},
      {"MatmulHeightSharded",
       {Matmul{}, {by_height(tiles({1024, 128}), {4, 4}), tiles({128, 64})}, {by_height(tiles({1024, 64}), {4, 4})}},
       {.matmul = 256}},
      {"MatmulWidthSharded",
       {Matmul{}, {by_width(tiles({32, 1024}), {4, 4}), tiles({1024, 256})}, {tiles({32, 256})}},
       {.matmul = 256}},
      {"MatmulBlockSharded",
       {Matmul{}, {by_block(tiles({256, 512}), {4, 4}), tiles({512, 256})}, {by_block(tiles({256, 256}), {4, 4})}},
       {.matmul = 1024}},
      {"MatmulDramSharded",
       configured({DramSharded, {}, 2}, by_width(tiles({32, 1024}), {8, 2}), tiles({1024, 2048}, DataType::Bfp8),
                  by_width(tiles({32, 2048}), {8, 2})),
       {.matmul = 2048}},
      {"MinimalMatmul",
       {MinimalMatmul{2, 4, 2}, {tiles({700, 300}), tiles({300, 1300}), tiles({1300})}, {tiles({700, 1300})}},
       {.matmul = 22 * 10 * 41}},
      {"MinimalMatmulTall",
       {MinimalMatmul{}, {tiles({4096, 256}), tiles({256, 128})}, {tiles({4096, 128})}},
       {.matmul = 128 * 8 * 4}},
  };
}

Examples elementwise() {
  const TensorSpec x = tiles({3, 200, 300});
  const TensorSpec shards = by_height(tiles({1024, 64}), {4, 2});
  const int64_t count = 3 * 7 * 10;
  const auto with = [&](BinaryFunction function, Shape shape) {
    return OpSpec{Binary{function}, {x, tiles(std::move(shape))}, {x}};
  };
  return {
      {"Unary", same_shape(Unary{{{UnaryFunction::Gelu}}}, x), {.sfpu = count}},
      {"UnarySharded", same_shape(Unary{{{UnaryFunction::Relu}}}, shards), {.sfpu = 64}},
      {"Typecast", {Unary{{{UnaryFunction::Typecast}}}, {x}, {tiles(x.shape, DataType::Float32)}}, {.packed = count}},
      {"Add", with(BinaryFunction::Add, x.shape), {.fpu = count}},
      {"AddRow", with(BinaryFunction::Add, {300}), {.fpu = count}},
      {"DivideColumn", with(BinaryFunction::Divide, {3, 200, 1}), {.sfpu = count}},
      {"MultiplyElement", with(BinaryFunction::Multiply, {3, 1, 1}), {.sfpu = count}},
      {"AddOuter", {Binary{}, {tiles({3, 1, 300}), tiles({200, 1})}, {x}}, {.fpu = count}},
      {"AddScalar", same_shape(Binary{.scalar = 1, .on_a = {{UnaryFunction::Exp}}}, x), {.fpu = count, .sfpu = count}},
      {"AddSharded", {Binary{}, {shards, shards}, {shards}}, {.fpu = 64}},
      {"AddLegacyMixed", {Binary{.legacy = true}, {shards, tiles(shards.shape)}, {shards}}, {.fpu = 64}},
      {"AddLegacyRow", {Binary{.legacy = true}, {x, tiles({300})}, {x}}, {.fpu = count}},
      {"AddLegacyColumn", {Binary{.legacy = true}, {x, tiles({3, 200, 1})}, {x}}, {.fpu = count}},
      {"Where", {Where{}, {tiles({3, 200, 1}), x, x}, {x}}, {.sfpu = count}},
  };
}

Examples reductions() {
  const TensorSpec x = tiles({5, 100, 200});
  const int64_t count = 5 * 4 * 7;
  return {
      {"SumWidth", {Reduce{ReduceFunction::Sum, {2}}, {x}, {tiles({5, 100})}}, {.fpu = count}},
      {"MeanHeight", {Reduce{ReduceFunction::Mean, {1}}, {x}, {tiles({5, 1, 200})}}, {.fpu = count}},
      {"SumOuter", {Reduce{ReduceFunction::Sum, {0}}, {x}, {tiles({100, 200})}}, {.fpu = count}},
      {"MinAll", {Reduce{ReduceFunction::Min, {0, 1, 2}}, {x}, {tiles({})}}, {.fpu = count}},
      {"ArgMax", {ArgMax{2}, {x}, {tiles({5, 100}, DataType::UInt32)}}},
      {"ArgMaxAll", {ArgMax{}, {x}, {tiles({}, DataType::UInt32)}}},
      {"CumSumOuter", same_shape(CumSum{0}, x), {.fpu = count}},
      {"CumSumWidth", same_shape(CumSum{2}, x), {.fpu = count}},
      {"IntegralImage", same_shape(IntegralImage{}, tiles({1, 12, 40, 256})), {.fpu = 12 * 2 * 8}},
      {"TopK", {TopK{1, 40}, {x}, {tiles({5, 40, 200}), tiles({5, 40, 200}, DataType::UInt16)}}, {.sfpu = count}},
  };
}

Examples norms() {
  const TensorSpec x = tiles({2, 100, 200});
  const TensorSpec wide = tiles({32, 32768});
  const TensorSpec shards = by_block(tiles({256, 512}), {4, 2});
  const TensorSpec image = tiles({2, 1, 1024, 128});
  const TensorSpec channel = tiles({1, 6, 1, 1});
  const auto layer_norm = [](const TensorSpec& input, bool rms) {
    const TensorSpec weight = tiles({input.dim(-1)});
    return OpSpec{LayerNorm{rms, true, true, true}, {input, input, weight, weight}, {input}, {.fp32_dest_acc = true}};
  };
  return {
      {"Softmax", same_shape(Softmax{2}, x), {.fpu = 3 * 56, .sfpu = 56}},
      {"SoftmaxUnstable", same_shape(Softmax{2, false}, x), {.fpu = 2 * 56, .sfpu = 56}},
      {"SoftmaxOuter", same_shape(Softmax{0}, x), {.sfpu = 56}},
      {"SoftmaxMasked", {Softmax{2, true, 0.5}, {x, tiles({2, 1, 200})}, {x}}, {.sfpu = 56}},
      {"SoftmaxStreamed", same_shape(Softmax{1}, wide), {.sfpu = 2048}},
      {"SoftmaxStreamedUnstable", same_shape(Softmax{1, false}, wide), {.sfpu = 2048}},
      {"SoftmaxSharded", same_shape(Softmax{1}, by_height(tiles({512, 128}), {4, 2})), {.sfpu = 64}},
      {"LayerNorm", layer_norm(x, false), {.fpu = 8 * 56}},
      {"RmsNorm", same_shape(LayerNorm{.rms = true}, x), {.fpu = 3 * 56}},
      {"LayerNormStreamed", layer_norm(wide, false), {.fpu = 8 * 1024}},
      {"RmsNormStreamed", layer_norm(wide, true), {.fpu = 6 * 1024}},
      {"LayerNormSharded", layer_norm(shards, false), {.fpu = 8 * 128}},
      {"RmsNormWidthSharded", layer_norm(by_width(tiles({32, 2048}), {8, 4}), true), {.fpu = 6 * 64}},
      {"GroupNorm", same_shape(GroupNorm{4}, image), {.fpu = 5 * 256}},
      {"GroupNormSharded", same_shape(GroupNorm{8}, by_height(rows(image.shape), {4, 2})), {.fpu = 5 * 256}},
      {"BatchNorm",
       {BatchNorm{}, {tiles({2, 6, 56, 56}), channel, channel, channel, channel}, {tiles({2, 6, 56, 56})}},
       {.fpu = 4 * 48}},
  };
}

Examples layouts() {
  const Shape shape{3, 70, 100};
  const TensorSpec flat = tiles({512, 256});
  const auto copy = [](TensorSpec from, TensorSpec to) {
    return OpSpec{ToMemory{}, {std::move(from)}, {std::move(to)}};
  };
  return {
      {"Tilize", {Tilize{}, {rows({512, 256})}, {flat}}, {.packed = 128}},
      {"TilizePadded", {Tilize{}, {rows(shape)}, {tiles(shape)}}, {.packed = 36}},
      {"TilizeWide", {Tilize{}, {rows({19, 5000})}, {tiles({19, 5000})}}, {.packed = 157}},
      {"TilizeSharded", {Tilize{}, {by_height(rows(flat.shape), {4, 2})}, {by_height(flat, {4, 2})}}, {.packed = 128}},
      {"Untilize", {Untilize{}, {flat}, {rows(flat.shape)}}, {.packed = 128}},
      {"UntilizePadded", {Untilize{}, {tiles(shape)}, {rows(shape)}}, {.packed = 36}},
      {"UntilizeWide", {Untilize{}, {tiles({19, 5000})}, {rows({19, 5000})}}, {.packed = 157}},
      {"UntilizeSharded",
       {Untilize{}, {by_height(flat, {4, 2})}, {by_height(rows(flat.shape), {4, 2})}},
       {.packed = 128}},
      {"UntilizeFromShards", {Untilize{}, {by_block(flat, {4, 2})}, {rows(flat.shape)}}, {.packed = 128}},
      {"ToShards", copy(flat, by_block(flat, {4, 2}))},
      {"RowsToShards", copy(rows(flat.shape), by_block(rows(flat.shape), {4, 2}))},
      {"FromShards", copy(by_width(flat, {4, 2}), tiles(flat.shape, DataType::Bfp8))},
      {"RowsFromShards", copy(by_width(rows(flat.shape), {4, 2}), rows(flat.shape))},
      {"Reshard", copy(by_block(flat, {4, 2}), by_height(flat, {4, 4}))},
      {"Copy", copy(flat, {flat.shape, flat.dtype, Layout::Tile, {BufferType::L1}})},
      {"MoveShards", same_shape(Move{}, by_height(flat, {4, 2}))},
  };
}

Examples shapes() {
  const TensorSpec x = tiles({2, 5, 70, 100});
  const auto permute = [&](const TensorSpec& input, std::vector<int> order) {
    TensorSpec output = input;
    for (size_t i = 0; i < order.size(); ++i) output.shape[i] = input.shape[order[i]];
    return OpSpec{Permute{std::move(order)}, {input}, {output}};
  };
  const TensorSpec images = by_height(rows({8, 4, 50, 48}), {4, 2});
  const TensorSpec half = by_height(tiles({512, 64}), {4, 2});
  return {
      {"Reshape", {Reshape{}, {x}, {tiles({35, 20, 100})}}},
      {"ReshapeWidth", {Reshape{}, {tiles({19, 1280})}, {tiles({19, 20, 64})}}},
      {"ReshapeRows", {Reshape{}, {rows({700, 6})}, {rows({100, 42})}}},
      {"ReshapeAlignedRows", {Reshape{}, {rows({90, 64})}, {rows({60, 96})}}},
      {"TransposeWH", permute(x, {0, 1, 3, 2}), {.packed = 120}},
      {"TransposeHC", permute(x, {0, 2, 1, 3})},
      {"TransposeNC", permute(x, {1, 0, 2, 3})},
      {"PermuteToChannelsLast", permute(x, {0, 2, 3, 1})},
      {"PermuteToChannelsFirst", permute(x, {0, 3, 1, 2})},
      {"PermuteRows", permute(rows(x.shape), {2, 1, 0, 3})},
      {"PermuteRowsAndWidth", permute(rows(x.shape), {0, 3, 1, 2})},
      {"TransposeShardedRowsHC", {Permute{{0, 2, 1, 3}}, {images}, {by_height(rows({8, 50, 4, 48}), {4, 2})}}},
      {"TransposeShardedRowsWH",
       {Permute{{0, 1, 3, 2}}, {images}, {by_height(rows({8, 4, 48, 50}), {4, 2})}},
       {.packed = 128}},
      {"SliceShardedRows", {Slice{{0, 0, 3, 0}, {1, 1, 1, 1}}, {images}, {by_height(rows({8, 4, 40, 48}), {4, 4})}}},
      {"PadShardedRows", {Pad{{0, 0, 3, 0}}, {images}, {by_height(rows({8, 4, 56, 64}), {4, 4})}}},
      {"SliceTiles", {Slice{{1, 1, 32, 32}, {1, 2, 1, 1}}, {x}, {tiles({1, 2, 38, 50})}}},
      {"SliceUnaligned", {Slice{{0, 0, 3, 5}, {1, 1, 2, 3}}, {x}, {tiles({2, 5, 30, 30})}}},
      {"Split", {Split{}, {tiles({256, 128})}, {tiles({256, 64}), tiles({256, 64})}}},
      {"ConcatOuter", {Concat{1}, {x, tiles({2, 3, 70, 100})}, {tiles({2, 8, 70, 100})}}},
      {"ConcatWidth", {Concat{1}, {tiles({70, 64}), tiles({70, 96})}, {tiles({70, 160})}}},
      {"ConcatUnaligned", {Concat{3}, {x, x}, {tiles({2, 5, 70, 200})}}},
      {"ConcatSharded", {Concat{1}, {half, half}, {by_height(tiles({512, 128}), {4, 2})}}},
      {"RepeatTiles", {Repeat{}, {tiles({2, 1, 64, 64})}, {tiles({2, 4, 64, 128})}}},
      {"RepeatRows", {Repeat{}, {tiles({2, 1, 1})}, {tiles({2, 40, 50})}}},
      {"PadTiles", {Pad{{0, 1, 0, 0}}, {x}, {tiles({2, 7, 100, 100})}}},
      {"PadRows", {Pad{{0, 0, 1, 1}}, {x}, {tiles({2, 5, 72, 102})}}},
  };
}

Examples indexing() {
  const TensorSpec cache = tiles({32, 4, 128, 64});
  const TensorSpec indices = tiles({6, 40}, DataType::UInt32);
  return {
      {"Embedding", {Embedding{}, {tiles({2, 19}, DataType::UInt32), rows({1000, 256})}, {tiles({2, 19, 256})}}},
      {"EmbeddingFused", {Embedding{}, {tiles({2, 64}, DataType::UInt32), rows({1000, 256})}, {tiles({2, 64, 256})}}},
      {"Gather", {Gather{0}, {tiles({50, 40}), indices}, {tiles({6, 40})}}},
      {"Scatter", {Scatter{1}, {tiles({6, 100}), indices, tiles({6, 40})}, {tiles({6, 100})}}},
      {"UpdateCache", {UpdateCache{}, {cache, tiles({1, 4, 32, 64}), tiles({1}, DataType::Int32)}, {cache}}},
      {"PagedUpdateCache", {UpdateCache{true}, {cache, by_height(tiles({1, 32, 4, 64}), {8, 4})}, {cache}}},
      {"FillCache", {FillCache{}, {cache, tiles({1, 4, 40, 64})}, {cache}}},
  };
}

Examples windows() {
  const auto pool = [](const Window& window, int64_t channels, bool average) {
    return OpSpec{Pool2d{window, average},
                  {tiles({1, 1, window.input_pixels(), channels})},
                  {tiles({1, 1, window.output_pixels(), channels})}};
  };
  return {
      {"Conv", conv(square_window(2, 28, 3, 1, 1), 64, 64), {.matmul = 49 * 18 * 2}},
      {"ConvStem", conv(square_window(1, 64, 7, 2, 3), 3, 64), {.matmul = 32 * 5 * 2}},
      {"ConvPointwise", conv(square_window(2, 28, 1, 1, 0), 64, 128), {.matmul = 49 * 2 * 4}},
      {"ConvDilated", conv(square_window(1, 20, 3, 1, 2, 2), 96, 32), {.matmul = 13 * 27}},
      {"ConvBlockSharded", conv(square_window(2, 14, 3, 2, 1), 512, 1024), {.matmul = 4 * 144 * 32}},
      {"ConvNarrowing", conv(square_window(1, 14, 3, 1, 1), 2048, 64), {.matmul = 7 * 576 * 2}},
      {"ConvSliced", conv(square_window(1, 1024, 3, 2, 1), 64, 32), {.matmul = 8192 * 18}},
      {"ConvWidthSharded", conv(square_window(1, 33, 3, 1, 18, 18), 2048, 256), {.matmul = 35 * 576 * 8}},
      {"GlobalPoolBeyondL1", pool(square_window(1, 160, 160, 1, 0), 32, true), {.fpu = 800}},
      {"MaxPool", pool(square_window(2, 56, 3, 2, 1), 64, false)},
      {"AveragePool", pool(square_window(2, 7, 7, 1, 0), 512, true)},
      {"Upsample", {Upsample{2, 3}, {tiles({1, 20, 20, 64})}, {tiles({1, 40, 60, 64})}}},
      {"UpsampleBilinear", {Upsample{2, 2, true}, {tiles({1, 20, 20, 64})}, {tiles({1, 40, 40, 64})}}},
      {"UpsampleBilinearSharded",
       {Upsample{2, 2, true}, {by_height(rows({1, 16, 20, 64}), {4, 2})}, {by_height(rows({1, 32, 40, 64}), {4, 2})}}},
      {"GridSample", {GridSample{true}, {rows({1, 12, 40, 64}), rows({100, 12})}, {rows({100, 128})}}},
  };
}

Examples attention() {
  const TensorSpec q = tiles({2, 8, 256, 64});
  const TensorSpec kv = tiles({2, 2, 256, 64});
  const TensorSpec one_step = tiles({1, 2, 8, 64});
  const TensorSpec users = by_height(tiles({1, 32, 8, 64}), {8, 4});
  const TensorSpec local = by_height(q, {4, 2});
  const TensorSpec angles = tiles({1, 1, 256, 64});
  return {
      {"Sdpa",
       {Sdpa{.q_chunk = 64, .k_chunk = 128}, {q, kv, kv, tiles({2, 1, 256, 256})}, {q}},
       {.matmul = 16 * 64 * 4, .sfpu = 16 * 64}},
      {"SdpaCausal", {Sdpa{.causal = true}, {q, kv, kv}, {q}}, {.matmul = 16 * 36 * 4, .sfpu = 16 * 36}},
      {"SdpaDecode", {SdpaDecode{.k_chunk = 64}, {one_step, kv, kv}, {one_step}}, {.matmul = 4 * 8 * 4}},
      {"CreateHeads", {CreateHeads{.transpose_k = true}, {tiles({2, 1, 256, 768})}, {q, tiles({2, 2, 64, 256}), kv}}},
      {"CreateNarrowHeads",
       {CreateHeads{}, {tiles({2, 50, 96})}, {tiles({2, 2, 50, 16}), tiles({2, 2, 50, 16}), tiles({2, 2, 50, 16})}}},
      {"CreateHeadsDecode", {CreateHeads{true}, {tiles({1, 1, 32, 1536})}, {users, users, users}}},
      {"CreateHeadsSharded",
       {CreateHeads{.transpose_k = true},
        {by_block(tiles({2, 1, 256, 1536}), {4, 2})},
        {local, by_height(tiles({2, 8, 64, 256}), {4, 2}), local}},
       {.packed = 256}},
      {"ConcatHeadsSharded", {ConcatHeads{}, {local}, {by_block(tiles({2, 1, 256, 512}), {4, 2})}}},
      {"ConcatHeads", {ConcatHeads{}, {q}, {tiles({2, 1, 256, 512})}}},
      {"ConcatHeadsDecode", {ConcatHeads{true}, {users}, {by_width(tiles({1, 1, 32, 512}), {8, 1})}}},
      {"Rotary", {RotaryEmbedding{}, {q, angles, angles, tiles({32, 32})}, {q}}, {.matmul = 256, .fpu = 3 * 256}},
  };
}

Examples collectives() {
  const ChipGroup line{{1, 4}, 1, 2};
  const ChipGroup ring{{8, 1}, 0, 1, true};
  const TensorSpec part = tiles({1, 1, 96, 160});
  const TensorSpec heads = tiles({1, 4, 128, 64});
  return {
      {"AllGatherOnALine", {AllGather{line, 3}, {part}, {tiles({1, 1, 96, 640})}}},
      {"AllGatherOnARing", {AllGather{ring, 2}, {part}, {tiles({1, 1, 768, 160})}}},
      {"AllGatherOfRows", {AllGather{line, 0}, {rows({5, 3000})}, {rows({20, 3000})}}},
      {"AllGatherWithinTiles", {AllGather{line, 1}, {tiles({8, 20})}, {tiles({8, 80})}}},
      {"ReduceScatterOnALine", {ReduceScatter{line, 3}, {tiles({1, 1, 96, 640})}, {part}}, {.fpu = 15}},
      {"ReduceScatterOnARing", {ReduceScatter{ring, 2}, {tiles({1, 1, 768, 160})}, {part}}, {.fpu = 7 * 15}},
      {"AllReduceWithinTiles", {AllReduce{ring}, {part}, {part}}},
      {"MeshPartition", {MeshPartition{line, 3}, {tiles({1, 1, 96, 640})}, {part}}},
      {"AllToAllOnALine", {AllToAll{line, 3, 2}, {tiles({1, 1, 96, 640})}, {tiles({1, 1, 384, 160})}}},
      {"AllToAllOnARing", {AllToAll{ring, 1, 0}, {tiles({1, 8, 64, 64})}, {tiles({8, 1, 64, 64})}}},
      {"PointToPoint", {PointToPoint{line, {0}, {2}}, {part}, {part}}},
      {"RingAttention",
       {RingAttention{line, {.q_chunk = 64, .k_chunk = 64}}, {heads, heads, heads}, {heads}},
       {.matmul = 4 * 4 * 16 * 4}},
  };
}

}  // namespace

std::vector<Example> example_calls() {
  Examples all;
  for (const auto family :
       {matmuls, elementwise, reductions, norms, layouts, shapes, indexing, windows, attention, collectives}) {
    std::ranges::move(family(), std::back_inserter(all));
  }
  return all;
}

}  // namespace tensim::kernels::testing
