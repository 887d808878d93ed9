// ttnn.tilize and its padding forms, and ttnn.to_layout in both directions.

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/layout/tilize/op.h"
#include "kernels/layout/tilize/variant.h"
#include "kernels/layout/to_layout.h"

namespace tensim::kernels {
namespace {

Argument bind_to_layout(const Arguments& given, Script& script) {
  if (!given["layout"]) given["layout"].refuse("a ttnn.Layout");
  const TensorSpec& own = given.input()->spec;
  if (const std::optional<ShardSpec>& shard = own.memory.shard; shard && given["layout"].layout() == Layout::Tile)
    require(shard->height % kTileSide == 0 && shard->width % kTileSide == 0, "the shards must be whole tiles");
  return bind_layout(*given["layout"].layout(), given, script);
}

Argument bind_tilize(const Arguments& given, Script& script) {
  const TensorSpec& rows = given.input()->spec;
  require(rows.tiled() || !needs_padding(rows), "it takes whole tiles; ttnn.to_layout pads to them");
  return bind_layout(Layout::Tile, given, script);
}

Argument bind_to_dtype(const Arguments& given, Script& script) {
  const TensorRef tensor = given.input();
  if (!given["dtype"]) given["dtype"].refuse("a ttnn.DataType");
  require(!tensor->on_device, "its tensor must be on the host. On the device, use ttnn.typecast");
  const DataType dtype = *given["dtype"].dtype();
  const Layout layout = is_block_float(dtype) ? Layout::Tile : tensor->spec.layout;
  require(layout == tensor->spec.layout || !needs_padding(tensor->spec),
          "a block format needs whole tiles; ttnn.to_layout pads to them");
  return script.converted_on_host(tensor, dtype, layout);
}

Argument bind_padding_tilize(const Arguments& given, Script& script) {
  const TensorRef rows = given.input();
  require(!rows->spec.tiled(), "the input must be row-major");
  const TensorSpec tiles = like(rows, {.dtype = given[given["dtype"] ? "dtype" : "output_dtype"].dtype(),
                                       .layout = Layout::Tile,
                                       .memory = given.memory()});
  const Given shape = given["output_tensor_shape"];
  require(!shape || shape.integers() == tiles.padded_shape(), "only padding to the next whole tile is modelled");
  note_sub_core_grids(given, script);
  return script.run(Tilize{.single_core = is_on_one_core(given), .always_pads = true}, {rows}, tiles);
}

}  // namespace

// Generated code calls only the first.
std::vector<Signature> signatures(const Tilize& /*op*/) {
  const Parameter input = positional("input_tensor").of(Tilize::Input);
  const Parameter multicore = keyword("use_multicore", true);
  const Parameter cores = python_keyword("sub_core_grids");
  return {{"to_layout",
           "core/core.hpp",
           {positional("tensor").of(Tilize::Input), positional("layout"), either("dtype", None()),
            either("memory_config", None()), cores, python_keyword("pad_value", 0.0)},
           bind_to_layout},
          {"to_dtype", "", {positional("tensor").of(Tilize::Input), positional("dtype")}, bind_to_dtype},
          {"tilize", "", {input, memory_config(), keyword("dtype", None()), multicore, cores}, bind_tilize},
          {"tilize_with_zero_padding",
           "",
           {input, memory_config(), keyword("output_dtype", None()), multicore, cores},
           bind_padding_tilize},
          {"tilize_with_val_padding",
           "",
           {input, positional("output_tensor_shape"), positional("pad_value"), memory_config(),
            keyword("dtype", None()), multicore, cores},
           bind_padding_tilize}};
}

Invocation invocation(const Tilize& /*params*/, const Site& site) { return layout_invocation(site); }

}  // namespace tensim::kernels
