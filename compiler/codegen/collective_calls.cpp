// The ops between chips.
#include "base/error.h"
#include "compiler/codegen/calls.h"

namespace tensim::compiler::codegen {
namespace {

using namespace kernels;

Code axis_of(const ChipGroup& group) { return keyword("cluster_axis", integer(group.axis)); }
Code links_of(const ChipGroup& group) { return keyword("num_links", integer(group.links)); }

Code topology_of(const ChipGroup& group) {
  const std::string kind = group.ring ? "Ring" : "Linear";
  return keyword("topology", name("ttnn.Topology." + kind, "tt::tt_fabric::Topology::" + kind));
}

// It takes its links and its topology from the fabric.
Code spell(const AllGather& params, const Site& site) {
  return call(site.function(), {site.inputs[0], integer(params.dim), axis_of(params.group), site.memory()});
}

Code spell(const AllReduce& params, const Site& site) {
  return call(site.function(), {site.inputs[0], axis_of(params.group), unset(), site.memory(), links_of(params.group),
                                topology_of(params.group)});
}

Code spell(const ReduceScatter& params, const Site& site) {
  return call(site.function(), {site.inputs[0], integer(params.dim), axis_of(params.group), unset(), site.memory(),
                                unset(), unset(), links_of(params.group), topology_of(params.group)});
}

Code spell(const MeshPartition& params, const Site& site) {
  return call(site.function(), {site.inputs[0], integer(params.dim), axis_of(params.group), site.memory()});
}

// `in_dim` is the one along which the chips share the input.
Code spell(const AllToAll& params, const Site& site) {
  return call(site.function(), {site.inputs[0], keyword("in_dim", integer(params.concat_dim)),
                                keyword("out_dim", integer(params.split_dim)), unset(), links_of(params.group),
                                site.memory(), topology_of(params.group), unset(), axis_of(params.group)});
}

// Each pair writes into what the one before it gave.
Code spell(const PointToPoint& params, const Site& site) {
  const MeshShape mesh = params.group.mesh;
  const auto at = [&](int chip) {
    return call(name("ttnn.MeshCoordinate"), {integer(mesh.position(chip, 0)), integer(mesh.position(chip, 1))});
  };
  Code result = call(name("ttnn.zeros_like"), {site.inputs[0]});
  for (size_t pair = 0; pair < params.senders.size(); ++pair) {
    const Code from = at(params.senders[pair]);
    const Code to = at(params.receivers[pair]);
    // C++ takes the receiver first.
    result = call(site.function(), {site.inputs[0],
                                    {from.python, to.cpp},
                                    {to.python, from.cpp},
                                    topology_of(params.group),
                                    keyword("output_tensor", result)});
  }
  return result;
}

template <typename Params>
Code spell(const Params& /*params*/, const Site& /*site*/) {
  throw Error("its semaphores and buffers are not generated. Split the heads, and not the sequence");
}

}  // namespace

Code spell_collective(const Site& site) {
  return std::visit([&](const auto& params) { return spell(params, site); }, site.op.params);
}

}  // namespace tensim::compiler::codegen
