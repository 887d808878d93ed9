#include "runtime/device_profile/stale_shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>
#include <set>

#include "runtime/profile/op_text.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

// How many rows away a tensor's maker or reader is looked for.
constexpr size_t kNearbyRows = 12;

// Rows do not identify tensors. These are what a shared program fixes, so they are never stale.
bool same_kind(const TensorSpec& a, const TensorSpec& b) {
  return a.dtype == b.dtype && a.layout == b.layout && a.memory == b.memory;
}

// As matrices, because a reshape that is only a view leaves no row.
bool same_size(const TensorSpec& a, const TensorSpec& b) {
  return a.rows() == b.rows() && a.padded_width() == b.padded_width();
}

bool has_size(const std::vector<TensorSpec>& tensors, const TensorSpec& wanted) {
  return std::ranges::any_of(tensors, [&](const TensorSpec& tensor) { return same_size(tensor, wanted); });
}

// A shard's size is part of the program.
bool shares_programs(const OpRecord& record) {
  static const std::set<std::string_view> kNames = {"Unary", "UnaryNg", "Binary", "BinaryNg", "Ternary"};
  return kNames.contains(short_op_name(record.code)) && record.spec.empty() && !record.inputs.empty() &&
         record.outputs.size() == 1 && !record.outputs[0].sharded() &&
         std::ranges::none_of(record.inputs, &TensorSpec::sharded);
}

// Launches of one program are printed alike, so they are found in a file without hashes too.
std::string printed_text(const OpRecord& record) {
  return fmt::format("{} {} {} {}", record.program_hash, record.code, record.attributes,
                     tensors_text({.inputs = record.inputs, .outputs = record.outputs}));
}

// An operand that was broadcast along a dimension stays so, since that too is part of the program.
void resize(OpRecord& record, const Shape& shape) {
  const Shape printed = record.outputs[0].shape;
  for (auto* side : {&record.inputs, &record.outputs}) {
    for (TensorSpec& tensor : *side) {
      for (size_t dim = 0; dim < shape.size(); ++dim) {
        if (tensor.shape[dim] == printed[dim]) tensor.shape[dim] = shape[dim];
      }
      tensor.padded_to.clear();
    }
  }
}

// One chip's rows, in order.
class Dataflow {
 public:
  void add(const OpRecord& record) {
    rows_.push_back(&record);
    repeats_.push_back(shares_programs(record) && !programs_.insert(printed_text(record)).second);
  }

  // For each row in turn. `index` is its place among the records of all chips.
  RowShapes settle_next(OpRecords& records, size_t index) {
    while (!unread_.empty() && unread_.front().row + kNearbyRows < row_) unread_.pop_front();
    RowShapes shapes = RowShapes::Printed;
    if (repeats_[row_]) {
      OpRecord settled = records[index];
      shapes = settle(settled);
      if (shapes == RowShapes::Recovered) records.set(index, std::move(settled));
    }
    if (shapes != RowShapes::Unknown) {
      for (const TensorSpec& input : records[index].inputs) mark_read(input);
    }
    for (const TensorSpec& output : records[index].outputs)
      unread_.push_back({output, row_, shapes != RowShapes::Unknown});
    ++row_;
    return shapes;
  }

 private:
  struct Result {
    TensorSpec tensor;
    size_t row = 0;
    bool has_known_size = true;
  };

  void mark_read(const TensorSpec& input) {
    const auto found = std::ranges::find_if(unread_ | std::views::reverse, [&](const Result& result) {
      return same_kind(result.tensor, input) && same_size(result.tensor, input);
    });
    if (found.base() != unread_.begin()) unread_.erase(std::prev(found.base()));
  }

  // The recent results that nothing has read, and that could be an operand as large as the output. The latest is last.
  [[nodiscard]] std::vector<Result> possible_operands(const OpRecord& record) const {
    std::vector<Result> results;
    // A fill takes no values from the rows before it.
    if (record.attributes.find("UnaryOpType::FILL") != std::string::npos) return results;
    std::ranges::copy_if(unread_, std::back_inserter(results), [&](const Result& result) {
      return std::ranges::any_of(record.inputs, [&](const TensorSpec& input) {
        return same_kind(input, result.tensor) && same_size(input, record.outputs[0]);
      });
    });
    return results;
  }

  // What could be `output` among the inputs of the next row that has true shapes and reads its kind.
  [[nodiscard]] std::vector<TensorSpec> read_next(const TensorSpec& output) const {
    std::vector<TensorSpec> inputs;
    for (size_t next = row_ + 1; inputs.empty() && next < std::min(rows_.size(), row_ + 1 + kNearbyRows); ++next) {
      if (repeats_[next]) continue;
      std::ranges::copy_if(rows_[next]->inputs, std::back_inserter(inputs),
                           [&](const TensorSpec& input) { return same_kind(input, output); });
    }
    return inputs;
  }

  RowShapes settle(OpRecord& record) const {
    const TensorSpec& printed = record.outputs[0];
    const std::vector<Result> before = possible_operands(record);
    const std::vector<TensorSpec> after = read_next(printed);
    if (before.empty() && after.empty()) return RowShapes::Printed;
    // Padding can make a bias as large as a short activation.
    const auto is_read = [&](const TensorSpec& input) {
      return same_size(input, printed) && input.volume() == printed.volume();
    };
    const auto was_made = [&](const Result& result) {
      return result.has_known_size && same_size(result.tensor, printed);
    };
    const bool is_borne_out = std::ranges::any_of(after, is_read) || std::ranges::any_of(before, was_made);
    if (!before.empty() && before.back().has_known_size) {
      const TensorSpec& latest = before.back().tensor;
      // The work is the same, whatever the shape.
      if (latest.padded_volume() == printed.padded_volume()) return RowShapes::Printed;
      if (has_size(after, latest)) {
        const bool has_rival = std::ranges::any_of(before, [&](const Result& result) {
          return result.has_known_size && !same_size(result.tensor, latest) && has_size(after, result.tensor);
        });
        if (has_rival || is_borne_out) return RowShapes::Unknown;
        resize(record, latest.shape);
        return RowShapes::Recovered;
      }
    }
    return is_borne_out ? RowShapes::Printed : RowShapes::Unknown;
  }

  std::vector<const OpRecord*> rows_;
  std::vector<bool> repeats_;  // Whether an earlier row ran the same program.
  std::set<std::string> programs_;
  std::deque<Result> unread_;
  size_t row_ = 0;
};

}  // namespace

std::vector<RowShapes> recover_stale_shapes(OpRecords& records) {
  std::map<int, Dataflow> chips;
  for (const OpRecord& record : records) {
    if (record.kind == RowKind::DeviceOp) chips[record.chip].add(record);
  }
  std::vector<RowShapes> shapes;
  shapes.reserve(records.size());
  for (size_t index = 0; index < records.size(); ++index) {
    const OpRecord& record = records[index];
    shapes.push_back(record.kind == RowKind::DeviceOp ? chips[record.chip].settle_next(records, index)
                                                      : RowShapes::Printed);
  }
  return shapes;
}

}  // namespace tensim::runtime
