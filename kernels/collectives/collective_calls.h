// What the collectives share on the host: their arguments, and the longer way for parts that are not whole pages.
#pragma once

#include "kernels/collectives/reduce_scatter/op.h"
#include "kernels/core/expansion.h"
#include "kernels/core/script.h"

namespace tensim::kernels {

// The argument cluster_axis, or else the one axis that the mesh has.
int axis_given(const Arguments& given, MeshShape mesh);
// From the arguments cluster_axis, num_links and topology. `along` takes the place of the first.
ChipGroup group_given(const Arguments& given, const Script& script, std::optional<int64_t> along = std::nullopt);
// The axes that a reduction works along, in turn: both, without a cluster_axis on a mesh that has two.
std::vector<std::optional<int64_t>> axes_given(const Arguments& given, const Script& script);
// Keywords that place or tune the workers, or name their semaphores. They are taken, and change nothing here.
std::vector<Parameter> with_unused(std::vector<Parameter> parameters, std::initializer_list<const char*> names);
// The argument num_workers_per_link, or 0.
int workers_given(const Arguments& given);
// The result, in the output tensor if the function was given one.
TensorRef into_output(Script& script, const TensorRef& result, const Given& output);
// The memory_config, or else that of the output tensor.
std::optional<MemoryConfig> memory_given(const Arguments& given, const Given& output);
// The result of a call that splits one dimension of its input between the chips, and joins another from them.
TensorSpec exchanged_input(const Arguments& given, const ChipGroup& group, std::optional<int> split,
                           std::optional<int> joined);
Symbol topology_of(const ChipGroup& group);

// Throws an Error unless chips can combine their tensors in this way.
void expect_combination(std::string_view reduce);

// Whether `parts` equal parts along the dimension are each whole tiles.
bool splits_into_tiles(const TensorSpec& tensor, int dim, int parts);
TensorSpec with_size_along(const TensorSpec& tensor, int dim, int64_t size);
// Sends each chip's tensor to all the others. The copies are a launch's one output, along a new first dimension.
void launch_broadcast(Expansion& expansion, const ChipGroup& group, const TensorSpec& tensor);
// The input as the longer ways take it: interleaved, and not in a block format.
TensorSpec plain_input(Expansion& expansion);
// Their result, as the call's output.
void deliver_plain(Expansion& expansion, const TensorSpec& result);

// Each launches the device op with the kernels that TTNN chooses.
TensorSpec launch_gather(Expansion& expansion, const ChipGroup& group, int dim, const TensorSpec& part,
                         const TensorSpec& whole);
TensorSpec launch_scatter(Expansion& expansion, ReduceScatter params, const TensorSpec& whole, const TensorSpec& part);

}  // namespace tensim::kernels
