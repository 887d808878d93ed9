#include "compiler/import/stablehlo/segments.h"

#include "compiler/dialects/mesh.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler::stablehlo {

Segments::Segments(MLIRContext& context, HostProgram& program)
    : program_(program), builder_(&context), statements_(&program.body) {}

mlir::OpBuilder& Segments::builder() {
  if (!std::exchange(is_open_, true)) {
    statements_->push_back({.graph = graphs_.size()});
    program_.graphs.emplace_back();
    FuncOp function = FuncOp::create(builder_.getUnknownLoc(), "main", builder_.getFunctionType({}, {}));
    graph_of_[function.addEntryBlock()] = graphs_.size();
    graphs_.emplace_back().function = function;
    builder_.setInsertionPointToEnd(&function.front());
  }
  return builder_;
}

Value Segments::use(Value value) {
  mlir::Block* const current = builder().getBlock();
  if (!value || value.getParentBlock() == current) return value;
  Graph& graph = graphs_.back();
  if (const Value taken = graph.taken.lookup(value)) return taken;
  if (const std::optional<int64_t> number = known_.of(value))
    return graph.taken[value] =
               ttir::FullOp::create(builder_, value.getLoc(), value.getType(), static_cast<double>(*number));
  if (Operation* maker = value.getDefiningOp(); maker != nullptr && maker->getNumOperands() == 0)
    return graph.taken[value] = builder_.clone(*maker)->getResult(0);
  const Slot slot = slot_of(value);
  program_.graphs.back().inputs.push_back(slot);
  const mlir::DictionaryAttr attributes = attributes_.lookup(value);
  graph.attributes.push_back(attributes ? attributes : builder_.getDictionaryAttr({}));
  const Value argument = current->addArgument(value.getType(), builder_.getUnknownLoc());
  slots_[argument] = slot;
  attributes_[argument] = attributes;
  return graph.taken[value] = argument;
}

Value Segments::from_host(Type type, mlir::DictionaryAttr attributes) {
  const Value value = host_values_.addArgument(type, builder_.getUnknownLoc());
  slots_[value] = program_.slots++;
  attributes_[value] = attributes;
  return value;
}

Slot Segments::slot_of(Value value) {
  if (!slots_.contains(value)) slots_[value] = result_slot(value);
  return slots_[value];
}

Slot Segments::result_slot(Value value) {
  const size_t graph = graph_of_.at(value.getParentBlock());
  graphs_[graph].results.push_back(value);
  return program_.graphs[graph].outputs.emplace_back(program_.slots++);
}

void Segments::add(Statement statement) {
  is_open_ = false;
  statements_->push_back(std::move(statement));
}

std::vector<Statement> Segments::block(llvm::function_ref<void()> write) {
  std::vector<Statement> inner;
  std::vector<Statement>* const outer = std::exchange(statements_, &inner);
  is_open_ = false;
  write();
  is_open_ = false;
  statements_ = outer;
  return inner;
}

void Segments::print(Graph& graph, HostGraph& printed) {
  FuncOp function = *graph.function;
  mlir::Block& body = function.front();
  builder_.setInsertionPointToEnd(&body);
  mlir::func::ReturnOp::create(builder_, builder_.getUnknownLoc(), graph.results);
  for (Operation& op : llvm::make_early_inc_range(llvm::reverse(body))) {
    if (op.getNumResults() > 0 && op.use_empty()) op.erase();
  }
  for (unsigned index = body.getNumArguments(); graphs_.size() > 1 && index-- > 0;) {
    if (!body.getArgument(index).use_empty()) continue;
    body.eraseArgument(index);
    graph.attributes.erase(graph.attributes.begin() + index);
    printed.inputs.erase(printed.inputs.begin() + index);
  }
  update_signature(function);
  if (program_.mesh.chips() > 1) set_mesh(function, program_.mesh);
  function.setAllArgAttrs(graph.attributes);
  printed.text = {program_.name, "", /*generated=*/true};
  llvm::raw_string_ostream out(printed.text.text);
  function->print(out, mlir::OpPrintingFlags().printGenericOpForm().enableDebugInfo().assumeVerified());
}

void Segments::finish() {
  for (auto [graph, printed] : llvm::zip_equal(graphs_, program_.graphs)) print(graph, printed);
}

}  // namespace tensim::compiler::stablehlo
