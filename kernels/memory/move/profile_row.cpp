// Rows of moves.

#include "kernels/memory/move/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const Move& /*op*/) { return {{{"Move"}, read_plain<Move>}}; }

}  // namespace tensim::runtime
