// reduce_window, as a pool or a running sum where it is one, and select_and_scatter.
#include "compiler/import/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
namespace {

// Each list has an entry for each dimension.
struct Window {
  Window(Operation* op, size_t rank)
      : sizes(integers(op, "window_dimensions", rank, 1)),
        strides(integers(op, "window_strides", rank, 1)),
        spacing(integers(op, "base_dilations", rank, 1)),
        dilation(integers(op, "window_dilations", rank, 1)),
        before(of_pairs(integers(op, "padding", 2 * rank, 0), 0)),
        after(of_pairs(integers(op, "padding", 2 * rank, 0), 1)) {
    for (size_t dim = 0; dim < rank; ++dim) {
      if (std::max({sizes[dim], strides[dim], spacing[dim]}) > 1 || before[dim] != 0 || after[dim] != 0)
        moving.push_back(static_cast<int64_t>(dim));
    }
  }

  Value padded(Lowering& op, Value value, Value fill) const {
    return op.pad(value, fill, before, after, llvm::map_to_vector(spacing, [](int64_t each) { return each - 1; }));
  }

  Dims sizes, strides, spacing, dilation, before, after;
  Dims moving;  // The dimensions that it does not leave alone.
};

template <typename Scan>
Value as_scan(Lowering& op, const Window& window) {
  if (window.moving.size() != 1 || volume(window.strides) * volume(window.spacing) * volume(window.dilation) != 1)
    return nullptr;
  const int64_t dim = window.moving[0];
  const int64_t size = shape_of(op.in[0])[dim];
  const auto [least, most] = std::minmax(window.before[dim], window.after[dim]);
  if (window.sizes[dim] != size || least != 0 || most != size - 1) return nullptr;
  const Dims backwards = window.before[dim] == 0 ? window.moving : Dims();
  return op.reverse(op.make<Scan>(op.result(), op.reverse(op.in[0], backwards), dim), backwards);
}

// TTNN pools over the two middle dimensions of four, and pads by at most half a window.
Value as_pool(Lowering& op, const Window& window, StringRef function) {
  const DimsRef shape = shape_of(op.in[0]);
  if (!is_float(op.element()) || window.moving.empty() || window.moving.size() > 2 || shape.size() < 3 ||
      volume(window.spacing) > 1)
    return nullptr;
  Dims padding(8, 0);
  for (auto [place, dim] : llvm::enumerate(window.moving)) {
    const auto [least, most] = std::minmax(window.before[dim], window.after[dim]);
    if (least < 0 || 2 * most > window.sizes[dim] || (function == "add" && window.dilation[dim] > 1)) return nullptr;
    std::tie(padding[2 + 2 * place], padding[3 + 2 * place]) = std::pair(window.before[dim], window.after[dim]);
  }
  const Dims still = other_axes(std::ssize(shape), window.moving);
  // With the channels second, as in NCHW, or else last.
  const size_t leading = still.size() > 1 ? 1 : 0;
  const Dims order = join({DimsRef(still).take_front(leading), window.moving, DimsRef(still).drop_front(leading)});
  const auto in_four = [&](DimsRef all) -> Dims {
    const Dims own = pick(all, order);
    return {volume(DimsRef(own).take_front(leading)), own[leading], window.moving.size() > 1 ? own[leading + 1] : 1,
            volume(DimsRef(own).drop_front(leading + window.moving.size()))};
  };
  const auto signed_as_maximum = [&](Value value) { return function == "minimum" ? op.apply("neg", value) : value; };
  const Value image = op.reshape(op.permute(signed_as_maximum(op.in[0]), order), in_four(shape));
  const Value pooled = op.make<ttir::PoolingOp>(op.result().clone(in_four(op.result().getShape())), image,
                                                function == "add" ? "Sum" : "Max", in_four(window.sizes),
                                                in_four(window.strides), Dims(4, 1), in_four(window.dilation), padding);
  return signed_as_maximum(op.permute(op.reshape(pooled, pick(op.result().getShape(), order)), inverse(order)));
}

// A window along one dimension is made of runs whose lengths are powers of two, each from two of the last.
Values slide(Lowering& op, Values runs, const Window& window, int64_t dim) {
  const auto taken = [&](const Values& values, Range range) {
    return llvm::map_to_vector(values, [&](Value value) { return op.slice(value, dim, range); });
  };
  const auto combine = [&](Values a, const Values& b) {
    a.append(b);
    return llvm::map_to_vector(op.run(op.op->getRegion(0), a),
                               [&](Value value) { return op.broadcast(value, shape_of(b[0])); });
  };
  Values total;
  for (int64_t length = 1, done = 0; done < window.sizes[dim]; length *= 2) {
    if (length > 1) {
      const int64_t shift = length / 2 * window.dilation[dim];
      const int64_t count = shape_of(runs[0])[dim] - shift;
      runs = combine(taken(runs, {0, count}), taken(runs, {shift, count}));
    }
    if ((window.sizes[dim] & length) == 0) continue;
    const Values next = taken(runs, {done * window.dilation[dim], op.result().getShape()[dim], window.strides[dim]});
    total = total.empty() ? next : combine(total, next);
    done += length;
  }
  return total;
}

Values reduce_window(Lowering& op) {
  const size_t count = op.in.size() / 2;
  const Values starts(op.in.begin() + count, op.in.end());
  const auto spread = [&](const Values& values) {
    return llvm::map_to_vector(values, [&](Value value) { return op.broadcast(value, op.result().getShape()); });
  };
  if (!op.in[0]) return spread(starts);
  const Window window(op.op, rank_of(op.in[0]));
  const StringRef function = combiner(op.op->getRegion(0));
  const bool starts_plainly =
      identity_of(function, op.element()) && identity_of(function, op.element()) == number_in(starts[0]);
  if (starts_plainly && (function == "add" || function == "multiply") && !op.element().isInteger(1)) {
    const auto scan = function == "add" ? as_scan<ttir::CumSumOp> : as_scan<ttir::CumProdOp>;
    if (const Value scanned = scan(op, window)) return {scanned};
  }
  if (starts_plainly && llvm::is_contained({"add", "maximum", "minimum"}, function)) {
    if (const Value pooled = as_pool(op, window, function)) return {pooled};
  }
  Values values;
  for (size_t index = 0; index < count; ++index) values.push_back(window.padded(op, op.in[index], starts[index]));
  for (const int64_t dim : window.moving) values = slide(op, values, window, dim);
  if (starts_plainly) return values;
  values.insert(values.begin(), starts.begin(), starts.end());
  return spread(op.run(op.op->getRegion(0), values));
}

// The gradient of a max pool. Each place in the window is one slice: first to find which is chosen, then to give it
// back.
Value select_and_scatter(Lowering& op) {
  constexpr int64_t kMostPlaces = 256;
  const Value source = op.in[1];
  if (!source) return op.broadcast(op.in[2], op.result().getShape());
  const Window window(op.op, rank_of(source));
  if (volume(window.sizes) > kMostPlaces) throw Refusal("its window has more than 256 elements");
  const StringRef function = combiner(op.op->getRegion(1));
  if (function != "add" && !(function == "or" && op.element().isInteger(1)))
    throw Refusal("it is modelled only where it adds what it scatters");

  const Value image = window.padded(op, op.in[0], op.scalar(source, 0));
  const Value inside = image == op.in[0]
                           ? nullptr
                           : window.padded(op, op.full(shape_of(op.in[0]), op.truth(), 1), op.full({}, op.truth(), 0));
  SmallVector<SmallVector<Range>> places(volume(window.sizes), SmallVector<Range>(rank_of(source)));
  Value best = op.scalar(source, 0);
  Value chosen = op.full({}, op.i32(), -1);
  for (auto [place, ranges] : llvm::enumerate(places)) {
    for (int64_t dim = rank_of(source) - 1, rest = static_cast<int64_t>(place); dim >= 0; rest /= window.sizes[dim--])
      ranges[dim] = {rest % window.sizes[dim], shape_of(source)[dim], window.strides[dim]};
    const Value next = op.slice(image, ranges);
    Value takes =
        place == 0 ? op.full({}, op.truth(), 1) : op.apply("logical_not", op.run(op.op->getRegion(0), {best, next})[0]);
    if (inside)
      takes = op.apply("logical_and",
                       {op.apply("logical_or", {takes, op.test("lt", chosen, 0)}), op.slice(inside, ranges)});
    best = place == 0 ? next : op.where(takes, next, best);
    chosen = op.where(takes, op.scalar(chosen, static_cast<double>(place)), chosen);
  }

  Value total = number_in(op.in[2]) == 0 ? nullptr : op.in[2];
  for (auto [place, ranges] : llvm::enumerate(places)) {
    Dims before;
    Dims after;
    Dims between;
    for (auto [dim, range] : llvm::enumerate(ranges)) {
      before.push_back(range.first - window.before[dim]);
      after.push_back(op.result().getShape()[dim] - before.back() - (range.count - 1) * range.step - 1);
      between.push_back(range.step - 1);
    }
    const Value given = op.pad(op.where(op.test("eq", chosen, static_cast<double>(place)), source, 0),
                               op.scalar(source, 0), before, after, between);
    total = total ? op.apply("add", {total, given}) : given;
  }
  return total;
}

}  // namespace

void add_windows(RuleTable& rules) {
  rules.add("reduce_window", reduce_window);
  rules.add("select_and_scatter", select_and_scatter);
}

}  // namespace tensim::compiler::stablehlo
