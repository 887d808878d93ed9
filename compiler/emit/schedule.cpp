// Keeps the graph's own order, but for readers of a cache that a rewrite has left behind the cache's next update.
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/topological_sort.hpp>

#include "compiler/dialects/dialects.h"
#include "compiler/emit/emit.h"

namespace tensim::compiler {

FailureOr<std::vector<Operation*>> schedule(FuncOp function) {
  std::vector<Operation*> ops;
  llvm::DenseMap<Operation*, size_t> vertex;
  for (Operation& op : function.front()) {
    vertex[&op] = ops.size();
    ops.push_back(&op);
  }

  // An edge goes from an op to one that must come before it.
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> waits_for(ops.size());
  for (Operation* op : ops) {
    for (const Value operand : op->getOperands()) {
      if (Operation* producer = operand.getDefiningOp()) boost::add_edge(vertex[op], vertex[producer], waits_for);
    }
    if (!isa<InPlaceOp>(op)) continue;
    for (Operation* reader : op->getOperand(0).getUsers()) {
      if (reader != op && reader != ops.back()) boost::add_edge(vertex[op], vertex[reader], waits_for);
    }
  }

  // The search starts from each vertex in turn, so ops that are already in a valid order stay in it.
  std::vector<size_t> order;
  try {
    boost::topological_sort(waits_for, std::back_inserter(order));
  } catch (const boost::not_a_dag&) {
    return mlir::emitError(function.getLoc())
           << "an op needs a cache as it was both before and after an update in place; give it a copy";
  }
  std::vector<Operation*> scheduled;
  scheduled.reserve(order.size());
  for (const size_t index : order) scheduled.push_back(ops[index]);
  return scheduled;
}

}  // namespace tensim::compiler
