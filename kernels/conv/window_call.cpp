#include "kernels/conv/window_call.h"

#include <algorithm>

#include "kernels/conv/halo/op.h"
#include "kernels/conv/padded_slice/op.h"
#include "kernels/conv/slice_write/op.h"
#include "kernels/conv/window_geometry.h"
#include "kernels/core/expansion.h"
#include "kernels/core/shardings.h"
#include "kernels/core/shards.h"
#include "kernels/memory/move/op.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::kernels {
namespace {

struct Sharding {
  MemoryLayout layout = MemoryLayout::HeightSharded;
  GridSize cores;  // For pixels, y; for channels, x.
};

Range inputs_of(const WindowAxis& axis, Range outputs) {
  return {outputs.first * axis.stride - axis.pad_before, (outputs.count - 1) * axis.stride + axis.span()};
}

int64_t first_input(const WindowAxis& axis, Range outputs) {
  return std::clamp<int64_t>(inputs_of(axis, outputs).first, 0, axis.input - 1);
}

// The axis of a slice that gives these outputs.
WindowAxis part_of(WindowAxis axis, Range outputs) {
  const Range wanted = inputs_of(axis, outputs);
  axis.input = std::max<int64_t>(wanted.overlap({0, axis.input}).count, 1);
  axis.pad_before = std::clamp<int64_t>(-wanted.first, 0, wanted.count - axis.input);
  axis.pad_after = wanted.count - axis.input - axis.pad_before;
  return axis;
}

class WindowCall {
 public:
  WindowCall(Expansion& expansion, const Window& window, WindowLaunch device_params)
      : expansion_(expansion), window_(window), device_params_(std::move(device_params)), image_(expansion.input()) {
    check_window(window);
    // Tiles would pad a few channels to 32.
    if (image_.dim(-1) < kTileSide) image_ = expansion.to_layout(image_, Layout::RowMajor);
  }

  // False if the image does not fit L1 however it is cut.
  bool try_expand() {
    if (expansion_.output().in_l1_shards()) {
      const MemoryConfig& memory = expansion_.output().memory;
      const bool blocks = memory.layout == MemoryLayout::BlockSharded;
      run_whole({memory.layout, blocks ? memory.shard->bounding_box().size()
                                       : GridSize{1, static_cast<int>(memory.shard->cores().size())}});
      return true;
    }
    if (try_whole() || try_any_slices()) return true;
    // Width sharding keeps all pixels on every core, so it is the last resort.
    by_width_ = true;
    return try_whole() || try_any_slices() || try_parts_of_rows();
  }

  // For each sharding within `grid`, the memory in which the call reads its image and writes its result.
  [[nodiscard]] std::vector<std::pair<MemoryConfig, MemoryConfig>> shardings(GridSize grid) const {
    std::vector<std::pair<MemoryConfig, MemoryConfig>> all;
    for (const Sharding& sharding : candidates(window_, grid)) {
      const int64_t pixels = window_.output_pixels();
      all.emplace_back(input_shards(window_, sharding).memory,
                       sharded(expansion_.output(), sharding, pixels, share(pixels, sharding)).memory);
    }
    return all;
  }

  // Gives the occupants of L1 for the smallest slice.
  [[noreturn]] void refuse() const {
    const Window row = slice_of(1, {0, 1}, Range{0, kTileSide}.clipped(window_.width.output()));
    const Sharding sharding = candidates(row, expansion_.board().grid).back();
    const DeviceOp op = device_op(row, sharding);
    std::optional<std::string> overflow = l1_overflow(op, expansion_.board());
    if (!overflow) overflow = l1_overflow(halo_op(row, input_shards(row, sharding), op), expansion_.board());
    throw Error(
        "what one tile of output needs does not fit L1. Use a larger grid or a smaller window.\n{}",
        overflow ? overflow->substr(0, overflow->rfind('\n')) : "The first tile fits, but a later one does not.");
  }

 private:
  bool try_whole() {
    const std::optional<Sharding> sharding = smallest_that_fits(window_);
    if (sharding) run_whole(*sharding);
    return sharding.has_value();
  }

  void run_whole(const Sharding& sharding) {
    expansion_.deliver(run(window_, sharding, [&](const TensorSpec& shards) {
      return image_.memory == shards.memory ? image_ : expansion_.launch(ToMemory(), {image_}, shards);
    }));
  }

  // Whole images at a time if one fits, else rows of one image.
  bool try_any_slices() {
    const int64_t columns = window_.width.output();
    for (int64_t images = window_.batch / 2; images >= 1; images /= 2) {
      if (try_slices(images, window_.height.output(), columns)) return true;
    }
    for (int64_t slices = 2; slices < 2 * window_.height.output(); slices += std::max<int64_t>(slices / 4, 1)) {
      if (try_slices(1, ceil_div(window_.height.output(), slices), columns)) return true;
    }
    return false;
  }

  // As TTNN slices by width: in whole tiles of the output.
  bool try_parts_of_rows() {
    by_width_ = false;
    const int64_t tiles = ceil_div(window_.width.output(), kTileSide);
    for (int64_t slices = 2; slices < 2 * tiles; slices += std::max<int64_t>(slices / 4, 1)) {
      if (try_slices(1, 1, ceil_div(tiles, slices) * kTileSide)) return true;
    }
    return false;
  }

