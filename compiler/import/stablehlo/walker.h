// Converts a function op by op. Calls and composites are inlined, and loops and branches go to the host unless their
// course is known.
#pragma once

#include "compiler/import/stablehlo/lowering.h"
#include "compiler/import/stablehlo/places.h"
#include "compiler/import/stablehlo/segments.h"

namespace tensim::compiler::stablehlo {

const RuleTable& all_rules();
// Why the device cannot hold a value of this type. One without elements is no fault.
std::optional<std::string> type_fault(Type type);

class Walker {
 public:
  // Every op gets the note `approximation`, unless it is empty.
  Walker(Segments& segments, StringRef approximation) : segments_(segments), approximation_(approximation) {}

  // Faults go to the context, and the walk goes on with zeros, to find them all.
  Values call(FuncOp function, ValueRange arguments, const Place& caller);

 private:
  // One call of a function. Its regions share it.
  struct Frame {
    llvm::DenseMap<Value, Value> values;
    Place caller;
  };
  struct Visit {
    Operation* op;
    Values in;
    Frame& frame;
    Place place;
  };

  Values run(mlir::Region& region, ValueRange arguments, Frame& frame);
  Values convert(Visit& visit);
  Values composite(Visit& visit, const RuleTable::Rule* rule);
  Values apply(const RuleTable::Rule& rule, Visit& visit);
  Values inline_callee(Visit& visit, StringRef attribute_name);
  Values refuse(Visit& visit, StringRef reason);

  // In control_flow.cpp.
  Values loop(Visit& visit);
  Values branch(Visit& visit);
  std::optional<int64_t> trip_count(Visit& visit);
  int64_t size_of(mlir::Region& region, int depth = 0);
  Values host_values(mlir::TypeRange types);
  void copy(ValueRange from, ValueRange to);
  Statement host_statement(Visit& visit, Statement::Kind kind) const;

  Segments& segments_;
  StringRef approximation_;
  mlir::SymbolTableCollection symbols_;
  llvm::DenseMap<mlir::Region*, int64_t> sizes_;
  int64_t ops_ = 0;
  int depth_ = 0;
  int open_rules_ = 0;  // A rule's region must stay within one graph.
};

}  // namespace tensim::compiler::stablehlo
