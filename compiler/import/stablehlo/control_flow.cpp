// while, case and if.
#include "compiler/import/stablehlo/parameters.h"
#include "compiler/import/stablehlo/walker.h"
#include "compiler/locations.h"

namespace tensim::compiler::stablehlo {
namespace {

// A loop is unrolled while the program stays below this many ops.
constexpr int64_t kMostUnrolled = 30'000;

std::optional<int64_t> constant_in(Value source) {
  const Attribute value = is(source.getDefiningOp(), "constant") ? attribute(source.getDefiningOp(), "value") : nullptr;
  const Dims numbers = rank_of(source) == 0 && element_of(source).isSignlessInteger() ? integers(value) : Dims();
  return numbers.empty() || std::abs(static_cast<double>(numbers[0])) > INT32_MAX ? std::nullopt
                                                                                  : std::optional(numbers[0]);
}

}  // namespace

// Of a loop like `for (i = a; i < b; i += c)`, as JAX writes scan and fori_loop.
std::optional<int64_t> Walker::trip_count(Visit& visit) {
  mlir::Block& test = visit.op->getRegion(0).front();
  mlir::Block& body = visit.op->getRegion(1).front();
  const auto known = [&](Value value) { return value ? segments_.known().of(value) : std::nullopt; };
  const auto fixed = [&](Value source) -> std::optional<int64_t> {
    const auto argument = dyn_cast<BlockArgument>(source);
    if (argument && argument.getOwner()->getParentOp() == visit.op)
      return is_invariant(visit.op, argument.getArgNumber()) ? known(visit.in[argument.getArgNumber()]) : std::nullopt;
    return source.getParentBlock()->getParentOp() == visit.op ? constant_in(source)
                                                              : known(visit.frame.values.lookup(source));
  };
  Operation* compare = test.back().getOperand(0).getDefiningOp();
  const auto counter = is(compare, "compare") ? dyn_cast<BlockArgument>(compare->getOperand(0)) : nullptr;
  if (!counter || counter.getOwner() != &test || element_of(counter).getIntOrFloatBitWidth() < 32) return std::nullopt;
  Operation* next = body.back().getOperand(counter.getArgNumber()).getDefiningOp();
  if (!is(next, "add") || next->getOperand(0) != body.getArgument(counter.getArgNumber())) return std::nullopt;
  const std::optional<int64_t> first = known(visit.in[counter.getArgNumber()]);
  const std::optional<int64_t> bound = fixed(compare->getOperand(1));
  const std::optional<int64_t> step = fixed(next->getOperand(1));
  if (!first || !bound || !step || *step < 1 || !direction(compare).starts_with("L")) return std::nullopt;
  return ceil_div(std::max<int64_t>(*bound + (direction(compare) == "LE") - *first, 0), *step);
}

int64_t Walker::size_of(mlir::Region& region, int depth) {
  constexpr int kDeepest = 100;
  if (const auto found = sizes_.find(&region); found != sizes_.end()) return found->second;
  int64_t size = 1;
  for (Operation& op : region.getOps()) {
    if (depth == kDeepest) return kMostUnrolled;
    for (mlir::Region& inner : op.getRegions()) size += size_of(inner, depth + 1);
    const auto name = llvm::dyn_cast_if_present<mlir::FlatSymbolRefAttr>(
        attribute(&op, is(&op, "composite") ? "decomposition" : "callee"));
    FuncOp callee = name ? symbols_.lookupNearestSymbolFrom<FuncOp>(op.getParentOfType<FuncOp>(), name) : nullptr;
    size = std::min(size + (callee ? size_of(callee.getBody(), depth + 1) : 1), kMostUnrolled);
  }
  return sizes_[&region] = size;
}

Values Walker::host_values(mlir::TypeRange types) {
  return llvm::map_to_vector(types,
                             [&](Type type) { return is_bounded_tensor(type) ? segments_.from_host(type) : nullptr; });
}

void Walker::copy(ValueRange from, ValueRange to) {
  Statement copy{.kind = Statement::Kind::Copy};
  for (auto [source, target] : llvm::zip_equal(from, to)) {
    if (!target || source == target) continue;
    copy.from.push_back(segments_.slot_of(source));
    copy.to.push_back(segments_.slot_of(target));
  }
  segments_.add(std::move(copy));
}

Statement Walker::host_statement(Visit& visit, Statement::Kind kind) const {
  if (open_rules_ > 0)
    throw Refusal("within a reduction or a shard_map, its course must be short and not depend on values");
  const Location location = location_of(visit.op, visit.place);
  return {.kind = kind, .source = {module_path(location).value_or(label(location)), origin(location)}};
}

Values Walker::loop(Visit& visit) {
  mlir::Region& body = visit.op->getRegion(1);
  const std::optional<int64_t> trips = trip_count(visit);
  if (trips && (*trips < 2 || ops_ + *trips * size_of(body) <= kMostUnrolled)) {
    for (int64_t trip = 0; trip < *trips; ++trip) {
      visit.in = run(body, visit.in, visit.frame);
      // Each step of the counter is worked out as it comes, so that no later question has far to look.
      for (const Value value : visit.in) {
        if (value) segments_.known().of(value);
      }
    }
    return visit.in;
  }
  Statement statement = host_statement(visit, trips ? Statement::Kind::Repeat : Statement::Kind::While);
  statement.count = trips.value_or(0);
  Values carried = host_values(visit.op->getResultTypes());
  for (unsigned index = 0; index < carried.size(); ++index) {
    if (is_invariant(visit.op, index)) carried[index] = visit.in[index];
  }
  copy(visit.in, carried);
  if (!trips) {
    statement.blocks.push_back(segments_.block(
        [&] { statement.from = {segments_.slot_of(run(visit.op->getRegion(0), carried, visit.frame)[0])}; }));
  }
  statement.blocks.push_back(segments_.block([&] { copy(run(body, carried, visit.frame), carried); }));
  segments_.add(std::move(statement));
  return carried;
}

Values Walker::branch(Visit& visit) {
  SmallVector<mlir::Region*> branches;
  for (mlir::Region& region : visit.op->getRegions()) branches.push_back(&region);
  // An `if` is then numbered by its condition.
  if (is(visit.op, "if")) std::ranges::reverse(branches);
  if (const std::optional<int64_t> index = segments_.known().of(visit.in[0]))
    return run(*branches[std::min(static_cast<size_t>(*index), branches.size() - 1)], {}, visit.frame);
  Statement statement = host_statement(visit, Statement::Kind::Branch);
  statement.from = {segments_.slot_of(visit.in[0])};
  Values results = host_values(visit.op->getResultTypes());
  for (mlir::Region* region : branches)
    statement.blocks.push_back(segments_.block([&] { copy(run(*region, {}, visit.frame), results); }));
  segments_.add(std::move(statement));
  return results;
}

}  // namespace tensim::compiler::stablehlo
