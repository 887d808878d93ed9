// What an assignment takes, and its one copy.

#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/memory/assign/op.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::kernels {

Refusal refusal(const Assign& /*params*/, const Call& call) {
  const TensorSpec& target = call.input(Assign::Target);
  const TensorSpec& source = call.input(Assign::Source);
  if (target.shape != source.shape || target.layout != source.layout)
    return "the tensor that is written must have the shape and layout of the result";
  return target.dtype != source.dtype && !source.tiled() ? "a copy changes the format only of tiles" : nullptr;
}

void expand(const Assign& params, Expansion& expansion) {
  if (!params.copies) return;
  const TensorSpec& source = expansion.input(Assign::Source);
  if (source.in_l1_shards() || expansion.output().in_l1_shards())
    expansion.approximate("a copy of shards is timed as to_memory_config, though TTNN copies them page by page");
  expansion.launch(ToMemory(), {source}, expansion.output());
}

}  // namespace tensim::kernels
