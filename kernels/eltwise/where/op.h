// Takes each element from one of two branches. All operands broadcast to the output's shape.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// Branches stands for whichever of the two are not scalars.
struct Where {
  TENSIM_OP_WITH_OPERANDS(Condition, Branches);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::Some,
                                  .placement = Placement::Interleaved,
                                  .least_time = LeastTime::AllBytes};

  std::optional<double> if_true;
  std::optional<double> if_false;
  int cores = 0;  // That it may use. 0: all.
  static constexpr std::tuple kValuesOnly{&Where::if_true, &Where::if_false};

  bool operator==(const Where&) const = default;
};
BOOST_DESCRIBE_STRUCT(Where, (), (if_true, if_false, cores))

}  // namespace tensim::kernels
