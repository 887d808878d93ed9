// The call that tt-mlir's runtime makes for each op of the TTNN dialect.
#pragma once

#include "compiler/import/ttnn/attribute_reader.h"

namespace tensim::compiler {

struct OpRow {
  StringRef ops;  // Their names, with spaces between. NAME/interleaved is for one whose input is not sharded.
  // Written as Python would be. In it:
  //   @op                     is the op's own name
  //   %0, %all                are an operand, and a list of them all
  //   name                    is that attribute. As an argument of its own it is a keyword too, unless it is (name)
  //   name | 1                is the attribute, or else that value. A list or an inner call that lacks an operand is
  //   absent too
  //   @dtype, @layout, @shape, @origin   are the result's, and a zero for each of its dimensions
  //   @pairs(name)            is a flat list, two at a time
  // The outermost function gets the result's memory config, and the op's compute config, if it takes them.
  StringRef call;
  StringRef ignored;  // Attributes that change no time.
  StringRef approximation;
};

// Null for an op that is no call. The name is without the dialect.
const OpRow* row_of(StringRef op, bool is_sharded);

// An op of the file. An operand is null if it is optional and absent.
struct CallSite {
  Operation* op = nullptr;
  std::vector<kernels::TensorRef> operands;
  kernels::TensorRef result;  // The first, if it has one.
};

// Throws an Error that names what is unknown, missing or invalid.
kernels::Invocation invocation_of(const OpRow& row, const CallSite& site, AttributeReader& reader);
// The same, for the op's attributes that are not among `known`, and do not just repeat its types.
void check_attributes(Operation* op, ArrayRef<StringRef> known);

}  // namespace tensim::compiler
