// Every row of Tenstorrent's published device profiles is read.
#include "../published_data.h"
#include "runtime/device_profile/choose_board.h"
#include "runtime/device_profile/op_specs.h"
#include "support.h"

namespace tensim::runtime {
namespace {

struct Published {
  const char* file;
  GridSize grid;
};

class PublishedProfile : public testing::TestWithParam<Published> {};

TEST_P(PublishedProfile, IsReadOnItsOwnGrid) {
  TENSIM_NEEDS_DATA(GetParam().file);
  const OpsCsv csv = read_ops_csv(published_path(GetParam().file));
  const sim::Board board = choose_board(csv.records, {}, {}).board;
  EXPECT_EQ(board.grid, GetParam().grid);

  const RowSpecs specs = to_op_specs(csv.records, board);
  for (size_t index = 0; index < specs.size(); ++index) {
    EXPECT_TRUE(csv.records[index].kind != RowKind::DeviceOp || specs[index].op)
        << "line " << csv.lines[index] << ": " << specs[index].remark;
  }
}

INSTANTIATE_TEST_SUITE_P(, PublishedProfile,
                         testing::Values(Published{"profiles/wh_clip_encoder_2.csv", {8, 8}},
                                         Published{"profiles/bh_p100_dlv3.csv", {11, 10}},
                                         Published{"profiles/bh20_oft.csv", {5, 4}},
                                         Published{"profiles/bh_8xp150_deepseek_v3_d_p.csv", {11, 10}},
                                         Published{"older_profiles/bh20_oft_integral_image_trace.csv", {5, 4}},
                                         Published{"older_profiles/wh_distilbert_2024_09.csv", {8, 7}},
                                         Published{"older_profiles/wh_forge_six_ops.csv", {8, 8}}),
                         [](const auto& test) { return std::filesystem::path(test.param.file).stem().string(); });

}  // namespace
}  // namespace tensim::runtime
