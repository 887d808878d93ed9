// ttnn.point_to_point, which sends between one pair of chips.

#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/point_to_point/op.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

int chip_at(const Given& coordinate, MeshShape mesh) {
  const Shape at = coordinate.integers(2);
  if (at[0] < 0 || at[0] >= mesh.rows || at[1] < 0 || at[1] >= mesh.columns)
    throw Error("the mesh is {}", to_string(mesh));
  return static_cast<int>(at[0] * mesh.columns + at[1]);
}

Record coordinate_of(int chip, MeshShape mesh) {
  return {{"ttnn.MeshCoordinate"}, {{"", mesh.position(chip, 0)}, {"", mesh.position(chip, 1)}}};
}

Argument bind_point_to_point(const Arguments& given, Script& script) {
  const MeshShape mesh = script.device().mesh;
  const int sender = chip_at(given["sender_coord"], mesh);
  const int receiver = chip_at(given["receiver_coord"], mesh);
  const bool in_row = mesh.position(sender, 0) == mesh.position(receiver, 0) && mesh.columns > 1;
  require(in_row || mesh.position(sender, 1) == mesh.position(receiver, 1), "the chips must share a row or a column");
  if (mesh.chips() > 2) script.approximate("the other chips are taken to wait for these two");
  const PointToPoint params{group_given(given, script, in_row ? 1 : 0), {sender}, {receiver}};
  const Given output = given["output_tensor"];
  const TensorSpec result = like(given.input(), {.memory = memory_given(given, output)});
  if (output) expect_shape("the output tensor", output.tensor()->spec.shape, result.shape);
  return into_output(script, script.run(params, given.operands(), result), output);
}

}  // namespace

// C++ takes the receiver first.
std::vector<Signature> signatures(const PointToPoint& /*op*/) {
  return {
      {"point_to_point",
       "point_to_point/point_to_point.hpp",
       {positional("input_tensor").of(PointToPoint::Input), positional("sender_coord").in_python(),
        positional("receiver_coord"), cpp_place("sender_coord"), keyword("topology", topology_of({.ring = false})),
        keyword("output_tensor", None()).of(PointToPoint::Output), keyword("intermediate_tensor", None()).in_python()},
       bind_point_to_point},
      {"zeros_like", "creation/creation.hpp", {positional("tensor")}}};
}

// Each pair writes into what the one before it gave.
Invocation invocation(const PointToPoint& params, const Site& site) {
  Invocation result{"zeros_like", {{"tensor", site.operand(PointToPoint::Input)}}};
  for (size_t pair = 0; pair < params.senders.size(); ++pair) {
    result = site.with({{"sender_coord", coordinate_of(params.senders[pair], params.group.mesh)},
                        {"receiver_coord", coordinate_of(params.receivers[pair], params.group.mesh)},
                        {"topology", topology_of(params.group)},
                        {"output_tensor", result}});
  }
  return result;
}

}  // namespace tensim::kernels
