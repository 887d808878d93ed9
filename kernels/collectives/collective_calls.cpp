#include "kernels/collectives/collective_calls.h"

#include "kernels/collectives/all_gather/op.h"
#include "kernels/core/composition.h"
#include "kernels/core/rules.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::kernels {

int axis_given(const Arguments& given, MeshShape mesh) {
  const std::optional<int64_t> axis = given["cluster_axis"].optional_integer();
  require(axis || mesh.rows == 1 || mesh.columns == 1, "on a mesh of two axes, give a cluster_axis");
  if (axis) check_mesh_axis(*axis);
  return static_cast<int>(axis.value_or(mesh.columns > 1 ? 1 : 0));
}

ChipGroup group_given(const Arguments& given, const Script& script, std::optional<int64_t> along) {
  const Script::Device device = script.device();
  const MeshShape mesh = device.mesh;
  const int axis = along ? static_cast<int>(*along) : axis_given(given, mesh);
  if (mesh.size(axis) < 2) throw Error("it needs several chips along an axis of the {} mesh", to_string(mesh));
  require(device.has_fabric, "call set_fabric_config before the mesh is opened");
  const int most = device.board->mesh.links;
  const auto links = static_cast<int>(given["num_links"].optional_integer().value_or(0));
  if (links < 0 || std::max(links, 1) > most) throw Error("neighbours have {} links for it", most);
  return {mesh, axis, links > 0 ? links : most, device.rings.at(axis) && given["topology"].symbol() != "Linear"};
}

std::vector<std::optional<int64_t>> axes_given(const Arguments& given, const Script& script) {
  const MeshShape mesh = script.device().mesh;
  if (given["cluster_axis"] || mesh.rows == 1 || mesh.columns == 1) return {std::nullopt};
  return {0, 1};
}

std::vector<Parameter> with_unused(std::vector<Parameter> parameters, std::initializer_list<const char*> names) {
  for (const char* name : names) parameters.push_back(keyword(name, None()).in_python());
  return parameters;
}

int workers_given(const Arguments& given) {
  const Given workers = given["num_workers_per_link"];
  return workers ? static_cast<int>(workers.positive()) : 0;
}

TensorRef into_output(Script& script, const TensorRef& result, const Given& output) {
  if (!output) return result;
  const TensorSpec& spec = output.tensor()->spec;
  expect_shape("the output tensor", spec.shape, result->spec.shape);
  require(spec.dtype == result->spec.dtype && spec.layout == result->spec.layout,
          "the output tensor must have the result's format and layout");
  return stored_in(script, output.tensor(), result);
}

std::optional<MemoryConfig> memory_given(const Arguments& given, const Given& output) {
  return output ? output.tensor()->spec.memory : given.memory();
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

TensorSpec launch_scatter(Expansion& expansion, ReduceScatter params, const TensorSpec& whole, const TensorSpec& part) {
  if (!std::exchange(params.is_tuned, false) && params.group.ring && whole.size() <= Bytes(512 << 10))
    expansion.approximate("parts this small go straight to their chips, and are timed as passed round the ring");
  return expansion.launch(params, {whole}, part);
}

void launch_broadcast(Expansion& expansion, const ChipGroup& group, const TensorSpec& tensor) {
  const TensorSpec own = with_shape(tensor, with_rank(tensor.shape, std::max<size_t>(tensor.shape.size(), 2) + 1));
  expansion.launch(AllGather{.group = group, .multicasts = true}, {own}, with_size_along(own, 0, group.chips()));
}

TensorSpec plain_input(Expansion& expansion) {
  TensorSpec input = expansion.to_memory(expansion.input(), {expansion.input().memory.buffer});
  if (!is_block_float(input.dtype)) return input;
  TensorSpec wide = input;
  wide.dtype = DataType::BFloat16;
  return expansion.invoke(Unary{{{UnaryFunction::Typecast}}}, {input}, wide);
}

void deliver_plain(Expansion& expansion, const TensorSpec& result) {
  TensorSpec cast = result;
  cast.dtype = expansion.output().dtype;
  if (cast != result) expansion.invoke(Unary{{{UnaryFunction::Typecast}}}, {result}, cast);
  expansion.deliver(cast);
}

}  // namespace tensim::kernels