  [[nodiscard]] int64_t channels() const { return image_.dim(-1); }

  [[nodiscard]] std::vector<Sharding> candidates(const Window& window, GridSize grid) const {
    const int64_t rows = ceil_div(window.output_pixels(), kTileSide);
    std::vector<Sharding> all = {{MemoryLayout::HeightSharded, {1, useful_cores(rows, grid.cores())}}};
    const int64_t widest = std::max(channels(), expansion_.output().dim(-1));
    if (channels() >= kTileSide && widest > kTileSide) {
      all.push_back({MemoryLayout::BlockSharded,
                     {useful_cores(ceil_div(widest, kTileSide), grid.x), useful_cores(rows, grid.y)}});
    }
    if (by_width_ && channels() > kTileSide) {
      all.push_back({MemoryLayout::WidthSharded, {useful_cores(ceil_div(widest, kTileSide), grid.cores()), 1}});
    }
    return all;
  }

  [[nodiscard]] TensorSpec sharded(TensorSpec tensor, const Sharding& sharding, int64_t rows,
                                   int64_t rows_per_core) const {
    const bool whole_tiles = tensor.tiled() || sharding.cores.x > 1;
    const int64_t width =
        round_up(ceil_div(tensor.dim(-1), sharding.cores.x), whole_tiles ? kTileSide : kChannelAlignment);
    const std::vector<CoreRange> cores =
        first_cores(sharding.cores.cores(),
                    sharding.layout == MemoryLayout::BlockSharded ? sharding.cores : expansion_.board().grid);
    tensor = with_shape(tensor, {1, 1, rows, tensor.dim(-1)});
    return with_memory(tensor, {BufferType::L1, sharding.layout, ShardSpec{cores, rows_per_core, width}});
  }

  [[nodiscard]] static int64_t share(int64_t pixels, const Sharding& sharding) {
    return round_up(ceil_div(pixels, sharding.cores.y), kTileSide);
  }

  [[nodiscard]] TensorSpec input_shards(const Window& window, const Sharding& sharding) const {
    return sharded(image_, sharding, window.input_pixels(), share(window.input_pixels(), sharding));
  }

  [[nodiscard]] DeviceOp device_op(const Window& window, const Sharding& sharding) const {
    const int64_t outputs = share(window.output_pixels(), sharding);
    const int64_t halo_rows = largest_halo(window, outputs);
    TensorSpec halo = with_layout(input_shards(window, sharding), Layout::RowMajor);
    halo.shape[2] = halo_rows * ceil_div(window.output_pixels(), outputs);
    halo.memory.shard->height = halo_rows;
    DeviceOp op(expansion_.call(), Params<DeviceOpType>());
    op.inputs[0] = halo;
    op.outputs = {sharded(with_layout(expansion_.output(), Layout::Tile), sharding, window.output_pixels(), outputs)};
    op.params = device_params_(window, halo, op.outputs[0]);
    return op;
  }

  [[nodiscard]] static DeviceOp halo_op(const Window& window, const TensorSpec& input, const DeviceOp& next) {
    return {Halo{window, next.outputs[0].memory.shard->height}, {input}, {next.inputs[0]}};
  }

  // TTNN takes whichever sharding needs least L1.
  [[nodiscard]] std::optional<Sharding> smallest_that_fits(const Window& window) const {
    std::optional<Sharding> best;
    Bytes least = expansion_.board().l1_free() + Bytes(1);
    for (const Sharding& sharding : candidates(window, expansion_.board().grid)) {
      const DeviceOp op = device_op(window, sharding);
      const TensorSpec input = input_shards(window, sharding);
      if (ShardGrid(input).size() + ShardGrid(op.inputs[0]).size() >= least) continue;
      const Bytes need =
          std::max(l1_needed(op, expansion_.board()), l1_needed(halo_op(window, input, op), expansion_.board()));
      if (need < least) std::tie(least, best) = std::pair(need, sharding);
    }
    return best;
  }

  TensorSpec run(const Window& window, const Sharding& sharding,
                 const std::function<TensorSpec(const TensorSpec&)>& load) {
    const DeviceOp op = device_op(window, sharding);
    const TensorSpec shards = load(input_shards(window, sharding));
    expansion_.launch(halo_op(window, shards, op));
    // Shards that the call made itself are freed, and the halo moves up into their place.
    if (shards != expansion_.input()) expansion_.launch(Move(), {op.inputs[0]}, op.inputs[0]);
    expansion_.launch(op);
    return op.outputs[0];
  }

  [[nodiscard]] Window slice_of(int64_t images, Range rows, Range columns) const {
    const bool whole_rows = columns.count == window_.width.output();
    return {images, part_of(window_.height, rows), whole_rows ? window_.width : part_of(window_.width, columns)};
  }

