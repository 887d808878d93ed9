#include "compiler/import/ttnn/vendor_plan.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "compiler/diagnostics.h"
#include "compiler/import/ttnn/op_table.h"
#include "compiler/locations.h"

namespace tensim::compiler {
namespace {

using Kind = PlanOp::Kind;
using Phase = PlanOp::Phase;
using Tensors = std::vector<size_t>;

bool is_among(StringRef name, StringRef names) { return llvm::is_contained(llvm::split(names, ' '), name); }

constexpr StringRef kMoves = "to_layout to_tensor_spec to_memory_config typecast to_dtype to_device from_device";
constexpr StringRef kWithoutWork =
    "get_device execute_trace create_global_semaphore reset_global_semaphore allocate_moe_compute_semaphore";

// What the host computes, with the attributes of each.
const llvm::StringMap<StringRef>& host_work() {
  static const llvm::StringMap<StringRef> kOps = {
      {"full", "shape fill_value"},
      {"zeros", "shape"},
      {"ones", "shape"},
      {"arange", "start end step"},
      {"rand", "size low high seed"},
      {"constant", "value"},
      {"load_tensor", "file_path"},
      {"dump_tensor", "file_path"},
      {"distribute_tensor", "mapper_config cq_id"},
      {"aggregate_tensor", "composer_config"},
      {"mesh_shard", "shard_dims shard_direction shard_shape shard_type"},
      {"prepare_moe_compute_w0_w1_weights", "hidden_size intermediate_size"},
      {"prepare_moe_compute_w2_weights", "hidden_size intermediate_size"}};
  return kOps;
}

StringRef enumerator_of(Operation* op, StringRef name) {
  const std::optional<Term> term = parse_named(attribute_of(op, name));
  return term ? term->enumerator() : "";
}

Source source_in_plan(Operation* op) {
  const Location location = op->getLoc();
  std::string name = module_path(location).value_or(module_in_label(location));
  if (name.empty()) name = label(location);
  if (name.empty() || name.starts_with("unknown|")) name = op->getName().stripDialect();
  const std::string place = llvm::sys::path::filename(position(location)).str();
  return {name, place, {place}, labels(location)};
}

// One call of a function, while it is inlined.
struct Frame {
  Phase phase = Phase::EachIteration;
  int depth = 0;
  bool is_rehearsal = false;  // A trace's function runs once before it is captured.
  llvm::DenseMap<Value, size_t> tensors = llvm::DenseMap<Value, size_t>();
  std::set<size_t> owned;  // Those that it may deallocate.
};

class PlanReader {
 public:
  explicit PlanReader(AttributeReader& attributes) : attributes_(attributes) {}

  VendorPlan read(FuncOp entry) {
    Frame frame;
    for (const BlockArgument argument : entry.getArguments()) {
      if (!is_data(argument.getType())) continue;
      reporting(entry, [&] { plan_.arguments.push_back(add_argument(entry, argument, frame)); });
    }
    reporting(entry, [&] { plan_.results = add_body(entry, frame); });
    return std::move(plan_);
  }

 private:
  static void reporting(Operation* op, llvm::function_ref<void()> read) {
    try {
      read();
    } catch (const Error& error) {
      mlir::emitError(op->getLoc()) << "'" << op->getName() << "' " << error.what();
    }
  }

  PlanTensor& tensor(size_t index) { return *plan_.tensors[index]; }

  size_t define(Value value, const std::string& name, Frame& frame) {
    PlanTensor& made = *plan_.tensors.emplace_back(std::make_shared<PlanTensor>(kernels::TensorSpec()));
    made.index = plan_.tensors.size() - 1;
    made.name = name;
    frame.tensors[value] = made.index;
    frame.owned.insert(made.index);
    try {
      const PlacedSpec& placed = attributes_.spec_of(cast<RankedTensorType>(value.getType()));
      made.spec = placed.spec;
      made.on_device = placed.on_device;
    } catch (const Error& error) {
      throw Error("has a tensor that cannot be read: {}", error.what());
    }
    return made.index;
  }

