// Parameters of the ops that read or write at positions given by a tensor.
#pragma once

#include "kernels/tensor_spec.h"

namespace tensim::kernels {

// Inputs: indices [..., S] and a table [V, D], which should be row-major. Output: [..., S, D].
struct Embedding {
  bool operator==(const Embedding&) const = default;
};
BOOST_DESCRIBE_STRUCT(Embedding, (), ())

// As torch.gather. Inputs: x and indices of the same rank.
struct Gather {
  int dim = 0;
  bool operator==(const Gather&) const = default;
};
BOOST_DESCRIBE_STRUCT(Gather, (), (dim))

// As torch.scatter. Inputs: x, indices and source, all of the same rank.
struct Scatter {
  int dim = 0;
  bool operator==(const Scatter&) const = default;
};
BOOST_DESCRIBE_STRUCT(Scatter, (), (dim))

// Writes one position for each user, in place. Inputs: cache [B, H, S, D] and update [1, H, B, D], then optionally the
// positions. If paged, the cache is [blocks, H, block size, D] and the update [1, B, H, D]. Output: the cache.
struct UpdateCache {
  bool paged = false;
  bool operator==(const UpdateCache&) const = default;
};
BOOST_DESCRIBE_STRUCT(UpdateCache, (), (paged))

// Writes one user's first positions, in place. Inputs: cache [B, H, S, D] and update [1, H, s, D]. Output: the cache.
struct FillCache {
  bool operator==(const FillCache&) const = default;
};
BOOST_DESCRIBE_STRUCT(FillCache, (), ())

}  // namespace tensim::kernels
