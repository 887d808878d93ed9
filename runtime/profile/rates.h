// How near one iteration comes to a chip's peak rates, from what its kernels did.
#pragma once

#include "runtime/profile/profile.h"

namespace tensim::runtime {

// Of each chip, over the whole iteration with its gaps.
struct Rates {
  double flops_per_s = 0;  // In matrix products, less those that only fill a result's padding.
  double flops_share = 0;  // Of the peak at each product's own fidelity.
  double dram_bytes_per_s = 0;
  double dram_share = 0;
};

Rates rates_of(const Profile& profile);

}  // namespace tensim::runtime
