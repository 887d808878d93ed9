// Every op that the vendor's CI holds to a time.
#include "published.h"

namespace tensim::accuracy {
namespace {

TEST(VendorCi, EveryRow) {
  const std::string table = "single_ops/vendor_ci_2026_06.csv";
  TENSIM_NEEDS_DATA(table);
  const calibration::Cases cases = calibration::vendor_ci_cases();
  EXPECT_EQ(cases.size(), read_table(table).size());
  EXPECT_LE(Score("ops of the vendor's CI").add(cases).median(), 0.08);
}

}  // namespace
}  // namespace tensim::accuracy
