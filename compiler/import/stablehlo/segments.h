// Collects TTIR into graphs, and starts a new one wherever the host must step in.
#pragma once

#include <deque>

#include "compiler/import/stablehlo/host_program.h"
#include "compiler/import/stablehlo/known_integers.h"

namespace tensim::compiler::stablehlo {

class Segments {
 public:
  Segments(MLIRContext& context, HostProgram& program);

  // At the end of the graph that is being written.
  mlir::OpBuilder& builder();
  // The value as that graph has it. One from elsewhere becomes its argument.
  Value use(Value value);
  KnownIntegers& known() { return known_; }

  // Stands for what the host will put in a new slot. `attributes` go to each argument that it becomes.
  Value from_host(Type type, mlir::DictionaryAttr attributes = {});
  Slot slot_of(Value value);
  // A new slot, even if the value has one.
  Slot result_slot(Value value);

  void add(Statement statement);
  // What `write` adds, kept apart for a loop or a branch.
  std::vector<Statement> block(llvm::function_ref<void()> write);

  // Prints the graphs into the program.
  void finish();

 private:
  struct Graph {
    mlir::OwningOpRef<FuncOp> function;
    llvm::DenseMap<Value, Value> taken;  // From elsewhere.
    SmallVector<mlir::DictionaryAttr> attributes;
    SmallVector<Value> results;
  };
  void print(Graph& graph, HostGraph& printed);

  HostProgram& program_;
  mlir::OpBuilder builder_;
  mlir::Block host_values_;
  std::deque<Graph> graphs_;
  llvm::DenseMap<mlir::Block*, size_t> graph_of_;
  llvm::DenseMap<Value, Slot> slots_;
  llvm::DenseMap<Value, mlir::DictionaryAttr> attributes_;
  KnownIntegers known_;
  std::vector<Statement>* statements_;
  bool is_open_ = false;
};

}  // namespace tensim::compiler::stablehlo
