// Looks up the board's costs of SFPU functions and of steps in kernels' software.
#pragma once

#include <span>
#include <string_view>

#include "kernels/core/activation.h"
#include "sim/board/board.h"

namespace tensim::kernels {

Cycles step_cost(const sim::Board& board, std::string_view step);

// To work out where a page lies. It takes a division, unless the number of banks is a power of two.
Cycles interleaved_address_cost(const sim::Board& board, int64_t banks);

// For a RISC to fill this much L1 with word stores.
Cycles fill_cost(const sim::Board& board, Bytes size);

// The function whose cost stands in for this one's, if the board has none of its own.
std::optional<std::string_view> borrowed_sfpu_cost(const sim::Board& board, std::string_view function);

// Says which of these are timed as another function, for an op's `approximation`.
std::string borrowed_costs(std::string_view function, const sim::Board& board);
std::string borrowed_costs(std::span<const Activation> chain, const sim::Board& board);

// All for one tile.
Cycles sfpu_cost(const sim::Board& board, std::string_view function);
Cycles sfpu_cost(const sim::Board& board, std::span<const Activation> chain, bool fp32_dst = false);
// Some functions have a fast form, and some a longer one for 32-bit Dst.
Cycles sfpu_cost(const sim::Board& board, UnaryFunction function, bool approximate, bool fp32_dst);
// On an op's result, where the packer does a lone ReLU for nothing.
Cycles fused_activation_cost(const sim::Board& board, std::span<const Activation> chain);
Cycles fused_activation_cost(const sim::Board& board, const std::optional<Activation>& activation);

// As configs/ spells them: "leaky_relu".
std::string snake_case(std::string_view name);
std::string to_string(UnaryFunction function);
std::string to_string(BinaryFunction function);

}  // namespace tensim::kernels
