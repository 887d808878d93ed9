// Writers that give a buffer back once its pages have left the core, and wait for them to arrive only at the end.
#pragma once

#include "kernels/core/streams.h"

namespace tensim::kernels {

// For a kernel that ends with a barrier of its own.
Kernel flush_pages(DataMover& core, Stream stream);

// A whole writer: the same, and then the barrier.
Kernel send_pages(DataMover& core, Stream stream);

}  // namespace tensim::kernels
