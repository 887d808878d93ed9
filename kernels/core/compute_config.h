// TTNN's compute kernel config.
#pragma once

#include <boost/mp11/algorithm.hpp>

#include "kernels/core/tensor_spec.h"

namespace tensim::kernels {

BOOST_DEFINE_FIXED_ENUM_CLASS(MathFidelity, uint8_t, LoFi, HiFi2, HiFi3, HiFi4)

inline std::vector<std::pair<std::string, MathFidelity>> named_fidelities() {
  std::vector<std::pair<std::string, MathFidelity>> all;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<MathFidelity>>(
      [&](auto enumerator) { all.emplace_back(enumerator.name, enumerator.value); });
  return all;
}

// Elementwise and data-movement ops take none, and ignore it.
struct ComputeConfig {
  MathFidelity fidelity = MathFidelity::HiFi4;
  bool fp32_dest_acc = false;
  bool packer_l1_acc = false;
  bool approximate = false;
  bool dst_full_sync = false;
  bool operator==(const ComputeConfig&) const = default;
};
BOOST_DESCRIBE_STRUCT(ComputeConfig, (), (fidelity, fp32_dest_acc, packer_l1_acc, approximate, dst_full_sync))

}  // namespace tensim::kernels
