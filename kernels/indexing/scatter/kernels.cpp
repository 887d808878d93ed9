// A RISC puts the elements into a row at a time.

#include "kernels/core/program.h"
#include "kernels/indexing/indexed_elements.h"
#include "kernels/indexing/scatter/op.h"

namespace tensim::kernels {

void build(const Scatter& /*params*/, Program& program) {
  move_indexed_lines(program, program.op().input(Scatter::Indices));
}

}  // namespace tensim::kernels
