// A call in which every token chooses one of the chip's experts, so the audit finds each row read.

#include "kernels/collectives/moe_expert_token_remap/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const MoeExpertTokenRemap& /*op*/) {
  return {{"TokenRemap",
           {MoeExpertTokenRemap{{{1, 4}}},
            {rows({1, 1, 48, 8}), rows({1, 1, 8, 4}, DataType::UInt16), rows({1, 1, 48, 4}, DataType::UInt16)},
            {rows({1, 1, 48, 2}), rows({1, 1, 3, 2}, DataType::UInt16)}}}};
}

}  // namespace tensim::kernels::testing
