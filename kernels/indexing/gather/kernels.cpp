// A RISC picks the elements from a row of tiles at a time.

#include "kernels/core/program.h"
#include "kernels/indexing/gather/op.h"
#include "kernels/indexing/indexed_elements.h"

namespace tensim::kernels {

void build(const Gather& /*params*/, Program& program) {
  move_indexed_lines(program, program.op().input(Gather::Indices));
}

}  // namespace tensim::kernels
