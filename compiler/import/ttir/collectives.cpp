// The ways in which versions of Tenstorrent's compiler spell the ops between chips.
#include "compiler/dialects/mesh.h"
#include "compiler/import/ttir/raw_op.h"

namespace tensim::compiler {
namespace {

// Where it is a matrix, as StableHLO has its lists of chips.
Dims flattened(Attribute given) {
  Dims all;
  const auto matrix = llvm::dyn_cast_if_present<mlir::DenseIntElementsAttr>(given);
  for (int64_t place = 0; matrix && place < std::min<int64_t>(matrix.size(), 1024); ++place)
    all.push_back(matrix.getValues<llvm::APInt>()[place].trySExtValue().value_or(-1));
  return all;
}

LogicalResult read_replica_groups(RawOp& raw) {
  const std::optional<int64_t> count = as_integer(raw.take("split_count"));
  const Attribute groups = raw.take("replica_groups");
  if (!count && !groups) return success();
  const std::optional<Dims> axes = axes_of_groups(mesh_of(raw.parsed), flattened(groups), count.value_or(0));
  if (!axes || axes->size() != 1)
    return raw.fault() << "needs replica_groups of split_count chips that are the mesh's rows, or its columns";
  raw.attributes.set("cluster_axis", raw.builder().getI64IntegerAttr(axes->front()));
  return success();
}

// The types say how large the parts are, whether the host or the graph cuts them.
LogicalResult respell_mesh_shard(RawOp& raw) {
  const auto direction = take_enumerator(raw, "shard_direction", {"full_to_shard", "shard_to_full"});
  if (failed(direction) || failed(take_enumerator(raw, "shard_type", {"devices", "identity", "manual", "replicate"})))
    return failure();
  const Attribute dims = raw.take("shard_dims");
  if (!sharding_in(dims)) return success();
  if (direction->empty()) return raw.fault() << "needs a shard_direction";
  raw.name = *direction == "full_to_shard" ? "to_local" : "to_global";
  raw.attributes.set("sharding", dims);
  return success();
}

}  // namespace

LogicalResult respell_collective(RawOp& raw) {
  if (raw.is({"all_reduce", "reduce_scatter"}))
    return respell_enumerator(raw, "reduce_type", {"sum", "mean", "max", "min"}, "reduce");
  if (raw.is({"all_to_all"})) return read_replica_groups(raw);
  if (raw.is({"mesh_shard"})) return respell_mesh_shard(raw);
  if (const Dims pairs = flattened(raw.attributes.get("source_target_pairs")); !pairs.empty())
    raw.attributes.set("source_target_pairs", raw.builder().getDenseI64ArrayAttr(pairs));
  // Without an axis it splits over the whole mesh.
  if (const MeshShape mesh = mesh_of(raw.parsed);
      raw.is({"mesh_partition"}) && !raw.attributes.get("cluster_axis") && std::min(mesh.rows, mesh.columns) == 1) {
    raw.attributes.set("cluster_axis", raw.builder().getI64IntegerAttr(mesh.rows == 1 ? 1 : 0));
  }
  return success();
}

}  // namespace tensim::compiler