  size_t add_argument(FuncOp entry, BlockArgument argument, Frame& frame) {
    const unsigned place = argument.getArgNumber();
    const auto name = entry.getArgAttrOfType<mlir::StringAttr>(place, "ttir.name");
    const size_t index = define(argument, name ? printable(name) : fmt::format("arg{}", place), frame);
    const Attribute mark = entry.getArgAttr(place, "ttcore.argument_type");
    const bool is_input =
        !mark || argument_type_in(mark).value_or(ttcore::ArgumentType::input) == ttcore::ArgumentType::input;
    tensor(index).role = is_input ? TensorRole::Input : TensorRole::Parameter;
    if (!is_input) frame.owned.erase(index);
    return index;
  }

  // A tensor whose op had a fault is left out, and that fault is the one to report.
  static Tensors tensors_of(ValueRange values, const Frame& frame) {
    Tensors all;
    for (const Value value : values) {
      if (const auto found = frame.tensors.find(value); found != frame.tensors.end()) all.push_back(found->second);
    }
    return all;
  }

  Tensors add_body(FuncOp function, Frame& frame) {
    if (failed(expect_straight_line(function, function.getLoc()))) return {};
    for (Operation& op : function.front().without_terminator()) {
      if (++ops_read_ > kMostOps) throw Error("makes the plan longer than {} ops", kMostOps);
      reporting(&op, [&] { add_op(&op, frame); });
    }
    Operation* const last = function.front().getTerminator();
    const Tensors results = tensors_of(last->getOperands(), frame);
    for (const size_t result : results) frame.owned.erase(result);
    for (const size_t local : frame.owned) add(Kind::Deallocate, last, frame).operands = {local};
    return results;
  }

  PlanOp& add(Kind kind, Operation* op, const Frame& frame) {
    plan_.ops.push_back({kind, frame.phase, op->getName().getStringRef().str()});
    PlanOp& added = plan_.ops.back();
    if (kind == Kind::Deallocate) return added;
    added.source = source_in_plan(op);
    added.position = position(op->getLoc());
    return added;
  }

  PlanOp& add_with_tensors(Kind kind, Operation* op, Frame& frame) {
    PlanOp& added = add(kind, op, frame);
    added.operands = tensors_of(op->getOperands(), frame);
    for (const Value result : op->getResults()) {
      if (is_data(result.getType())) added.results.push_back(define(result, added.source.name, frame));
    }
    return added;
  }

  void add_op(Operation* op, Frame& frame) {
    if (const auto cached = dyn_cast<ttcore::LoadCachedOp>(op)) {
      add_cached(cached, frame);
    } else if (const auto call = dyn_cast<mlir::func::CallOp>(op)) {
      add_call(call, frame);
    } else if (op->getName().getDialectNamespace() != "ttnn") {
      throw Error("is not an op of the TTNN dialect");
    } else if (const StringRef name = op->getName().stripDialect(); !is_among(name, kWithoutWork)) {
      add_ttnn_op(op, name, frame);
    }
  }

  void add_ttnn_op(Operation* op, StringRef name, Frame& frame) {
    const Tensors operands = tensors_of(op->getOperands(), frame);
    if (name == "capture_or_execute_trace") {
      add_trace(op, frame);
    } else if (name == "begin_trace_capture" || name == "end_trace_capture") {
      frame.phase = name.starts_with("begin") ? Phase::Traced : Phase::EachIteration;
      frame.is_rehearsal = false;
    } else if (name == "deallocate") {
      check_attributes(op, {"force"});
      if (!operands.empty() && frame.owned.erase(operands[0]) > 0) add(Kind::Deallocate, op, frame).operands = operands;
    } else if (name == "write_tensor") {
      check_attributes(op, {"blocking", "cq_id"});
      if (operands.size() == 2) add(Kind::Write, op, frame).operands = {operands[1]};
    } else if (name == "empty") {
      add_with_tensors(Kind::Allocate, op, frame);
      check_attributes(op, {"shape"});
    } else if (name == "mesh_shard" && enumerator_of(op, "shard_type") == "identity") {
      add_identity(op, frame);
    } else if (const auto work = host_work().find(name); work != host_work().end()) {
      add_with_tensors(Kind::HostWork, op, frame);
      check_attributes(op, llvm::to_vector(llvm::split(work->second, ' ')));
    } else if (!frame.is_rehearsal) {
      add_device_op(op, name, frame);
    }
  }

