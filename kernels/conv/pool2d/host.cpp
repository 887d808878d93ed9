#include "kernels/conv/pool2d/host.h"

#include <numeric>

#include "kernels/conv/sliced_image.h"
#include "kernels/conv/window_geometry.h"
#include "kernels/core/shardings.h"
#include "kernels/core/work_split.h"
#include "kernels/memory/move/op.h"
#include "kernels/reduction/reduce/op.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kFaceSide = kTileSide / 2;

// Each function takes the window of the whole image, or of a slice.
struct PoolSharding {
  const Call& call;
  const sim::Board& board;
  GridSize grid = board.grid;
  const Pool2d& params = *call.as<Pool2d>();
  const TensorSpec& image = call.inputs[0];
  bool gives_tiles = call.outputs[0].tiled();

  // Channels are split only evenly. Unasked, the blocks are whole tiles wide.
  [[nodiscard]] WindowCores cores(const Window& window, MemoryLayout layout, bool is_asked) const {
    const bool blocks = layout == MemoryLayout::BlockSharded;
    const int64_t rows = ceil_div(window.output_pixels(), gives_tiles ? kTileSide : 1);
    int64_t columns = ceil_div(image.dim(-1), image.tiled() || gives_tiles ? kTileSide : kFaceSide);
    if (blocks)
      columns = std::gcd(columns, ceil_div(image.dim(-1), is_asked && !image.tiled() ? kChannelAlignment : kTileSide));
    return WindowCores::make(layout, useful_cores(rows, blocks ? grid.y : grid.cores()),
                             largest_divisor(columns, blocks ? grid.x : grid.cores()), board);
  }

  [[nodiscard]] TensorSpec input_shards(const Window& window, const WindowCores& on, Layout layout) const {
    const bool tiled = layout == Layout::Tile;
    return on.shard(with_pixels(with_layout(image, layout), window.input_pixels()), tiled ? kTileSide : 1,
                    tiled ? kTileSide : kChannelAlignment);
  }

  [[nodiscard]] TensorSpec output_shards(const Window& window, const WindowCores& on) const {
    return on.shard(with_pixels(call.outputs[0], window.output_pixels()), gives_tiles ? kTileSide : 1,
                    gives_tiles ? kTileSide : kFaceSide);
  }

  // Two pages of windows for each RISC, a row of tiles to tilize, the scalars, the indices and the result.
  [[nodiscard]] Bytes pooling_need(const Window& window, const WindowCores& on) const {
    const int64_t channels = ceil_div(image.dim(-1), on.across());
    const int64_t tiles = ceil_div(channels, kTileSide);
    const int64_t taps = window.height.kernel * window.width.kernel;
    const int64_t group = std::min<int64_t>(tiles, params.average && taps > kTileSide ? 4 : 8);
    const int64_t page = ceil_div(group * (taps > kFaceSide ? kTileSide : taps), kTileSide);
    const bool whole_tiles = on.layout != MemoryLayout::WidthSharded;
    const int64_t rows = round_up(ceil_div(window.output_pixels(), on.down()), whole_tiles ? kTileSide : 1);
    const Bytes result = gives_tiles ? tile_size(call.outputs[0].dtype) * (rows * tiles / kTileSide)
                                     : Bytes(2) * (rows * round_up(channels, kFaceSide));
    const Bytes indices = Bytes(6) * (!params.options || params.options->tables_in_dram ? rows : 0);
    return tile_size(DataType::BFloat16) * (4 * page + (gives_tiles ? tiles : 0) + 3) + indices + result;
  }

  // Unasked, the sharding is the one whose pool needs least L1, whatever its halo needs.
  [[nodiscard]] WindowCores chosen_cores(const Window& window, std::optional<MemoryLayout> scheme) const {
    if (scheme) return cores(window, *scheme, true);
    WindowCores best = cores(window, MemoryLayout::HeightSharded, false);
    for (const MemoryLayout layout : {MemoryLayout::WidthSharded, MemoryLayout::BlockSharded}) {
      const WindowCores other = cores(window, layout, false);
      if (pooling_need(window, other) < pooling_need(window, best)) best = other;
    }
    return best;
  }

  [[nodiscard]] DeviceOp halo(const Window& window, const TensorSpec& shards, bool tables_in_dram) const {
    const int64_t share = output_shards(window, WindowCores::of(shards.memory)).memory.shard->height;
    return halo_op({.window = window,
                    .output_rows_per_core = share,
                    .tables_in_dram = tables_in_dram,
                    .pads_with_zeros = params.average},
                   shards);
  }

  [[nodiscard]] Bytes l1_need(const Window& window, const TensorSpec& shards) const {
    const DeviceOp gather = halo(window, shards, false);
    return std::max(halo_need(gather),
                    shard_size(gather.outputs[0]) + pooling_need(window, WindowCores::of(shards.memory)));
  }
};

class PoolHost {
 public:
  explicit PoolHost(Expansion& expansion)
      : expansion_(expansion),
        sharding_{expansion.call(), expansion.board()},
        params_(sharding_.params),
        image_(sharding_.image),
        options_(params_.options.value_or(PoolOptions{.tables_in_dram = true})) {
    check_window(params_.window);
    if (!params_.options && expansion.output().sharded() && !image_.sharded())
      options_.scheme = expansion.output().memory.layout;
  }

