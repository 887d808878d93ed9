// Parameters of the reductions and scans. Dimensions count from the outermost, and are never negative.
#pragma once

#include "kernels/tensor_spec.h"

namespace tensim::kernels {

BOOST_DEFINE_FIXED_ENUM_CLASS(ReduceFunction, uint8_t, Sum, Mean, Max, Min, Product)

// Inputs: x. The output may keep or drop the reduced dimensions.
struct Reduce {
  ReduceFunction function = ReduceFunction::Sum;
  std::vector<int> dims;
  bool operator==(const Reduce&) const = default;
};
BOOST_DESCRIBE_STRUCT(Reduce, (), (function, dims))

// Inputs: x.
struct ArgMax {
  std::optional<int> dim;  // Unset: over the whole tensor.
  bool operator==(const ArgMax&) const = default;
};
BOOST_DESCRIBE_STRUCT(ArgMax, (), (dim))

// Inputs: x.
struct CumSum {
  int dim = 0;
  bool operator==(const CumSum&) const = default;
};
BOOST_DESCRIBE_STRUCT(CumSum, (), (dim))

// Inputs: x [1, H, W, C]. Cumulative sums along both H and W.
struct IntegralImage {
  bool operator==(const IntegralImage&) const = default;
};
BOOST_DESCRIBE_STRUCT(IntegralImage, (), ())

// Inputs: x. Outputs: values and indices. With k as long as the dimension, this is a sort.
struct TopK {
  int dim = 0;
  int64_t k = 1;
  bool largest = true;
  bool operator==(const TopK&) const = default;
};
BOOST_DESCRIBE_STRUCT(TopK, (), (dim, k, largest))

}  // namespace tensim::kernels