  void add_device_op(Operation* op, StringRef name, Frame& frame) {
    PlanOp& added = add_with_tensors(Kind::Call, op, frame);
    const auto on_device = [&](size_t index) { return tensor(index).on_device; };
    if (is_among(name, kMoves) && added.operands.size() == 1 && added.results.size() == 1) {
      PlanTensor& result = tensor(added.results[0]);
      const PlanTensor& input = tensor(added.operands[0]);
      moved_from_[result.index] = input.index;
      if (is_local_part_.contains(input.index)) as_local_part(result.index, input.spec.shape);
      if (!input.on_device || !result.on_device) {
        const bool converts = input.spec.dtype != result.spec.dtype || input.spec.layout != result.spec.layout;
        added.kind = converts ? Kind::HostWork : Kind::Transfer;
        check_attributes(op, {});
        return;
      }
    }
    const OpRow* row = row_of(name, !added.operands.empty() && tensor(added.operands[0]).spec.sharded());
    if (row == nullptr) throw Error("is unknown, or not modelled");
    added.approximation = row->approximation;
    added.invocation = invocation_of(
        *row, {op, slots_of(op, frame), added.results.empty() ? nullptr : plan_.tensors[added.results[0]]},
        attributes_);
    if (llvm::none_of(added.operands, on_device) && llvm::none_of(added.results, on_device))
      added.kind = Kind::HostWork;
  }

  // The tensors in the order that the op declares them. Devices and semaphores come after those.
  std::vector<kernels::TensorRef> slots_of(Operation* op, const Frame& frame) {
    const auto sizes = llvm::dyn_cast_if_present<mlir::DenseI32ArrayAttr>(attribute_of(op, "operandSegmentSizes"));
    const SmallVector<int32_t> counts =
        sizes ? SmallVector<int32_t>(sizes.asArrayRef()) : SmallVector<int32_t>(op->getNumOperands(), 1);
    std::vector<kernels::TensorRef> slots;
    ValueRange rest = op->getOperands();
    for (const int32_t count : counts) {
      if (count < 0 || count > 1 || std::cmp_greater(count, rest.size()))
        throw Error("has operandSegmentSizes that do not count its operands");
      const Tensors found = tensors_of(rest.take_front(count), frame);
      slots.push_back(found.empty() ? nullptr : plan_.tensors[found[0]]);
      rest = rest.drop_front(count);
    }
    return slots;
  }

  void as_local_part(size_t index, const kernels::Shape& shape) {
    tensor(index).spec.shape = shape;
    is_local_part_.insert(index);
  }

  // Outside such an op, types have the whole mesh's shape although each chip holds only its part.
  void add_identity(Operation* op, Frame& frame) {
    const PlanOp& added = add_with_tensors(Kind::Alias, op, frame);
    if (added.operands.size() != 1 || added.results.size() != 1) throw Error("needs one tensor and one result");
    if (enumerator_of(op, "shard_direction") != "full_to_shard") {
      as_local_part(added.results[0], tensor(added.operands[0]).spec.shape);
      return;
    }
    for (size_t index = added.operands[0];; index = moved_from_[index]) {
      as_local_part(index, tensor(added.results[0]).spec.shape);
      if (!moved_from_.contains(index)) break;
    }
  }

  FuncOp callee_of(Operation* op, StringRef attribute) {
    const auto name = llvm::dyn_cast_if_present<mlir::FlatSymbolRefAttr>(attribute_of(op, attribute));
    const auto callee = name ? symbols_.lookupNearestSymbolFrom<FuncOp>(op, name) : nullptr;
    if (!callee) throw Error("has a {} that the file does not define", attribute.str());
    return callee;
  }

  Tensors inline_call(FuncOp callee, const Tensors& operands, Frame frame) {
    if (frame.depth > kDeepestCall) throw Error("is in calls that nest more than {} deep", kDeepestCall);
    const auto arguments = llvm::to_vector(
        llvm::make_filter_range(callee.getArguments(), [](Value argument) { return is_data(argument.getType()); }));
    if (arguments.size() != operands.size())
      throw Error("gives {} tensors to @{}, which takes {}", operands.size(), callee.getName().str(), arguments.size());
    for (auto [argument, operand] : llvm::zip_equal(arguments, operands)) frame.tensors[argument] = operand;
    return add_body(callee, frame);
  }

