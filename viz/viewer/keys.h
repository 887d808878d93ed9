// The colours that several panels give to one meaning.
#pragma once

#include "runtime/profile/bottleneck.h"
#include "viz/viewer/widgets.h"

namespace tensim::viz {

inline constexpr std::array kBoundKeys = {Key{kGreen, "Compute-bound"}, Key{kSky, "DRAM-bound"},
                                          Key{kOrange, "NoC-bound"}, Key{kPink, "Dispatch-bound"},
                                          Key{kYellow, "Fabric-bound"}};
inline Colour colour_of(runtime::Bound bound) { return kBoundKeys.at(static_cast<size_t>(bound)).colour; }

inline constexpr std::array kMemoryKeys = {Key{kMuted, "DRAM"}, Key{kSky, "L1 interleaved"},
                                           Key{kYellow, "Height shards"}, Key{kPink, "Width shards"},
                                           Key{kGreen, "Block shards"}};
inline Colour colour_of(const kernels::MemoryConfig& memory) {
  return kMemoryKeys.at(memory.buffer == kernels::BufferType::Dram ? 0 : 1 + static_cast<size_t>(memory.layout)).colour;
}

// Neighbouring tensors of L1 differ, and none looks like a circular buffer.
inline constexpr Colour kBufferColour = kBlue;
inline Colour tensor_colour(size_t index) { return std::array{kOrange, kYellow, kPink, kGreen}.at(index % 4); }

}  // namespace tensim::viz
