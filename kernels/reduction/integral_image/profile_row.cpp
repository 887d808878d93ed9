// Rows of the integral image.

#include "kernels/reduction/integral_image/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const IntegralImage& /*op*/) { return {{{"IntImg"}, read_plain<IntegralImage>}}; }

}  // namespace tensim::runtime
