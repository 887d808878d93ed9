#include "sim/core/circular_buffer.h"

#include "base/error.h"

namespace tensim::sim {

void CircularBuffer::fail(const char* action, int64_t count, int64_t available, const char* state) const {
  throw Error("core ({},{}) {} {} pages of buffer '{}', but only {} of its {} are {}", core_.x, core_.y, action, count,
              name_, available, pages_, state);
}

}  // namespace tensim::sim
