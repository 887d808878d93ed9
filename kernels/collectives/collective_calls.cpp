#include "kernels/collectives/collective_calls.h"

#include "kernels/collectives/all_gather/op.h"
#include "kernels/collectives/reduce_scatter/op.h"
#include "kernels/core/rules.h"
#include "kernels/values/mesh_values.h"

namespace tensim::kernels {

ChipGroup group_given(const Arguments& given, const Script& script, std::optional<int64_t> along) {
  const Script::Device device = script.device();
  const MeshShape mesh = device.mesh;
  if (!along) along = given["cluster_axis"].optional_integer();
  require(along || mesh.rows == 1 || mesh.columns == 1, "on a mesh of two axes, give a cluster_axis");
  const auto axis = static_cast<int>(along.value_or(mesh.columns > 1 ? 1 : 0));
  if (!is_among(axis, {0, 1}) || mesh.size(axis) < 2)
    throw Error("it needs several chips along an axis of the {} mesh", to_string(mesh));
  require(device.has_fabric, "call set_fabric_config before the mesh is opened");
  const int most = device.board->mesh.links;
  const auto links = static_cast<int>(given["num_links"].optional_integer().value_or(0));
  if (links < 0 || std::max(links, 1) > most) throw Error("neighbours have {} links for it", most);
  return {mesh, axis, links > 0 ? links : most, device.rings.at(axis) && given["topology"].symbol() != "Linear"};
}

TensorSpec exchanged_input(const Arguments& given, const ChipGroup& group, std::optional<int> split,
                           std::optional<int> joined) {
  const TensorRef input = given.input();
  return like(input, {.shape = exchanged_shape(input->spec.shape, group.mesh, group.axis, split, joined),
                      .memory = given.memory()});
}

Symbol topology_of(const ChipGroup& group) {
  const std::string kind = group.ring ? "Ring" : "Linear";
  return {"ttnn.Topology." + kind, "tt::tt_fabric::Topology::" + kind};
}

void expect_combination(std::string_view reduce) {
  if (!is_among<std::string_view>(reduce, {"sum", "mean", "max", "min"}))
    throw Error("combines by '{}', and may by sum, mean, max or min", reduce);
}

bool splits_into_tiles(const TensorSpec& tensor, int dim, int parts) {
  const bool within_tiles = dim >= std::ssize(tensor.shape) - 2;
  return tensor.tiled() && !tensor.shape.empty() && tensor.shape[dim] % (parts * (within_tiles ? kTileSide : 1)) == 0;
}

TensorSpec with_size_along(const TensorSpec& tensor, int dim, int64_t size) {
  Shape shape = tensor.shape;
  shape.at(dim) = size;
  return with_shape(tensor, shape);
}

// Multicast is for small tensors, and on Wormhole for any line.
TensorSpec launch_gather(Expansion& expansion, const ChipGroup& group, int dim, const TensorSpec& part,
                         const TensorSpec& whole) {
  const auto page = static_cast<double>(part.page_size().count);
  const double on_a_link = static_cast<double>(whole.size().count) / std::max(group.links, 1);
  const bool multicasts = expansion.board().architecture == "blackhole"
                              ? on_a_link < std::min(4e6, 1e6 * (page / 2048) * (page / 2048))
                              : !group.ring || part.pages() < (page >= 4096 ? 20 : 64);
  return expansion.launch(AllGather{.group = group, .dim = dim, .multicasts = multicasts}, {part}, whole);
}

TensorSpec launch_scatter(Expansion& expansion, const ChipGroup& group, int dim, const TensorSpec& whole,
                          const TensorSpec& part) {
  if (group.ring && whole.size() <= Bytes(512 << 10))
    expansion.approximate("parts this small go straight to their chips, and are timed as passed round the ring");
  return expansion.launch(ReduceScatter{group, dim}, {whole}, part);
}

TensorSpec stack_chips(Expansion& expansion, const ChipGroup& group) {
  const TensorSpec& input = expansion.input();
  const TensorSpec own = with_shape(input, with_rank(input.shape, std::max<size_t>(input.shape.size(), 2) + 1));
  return launch_gather(expansion, group, 0, own, with_size_along(own, 0, group.chips()));
}

}  // namespace tensim::kernels
