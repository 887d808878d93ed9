// Parameters of the ops that rearrange elements. Dimensions count from the outermost, and are never negative.
#pragma once

#include "kernels/tensor_spec.h"

namespace tensim::kernels {

// Inputs: x.
struct Reshape {
  bool operator==(const Reshape&) const = default;
};
BOOST_DESCRIBE_STRUCT(Reshape, (), ())

// Inputs: x. Output dimension i is input dimension order[i]. Transposes are permutes too.
struct Permute {
  std::vector<int> order;
  bool operator==(const Permute&) const = default;
};
BOOST_DESCRIBE_STRUCT(Permute, (), (order))

// Inputs: x. The output's shape gives the extent.
struct Slice {
  Shape begins;
  Shape steps;
  bool operator==(const Slice&) const = default;
};
BOOST_DESCRIBE_STRUCT(Slice, (), (begins, steps))

// Inputs: x. Outputs: equal parts along the last dimension.
struct Split {
  bool operator==(const Split&) const = default;
};
BOOST_DESCRIBE_STRUCT(Split, (), ())

// Inputs: the parts.
struct Concat {
  int dim = 0;
  bool operator==(const Concat&) const = default;
};
BOOST_DESCRIBE_STRUCT(Concat, (), (dim))

// Inputs: x, of the output's rank. Each output dimension is a multiple of the input's.
struct Repeat {
  bool operator==(const Repeat&) const = default;
};
BOOST_DESCRIBE_STRUCT(Repeat, (), ())

// Inputs: x. The output's shape gives the padding after each dimension.
struct Pad {
  Shape before;
  double value = 0;
  bool single_core = false;
  bool operator==(const Pad&) const = default;
};
BOOST_DESCRIBE_STRUCT(Pad, (), (before, value, single_core))

}  // namespace tensim::kernels
