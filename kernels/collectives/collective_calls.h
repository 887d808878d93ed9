// What the collectives share on the host: their arguments, and the longer way for parts that are not whole pages.
#pragma once

#include "kernels/core/expansion.h"
#include "kernels/core/script.h"

namespace tensim::kernels {

// From the arguments cluster_axis, num_links and topology. `along` takes the place of the first.
ChipGroup group_given(const Arguments& given, const Script& script, std::optional<int64_t> along = std::nullopt);
// The result of a call that splits one dimension of its input between the chips, and joins another from them.
TensorSpec exchanged_input(const Arguments& given, const ChipGroup& group, std::optional<int> split,
                           std::optional<int> joined);
Symbol topology_of(const ChipGroup& group);

// Throws an Error unless chips can combine their tensors in this way.
void expect_combination(std::string_view reduce);

// Whether `parts` equal parts along the dimension are each whole tiles.
bool splits_into_tiles(const TensorSpec& tensor, int dim, int parts);
TensorSpec with_size_along(const TensorSpec& tensor, int dim, int64_t size);
// Gathers every chip's input along a new first dimension.
TensorSpec stack_chips(Expansion& expansion, const ChipGroup& group);

// Each launches the device op with the kernels that TTNN chooses.
TensorSpec launch_gather(Expansion& expansion, const ChipGroup& group, int dim, const TensorSpec& part,
                         const TensorSpec& whole);
TensorSpec launch_scatter(Expansion& expansion, const ChipGroup& group, int dim, const TensorSpec& whole,
                          const TensorSpec& part);

}  // namespace tensim::kernels
