// The fixture of the tests that need the published measurements, and the names that they take from calibration/.
#pragma once

#include <gtest/gtest.h>

#include "../published_data.h"
#include "calibration/published_data.h"
#include "calibration/score.h"

namespace tensim::accuracy {

using calibration::board;
using calibration::data_path;
using calibration::read_table;
using calibration::Row;
using calibration::Score;

// A fixture for tests that need one file or folder of the data.
template <const std::string_view& kRelative>
class Needing : public ::testing::Test {
 protected:
  void SetUp() override { TENSIM_NEEDS_DATA(std::string(kRelative)); }
};

}  // namespace tensim::accuracy
