// ttnn.tilize, and ttnn.to_layout in both directions.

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

}  // namespace

// Generated code calls only the first.
std::vector<Signature> signatures(const Tilize& /*op*/) {
  return {{"to_layout",
           "core/core.hpp",
           {positional("tensor").of(Tilize::Input), positional("layout"), either("dtype", None()),
            either("memory_config", None())},
           bind_to_layout},
          {"to_dtype", "", {positional("tensor").of(Tilize::Input), positional("dtype")}, bind_to_dtype},
          {"tilize",
           "",
           {positional("input_tensor").of(Tilize::Input), memory_config(), keyword("dtype", None())},
           bind_tilize}};
}

Invocation invocation(const Tilize& /*params*/, const Site& site) { return layout_invocation(site); }

}  // namespace tensim::kernels
