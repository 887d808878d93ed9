// The fixture of the tests that need the published measurements, and the names that they take from calibration/.
#pragma once

#include <gtest/gtest.h>

#include "calibration/published_data.h"
#include "calibration/score.h"

namespace tensim::accuracy {

using calibration::board;
using calibration::data_path;
using calibration::read_table;
using calibration::Row;
using calibration::Score;

class PublishedData : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(data_path())) GTEST_SKIP() << "no measurements at " << data_path();
  }
};

}  // namespace tensim::accuracy
