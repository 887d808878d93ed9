// An Executable's steps as one list of device ops.
#pragma once

#include "runtime/profile/profile.h"
#include "runtime/simulate/op_batch.h"

namespace tensim::runtime {

// Sets the profile's ops, but for their times, and its L1 tensors.
void add_launches(const compiler::Executable& executable, OpBatch& batch, Profile& profile);

// For a model whose graphs run one after another, with the host between them. Its DRAM peak is the sum of theirs.
compiler::Executable in_sequence(const std::vector<const compiler::Executable*>& graphs);

}  // namespace tensim::runtime
