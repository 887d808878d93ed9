// What TTNN's conv2d and pool2d calls launch: shard the image, build the halo, run the op, and write the result back.
// An image too large for L1 goes through in slices.
#pragma once

#include <functional>

#include "kernels/conv/window.h"
#include "kernels/core/choices.h"
#include "kernels/core/expansion.h"

namespace tensim::kernels {

// Gives the device op for a slice's window, and its sharded input and output.
using WindowLaunch = std::function<Params<DeviceOpType>(const Window&, const TensorSpec&, const TensorSpec&)>;

// If the image does not fit L1 however it is cut, this returns false where the caller `has_other_way`, and else throws
// an Error that gives the occupants of L1.
bool expand_window_call(Expansion& expansion, const Window& window, WindowLaunch launch, bool has_other_way = false);

// The call in each sharding, with its image in DRAM and in shards. `variants` gives the calls to try for a sharding.
std::vector<Call> window_choices(const Call& call, const Window& window, const sim::Board& board,
                                 const ChoiceContext& context, const std::function<std::vector<Call>(Call)>& variants);

// Of a flattened image. `channels_from` is the prepared weights, or for a pool the image again.
Shape flat_window_shape(const Window& window, ShapeRef image, ShapeRef channels_from);

}  // namespace tensim::kernels
