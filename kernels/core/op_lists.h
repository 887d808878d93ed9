// From the structs that the op folders are named for, to their calls and their device ops.
#pragma once

#include <boost/mp11/algorithm.hpp>

#include "kernels/core/op.h"

namespace tensim::kernels {

// A call whose launch has other params names their struct as `Launched`.
template <typename Op>
struct DeviceOpOfFolder {
  using type = Op;
};
template <typename Op>
  requires requires { typename Op::Launched; }
struct DeviceOpOfFolder<Op> {
  using type = Op::Launched;
};
template <typename Op>
using LaunchedBy = DeviceOpOfFolder<Op>::type;

template <typename Op>
using IsCall = std::bool_constant<Op::kTraits.is_call()>;
template <typename Op>
using IsDeviceOp = std::bool_constant<Op::kTraits.is_device_op()>;

template <typename Folders>
using CallsOf = boost::mp11::mp_filter<IsCall, Folders>;
template <typename Folders>
using DeviceOpsOf = boost::mp11::mp_filter<IsDeviceOp, boost::mp11::mp_transform<LaunchedBy, Folders>>;

}  // namespace tensim::kernels
