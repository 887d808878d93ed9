// Reads the types and attributes of the TTNN dialect, which MLIR keeps as text, into the binder's values.
#pragma once

#include <deque>

#include "compiler/dialects/attribute_text.h"
#include "compiler/import/ttir/stages.h"
#include "compiler/import/ttnn/vendor_plan.h"

namespace tensim::compiler {

struct PlacedSpec {
  kernels::TensorSpec spec;
  bool on_device = true;
};

// Each function throws an Error that says what is unknown or invalid.
class AttributeReader {
 public:
  // `text` is the file's, whose line that describes the device MLIR has not seen.
  AttributeReader(ModuleOp file, StringRef text, Aliases aliases);

  [[nodiscard]] const PlanSystem& system() const { return system_; }
  const PlacedSpec& spec_of(RankedTensorType type);
  const kernels::Argument& argument_of(Attribute attribute);

 private:
  // With its aliases written out. The result lasts as long as this does.
  Term term_of(Attribute attribute);
  void expand(StringRef text, std::string& into, int depth = 0) const;
  void read_system(Attribute descriptor);
  void read_mesh(ModuleOp file, StringRef text);
  kernels::Argument convert(Attribute attribute);

  Aliases aliases_;
  PlanSystem system_;
  std::deque<std::string> texts_;
  std::unordered_map<const void*, PlacedSpec> specs_;
  std::unordered_map<const void*, kernels::Argument> arguments_;
};

// Whether it is a tensor of numbers, and not a device, a semaphore or a trace's id.
bool is_data(Type type);

// The two halves of the reader, in layouts.cpp and configs.cpp.
kernels::DataType data_type_named(StringRef name);
kernels::MemoryLayout memory_layout_named(StringRef name);
kernels::Cores core_ranges_in(const Term& term);
kernels::MemoryConfig memory_config_of(const Term& config);
// Of a #ttnn.ttnn_layout, but for the shape. Shards that name no cores fill rows of `grid_width`.
PlacedSpec layout_of(const Term& layout, int grid_width);
kernels::Argument config_of(const Term& attribute);

}  // namespace tensim::compiler
