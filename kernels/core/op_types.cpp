#include "kernels/core/op_types.h"

#include "generated/all_ops.h"

namespace tensim::kernels {
namespace {

template <typename Type, typename List>
std::vector<const Type*> types_of() {
  std::vector<const Type*> types;
  boost::mp11::mp_for_each<List>(
      [&]<typename Op>(const Op& /*op*/) { types.push_back(static_cast<const Type*>(&type_of_op<Type, Op>())); });
  return types;
}

}  // namespace

const std::vector<const CallType*>& call_types() {
  static const auto kTypes = types_of<CallType, AllCalls>();
  return kTypes;
}

const std::vector<const DeviceOpType*>& device_op_types() {
  static const auto kTypes = types_of<DeviceOpType, AllDeviceOps>();
  return kTypes;
}

}  // namespace tensim::kernels
