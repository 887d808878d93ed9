#include "tests/kernels/long_ops.h"

#include <cmath>

#include "generated/all_ops.h"

namespace tensim::kernels::testing {
namespace {

class LongOps {
 public:
  LongOps(std::mt19937& random, int64_t scale) : random_(random), scale_(scale) {}

  Examples all() {
    add_attention();
    add_products();
    add_streams();
    add_permutes();
    add_reductions();
    add_images();
    return std::move(ops_);
  }

 private:
  int64_t one_of(std::initializer_list<int64_t> choices) { return std::data(choices)[random_() % choices.size()]; }
  bool coin() { return one_of({0, 1}) == 1; }
  DataType format() { return coin() ? DataType::BFloat16 : DataType::Bfp8; }
  // A multiple of `unit` from `least` to twice that.
  int64_t from(int64_t least, int64_t unit = kTileSide) {
    return round_up(least + static_cast<int64_t>(random_() % least), unit);
  }
  // The length at which an op with `each` transfers for a tile of it is long.
  int64_t length(int64_t each, int64_t unit = kTileSide) { return from(scale_ * 200'000 * kTileSide / each, unit); }
  int64_t side(int64_t each, int64_t unit) {
    return from(static_cast<int64_t>(std::sqrt(scale_ * 120'000 / each)) * unit, unit);
  }
  void add(std::string name, Example::Op op) { ops_.push_back({std::move(name), std::move(op)}); }

  void add_attention() {
    for (const std::string kind : {"plain", "causal", "windowed", "chunked"}) {
      const int64_t heads = one_of({8, 12, 16, 32});
      const int64_t width = one_of({64, 128});
      const int64_t chunk = one_of({32, 64, 128});
      const int64_t step = heads * chunk * width / 512;
      const int64_t keys = kind == "chunked"    ? from(scale_ * 200'000 / step / 8 * chunk, chunk)
                           : kind == "windowed" ? from(scale_ * 200'000 / step / 8 * chunk, 2 * chunk)
                                                : side(step / 2, chunk);
      const TensorSpec q = tiles({1, heads, kind == "chunked" ? 8 * chunk : keys, width});
      const TensorSpec kv = tiles({1, heads / 4, keys, width}, format());
      Sdpa params{.causal = kind != "plain", .q_chunk = chunk, .k_chunk = chunk};
      if (kind == "windowed") params.sliding_window = 8 * chunk;
      DeviceOp op(params, {}, {q}, {.fidelity = MathFidelity::HiFi2, .fp32_dest_acc = kind != "windowed" && coin()});
      op.set_inputs({q, kv, kv, std::nullopt, std::nullopt,
                     kind == "chunked" ? std::optional(rows({1, 64}, DataType::Int32)) : std::nullopt});
      add(kind + " attention", op);
    }
    const int64_t users = one_of({1, 8, 32});
    const int64_t chunk = one_of({32, 128});
    const TensorSpec step = tiles({1, users, 32, 128});
    const TensorSpec cache = tiles({users, 8, length(users * 64, chunk), 128}, format());
    add("decode attention", {SdpaDecode{.k_chunk = chunk, .causal = true}, {step, cache, cache}, {step}});
  }

  void add_products() {
    const auto product = [&](const char* name, int64_t m, int64_t k, int64_t n) {
      Call call = matmul(m, k, n);
      call.inputs[1].dtype = format();
      add(name, call);
    };
    const int64_t k = one_of({2048, 4096, 14'336});
    product("decode matmul", 32, k, length(k / kTileSide));
    product("tall matmul", length(600), 1024, from(2048));
    product("deep matmul", from(1024), length(100), from(1024));
    const int64_t m = length(600);
    const int64_t n = from(2048);
    add("minimal matmul", {MinimalMatmul{.block_m = one_of({2, 4}), .block_k = 4, .block_n = one_of({2, 4})},
                           {tiles({m, 1024}), tiles({1024, n}, format())},
                           {tiles({m, n})}});
    const int64_t experts = scale_ * from(100, 4);
    const int64_t width = one_of({768, 1536});
    add("sparse matmul",
        {SparseMatmul{.a_is_sparse = true},
         {tiles({1, experts, 32, 2048}), tiles({1, experts, 2048, width}, format()), rows({1, 1, 1, experts})},
         {tiles({1, experts, 32, width})}});
  }

  void add_streams() {
    const int64_t width = from(1000, 1);
    const TensorSpec x = tiles({length(width / 16, 1), width});
    add("unary", same_shape(Unary{{{coin() ? UnaryFunction::Gelu : UnaryFunction::Relu}}}, x));
    add("binary", {Binary{BinaryFunction::Multiply}, {x, tiles(coin() ? Shape{1, width} : Shape{x.dim(0), 1})}, {x}});
    const Shape narrow{length(32, 1), one_of({3, 64, 100})};
    add("tilize", {Tilize{}, {rows(narrow)}, {tiles(narrow)}});
    add("untilize", {Untilize{}, {tiles(narrow)}, {rows(narrow)}});
    const int64_t count = from(scale_ * 8);
    add("reshape", {Reshape{}, {tiles({17 * count, 32'768})}, {tiles({count, 17, 32'768})}});
    const int64_t weights = from(scale_ * 256);
    const TensorSpec padded = tiles({weights, 256, 3, 3});
    add("padded binary", {Binary{BinaryFunction::Multiply}, {padded, tiles({weights, 1, 1, 1})}, {padded}});
  }

  void add_permutes() {
    for (const std::vector<int>& order :
         {std::vector{0, 2, 3, 1}, {0, 3, 1, 2}, {0, 2, 1, 3}, {0, 1, 3, 2}, {1, 0, 2, 3}}) {
      const int64_t channels = one_of({48, 64, 128});
      const int64_t width = one_of({224, 256, 500, 512});
      const bool tiled = one_of({0, 1, 2}) > 0;
      // The transfers for a row of pixels: whole tiles or rows if the width stays or is transposed, and else lines.
      const int64_t each = order[3] == 3 && !tiled             ? 2 * channels
                           : order[2] + order[3] == 5 && tiled ? channels * width / 512
                                                               : channels * width / (tiled ? 12 : 16);
      const int64_t height = std::max<int64_t>(length(each, 1) / kTileSide, 2);
      Shape shape = order[1] == 3 ? Shape{1, height, width, channels} : Shape{1, channels, height, width};
      if (order[0] == 1) shape = {channels, ceil_div(height, 64), 64, width};
      const Shape permuted = permuted_shape(shape, Shape(order.begin(), order.end()));
      const auto layout = tiled ? tiles : rows;
      add("permute", {Permute{order}, {layout(shape, DataType::BFloat16)}, {layout(permuted, DataType::BFloat16)}});
    }
  }

  void add_reductions() {
    const int64_t width = one_of({256, 1000, 2048});
    const int64_t height = length(width / 16);
    const TensorSpec x = tiles({height, width});
    add("softmax", same_shape(Softmax{1}, x));
    add("layer norm", same_shape(LayerNorm{.rms = coin()}, x));
    add("cumulative sum", same_shape(CumSum{static_cast<int>(one_of({0, 1}))}, x));
    add("sum of rows", {Reduce{ReduceFunction::Sum, {1}}, {tiles({2 * height, width})}, {tiles({2 * height, 1})}});
    add("outer sum", {Reduce{ReduceFunction::Sum, {0}}, {tiles({height / 128, 256, width})}, {tiles({1, 256, width})}});
  }

  void add_images() {
    const int64_t channels = one_of({128, 256, 512});
    const TensorSpec image = tiles({1, 1, length(160, 256), channels});
    add("group norm", same_shape(GroupNorm{.groups = 32, .welford = one_of({0, 1, 2}) == 0}, image));
    const Window window = square_window(1, side(1, 1), 3, 1, 1);
    add("convolution", conv(window, one_of({32, 64, 128}), one_of({64, 128})));
    const Window halving = square_window(1, side(2, 1), 3, 2, 1);
    add("pool", Call{Pool2d{halving, coin()},
                     {tiles({1, 1, halving.input_pixels(), 64})},
                     {tiles({1, 1, halving.output_pixels(), 64})}});
  }

  std::mt19937& random_;
  int64_t scale_;
  Examples ops_;
};

}  // namespace

Examples long_ops(std::mt19937& random, int64_t scale) { return LongOps(random, scale).all(); }

}  // namespace tensim::kernels::testing