  TensorSpec run() {
    const Window& window = params_.window;
    if (params_.average && covers_image() && !is_block_float(image_.dtype)) return reduce();
    const bool asks_for_slices =
        options_.slicing && options_.slicing->axis != SliceAxis::None && options_.slicing->count != 1;
    if (asks_for_slices) return pool_in_slices();
    if (image_.in_l1_shards()) {
      if (options_.scheme) throw Error("a sharded image takes no applied_shard_scheme");
      if (image_.memory.shard->column_major) throw Error("a pool takes only row-major shards");
      if (image_.volume() != image_.dim(-2) * image_.dim(-1)) throw Error("a sharded image must be [1, 1, N*H*W, C]");
      return pool(window, image_, options_.frees_input);
    }
    const TensorSpec shards =
        sharding_.input_shards(window, sharding_.chosen_cores(window, options_.scheme), image_.layout);
    if (image_.in_dram() && !options_.slicing &&
        sharding_.l1_need(window, shards) > room_for_window_op(expansion_.board()))
      return pool_in_slices();
    return pool(window, expansion_.to_memory(flatten_image(expansion_, image_), shards.memory),
                options_.frees_input || image_.in_dram());
  }

 private:
  [[nodiscard]] bool covers_image() const {
    const auto covers = [](const WindowAxis& axis) {
      return axis.kernel == axis.input && axis.padded_input() == axis.input;
    };
    return covers(params_.window.height) && covers(params_.window.width);
  }

  // Images that are not whole tiles are reduced as rows.
  TensorSpec reduce() {
    const Window& window = params_.window;
    const int64_t pixels = window.input_pixels() / window.batch;
    TensorSpec images = image_.sharded() ? expansion_.to_memory(image_, kInL1) : image_;
    if (pixels % kTileSide != 0) images = expansion_.to_layout(images, Layout::RowMajor);
    images = expansion_.reshape(images, {window.batch, 1, pixels, image_.dim(-1)});
    TensorSpec results = with_shape(images, {window.batch, 1, 1, image_.dim(-1)});
    if (expansion_.output().tiled()) results.layout = Layout::Tile;
    expansion_.invoke({Reduce{params_.average ? ReduceFunction::Mean : ReduceFunction::Max, {2}},
                       {images},
                       {results},
                       {.fidelity = highest_fidelity(true, expansion_.board()), .fp32_dest_acc = true}});
    return expansion_.to_layout(flatten_image(expansion_, results), expansion_.output().layout);
  }

  TensorSpec pool(const Window& window, const TensorSpec& shards, bool frees_shards) {
    const DeviceOp halo = sharding_.halo(window, shards, options_.tables_in_dram);
    expansion_.launch(halo);
    if (frees_shards && options_.moves_halo) expansion_.launch(Move(), halo.outputs, halo.outputs[0]);
    return expansion_.launch(DevicePool2d{window, params_.average, params_.count_include_pad,
                                          expansion_.call().outputs.size() > 1, options_.tables_in_dram},
                             halo.outputs, sharding_.output_shards(window, WindowCores::of(shards.memory)));
  }

  TensorSpec pool_in_slices() {
    const sim::Board& board = expansion_.board();
    const auto shards_of = [&](const Window& slice) {
      const WindowCores cores = sharding_.cores(slice, options_.scheme.value_or(MemoryLayout::HeightSharded), true);
      return sharding_.input_shards(slice, cores, Layout::RowMajor);
    };
    SlicedImage sliced{.window = params_.window,
                       .output_layout = expansion_.output().layout,
                       .l1_need = [&](const Window& slice) { return sharding_.l1_need(slice, shards_of(slice)); },
                       .shards_of = shards_of,
                       .run = [&](const Window& slice, const TensorSpec& shards) { return pool(slice, shards, true); }};
    std::optional<Slicing> slicing = sliced.choose(options_.slicing, board);
    if (!slicing && !params_.options && covers_image()) {
      expansion_.approximate("TTNN cannot fit so large a window in L1, and it is timed as a reduction");
      return reduce();
    }
    if (!slicing) {
      if (params_.options || !sliced.shrink_batch(board)) sliced.refuse(board);
      expansion_.approximate("TTNN cannot slice so large a batch to fit L1, and it is timed in parts");
      slicing = sliced.choose(std::nullopt, board);
    }
    const TensorSpec image = unflatten_image(expansion_, expansion_.to_memory(image_, kInDram), params_.window);
    return sliced.launch(expansion_, image, *slicing);
  }

  Expansion& expansion_;
  PoolSharding sharding_;
  const Pool2d& params_;
  const TensorSpec& image_;
  PoolOptions options_;
};

}  // namespace

std::pair<TensorSpec, TensorSpec> pool_shards(const Call& call, MemoryLayout layout, GridSize grid,
                                              const sim::Board& board) {
  const PoolSharding sharding{call, board, grid};
  return pool_shards(call, sharding.cores(sharding.params.window, layout, true), board);
}

std::pair<TensorSpec, TensorSpec> pool_shards(const Call& call, const WindowCores& cores, const sim::Board& board) {
  const PoolSharding sharding{call, board};
  const Window& window = sharding.params.window;
  return {sharding.input_shards(window, cores, sharding.image.layout), sharding.output_shards(window, cores)};
}

TensorSpec launch_pool(Expansion& expansion) { return PoolHost(expansion).run(); }

}  // namespace tensim::kernels