  // The op's results are the last of those given.
  static void take_results(Operation* op, ArrayRef<size_t> given, Frame& frame) {
    const auto results = llvm::to_vector(
        llvm::make_filter_range(op->getResults(), [](Value result) { return is_data(result.getType()); }));
    if (given.size() < results.size()) throw Error("has more results than its function returns");
    for (auto [result, index] : llvm::zip_equal(results, given.take_back(results.size())))
      frame.tensors[result] = index;
  }

  void add_call(mlir::func::CallOp call, Frame& frame) {
    if (frame.is_rehearsal) return;
    FuncOp callee = callee_of(call, "callee");
    if (callee.isExternal()) {
      add_with_tensors(Kind::HostWork, call, frame).name = "a function hoisted to the CPU";
      return;
    }
    const size_t first = plan_.tensors.size();
    const Tensors results = inline_call(callee, tensors_of(call.getOperands(), frame), {frame.phase, frame.depth + 1});
    take_results(call, results, frame);
    llvm::copy_if(results, std::inserter(frame.owned, frame.owned.end()), [&](size_t index) { return index >= first; });
  }

  // The runtime keeps the results, so nothing deallocates them.
  void add_cached(ttcore::LoadCachedOp op, Frame& frame) {
    const FuncOp callee = callee_of(op, "callee");
    const std::pair<Operation*, Tensors> key(callee, tensors_of(op.getOperands(), frame));
    if (!cached_.contains(key)) cached_[key] = inline_call(callee, key.second, {Phase::Once, frame.depth + 1});
    take_results(op, cached_[key], frame);
  }

  // An iteration writes the inputs into their slots, and replays what was captured. The function that captures it does
  // both, after a rehearsal. In newer files another makes the slots.
  void add_trace(Operation* op, Frame& frame) {
    check_attributes(op, {"capture_callee", "execute_callee", "allocate_slots_callee"});
    Tensors operands = tensors_of(op->getOperands(), frame);
    Tensors slots;
    if (attribute_of(op, "allocate_slots_callee")) {
      const auto is_resident = [&](size_t index) { return tensor(index).on_device; };
      Tensors resident;
      llvm::copy_if(operands, std::back_inserter(resident), is_resident);
      std::erase_if(operands, is_resident);
      slots = inline_call(callee_of(op, "allocate_slots_callee"), resident, {frame.phase, frame.depth + 1});
      llvm::append_range(operands, slots);
    }
    const Tensors returned =
        inline_call(callee_of(op, "capture_callee"), operands, {frame.phase, frame.depth + 1, /*is_rehearsal=*/true});
    take_results(op, slots.empty() ? returned : slots, frame);
  }

  AttributeReader& attributes_;
  VendorPlan plan_;
  mlir::SymbolTableCollection symbols_;
  std::map<std::pair<Operation*, Tensors>, Tensors> cached_;
  std::map<size_t, size_t> moved_from_;
  std::set<size_t> is_local_part_;
  size_t ops_read_ = 0;
};

}  // namespace

bool holds_vendor_plan(const std::filesystem::path& path) {
  std::error_code unknown;
  if (!is_regular_file(path, unknown)) return false;
  const auto buffer = llvm::MemoryBuffer::getFile(path.string(), /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return buffer && (*buffer)->getBuffer().contains("\"ttnn.") && has_ops_of("ttnn", (*buffer)->getBuffer());
}

VendorPlan read_vendor_plan(const std::filesystem::path& path) {
  const GraphText text = read_graph(path);
  MLIRContext context(MLIRContext::Threading::DISABLED);
  const Diagnostics diagnostics(context);
  Aliases aliases;
  const mlir::OwningOpRef<ModuleOp> file = parse_file(text, context, &aliases);
  const FuncOp entry = file ? entry_function(*file) : nullptr;
  diagnostics.throw_if_any();
  std::optional<AttributeReader> attributes;
  try {
    attributes.emplace(*file, text.text, std::move(aliases));
  } catch (const Error& error) {
    throw Error("{}: {}", text.name, error.what());
  }
  VendorPlan plan = PlanReader(*attributes).read(entry);
  diagnostics.throw_if_any();
  const std::filesystem::path stem = path.stem();
  plan.name = printable((stem.extension() == ".ttnn" ? stem.stem() : stem).string());
  plan.system = attributes->system();
  return plan;
}

}  // namespace tensim::compiler
