#include "kernels/op_spec.h"

#include <boost/container_hash/hash.hpp>

namespace tensim::kernels {

size_t OpSpecHash::operator()(const OpSpec& spec) const { return boost::hash<OpSpec>()(spec); }

}  // namespace tensim::kernels