  // How many of the window's first pixels are in the image. A transposed convolution's window also counts zeros.
  [[nodiscard]] int64_t stored(int64_t pixels) const {
    const int64_t all = image_.volume() / channels();
    return all == window_.input_pixels()
               ? pixels
               : static_cast<int64_t>(static_cast<double>(pixels) / window_.input_pixels() * all);
  }

  struct Piece {
    Range images;
    Range rows;  // These two are of the output.
    Range columns;
    Window window;
    Sharding sharding;
  };

  // Empty if one of them does not fit.
  [[nodiscard]] std::vector<Piece> cut(int64_t images, int64_t rows, int64_t columns) const {
    std::vector<Piece> pieces;
    for (int64_t image = 0; image < window_.batch; image += images) {
      for (int64_t row = 0; row < window_.height.output(); row += rows) {
        for (int64_t column = 0; column < window_.width.output(); column += columns) {
          Piece piece{Range{image, images}.clipped(window_.batch), Range{row, rows}.clipped(window_.height.output()),
                      Range{column, columns}.clipped(window_.width.output())};
          piece.window = slice_of(piece.images.count, piece.rows, piece.columns);
          const auto same = std::ranges::find(pieces, piece.window, &Piece::window);
          const std::optional<Sharding> sharding =
              same != pieces.end() ? same->sharding : smallest_that_fits(piece.window);
          if (!sharding) return {};
          piece.sharding = *sharding;
          pieces.push_back(piece);
        }
      }
    }
    return pieces;
  }

  // The pixels that a piece reads, in image_.
  [[nodiscard]] PaddedSlice box_of(const Piece& piece, bool flattened) const {
    const int64_t top = first_input(window_.height, piece.rows);
    const int64_t left = first_input(window_.width, piece.columns);
    if (!flattened) {
      return {{piece.images.first, top, left, 0},
              {piece.images.end(), top + piece.window.height.input, left + piece.window.width.input, channels()}};
    }
    // The flattened image is one long row of pixels, so a slice of it is a range of that row.
    const int64_t from = (piece.images.first * window_.height.input + top) * window_.width.input + left;
    const int64_t first = stored(from);
    return {{0, 0, first, 0}, {1, 1, std::max(stored(from + piece.window.input_pixels()), first + 1), channels()}};
  }

  bool try_slices(int64_t images, int64_t rows, int64_t columns) {
    const std::vector<Piece> pieces = cut(images, rows, columns);
    if (pieces.empty()) return false;
    // Parts of several rows do not follow one another.
    const bool flattened = columns >= window_.width.output() || window_.height.span() == 1 ||
                           image_.volume() / channels() != window_.input_pixels();
    if (!flattened)
      image_ = expansion_.reshape(image_, {window_.batch, window_.height.input, window_.width.input, channels()});
    const TensorSpec output = with_layout(expansion_.output(), Layout::Tile);
    for (const Piece& piece : pieces) {
      const TensorSpec result = run(piece.window, piece.sharding, [&](const TensorSpec& shards) {
        return expansion_.launch(box_of(piece, flattened), {image_}, with_layout(shards, Layout::RowMajor));
      });
      const int64_t to = (piece.images.first * window_.height.output() + piece.rows.first) * window_.width.output() +
                         piece.columns.first;
      expansion_.launch(SliceWrite{{0, 0, to, 0}, {1, 1, to + piece.window.output_pixels(), output.dim(-1)}}, {result},
                        output);
    }
    expansion_.deliver(output);
    return true;
  }

  Expansion& expansion_;
  Window window_;
  WindowLaunch device_params_;
  TensorSpec image_;
  bool by_width_ = false;
};

}  // namespace

bool expand_window_call(Expansion& expansion, const Window& window, WindowLaunch launch, bool has_other_way) {
  WindowCall call(expansion, window, std::move(launch));
  if (call.try_expand()) return true;
  if (!has_other_way) call.refuse();
  return false;
}

std::vector<Call> window_choices(const Call& call, const Window& window, const sim::Board& board,
                                 const ChoiceContext& context, const std::function<std::vector<Call>(Call)>& variants) {
  const TensorSpec& image = call.inputs[0];
  // A transposed convolution's image has fewer pixels than its window counts.
  const bool takes_shards =
      image.tiled() && image.dim(-1) >= kTileSide && image.volume() / image.dim(-1) == window.input_pixels();
  Expansion unused(call, board);
  std::vector<Call> all;
  for (const auto& [input, output] : WindowCall(unused, window, {}).shardings(context.grid)) {
    Call placed = call;
    placed.outputs[0].memory = output;
    if (!context.thorough && !may_fit_l1(placed.outputs[0], board)) continue;
    for (Call& choice : variants(std::move(placed))) {
      choice.inputs[0].memory = kInDram;
      all.push_back(choice);
      choice.inputs[0].memory = input;
      if (takes_shards) all.push_back(choice);
    }
  }
  return all;
}

Shape flat_window_shape(const Window& window, ShapeRef image, ShapeRef channels_from) {
  expect_rank("a flattened image", image, 4);
  expect_rank("prepared weights", channels_from, 4);
  return {1, 1, window.output_pixels(), channels_from.back()};
}

}  // namespace tensim::kernels
