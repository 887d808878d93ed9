#include "runtime/device_profile/ops_csv.h"

#include <boost/algorithm/string/replace.hpp>

#include "runtime/device_profile/attributes.h"
#include "runtime/device_profile/csv.h"
#include "support.h"

namespace tensim::runtime {
namespace {

using namespace kernels;
using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

OpsCsv read_text(const std::string& text) { return read_ops_csv(ScratchFolder().write("ops.csv", text)); }
std::string refusal(const std::string& text) {
  return error_of([&] { read_text(text); });
}

TEST(OpsCsv, KeepsPaddingOnlyBeyondWholeTiles) {
  const OpsCsv csv =
      read_text(sample_csv({{"Copy", "", {{"1,2,32[19],64"}}, {{"1,1,96[27],64", "L1_WIDTH_SHARDED", "BFLOAT8_B"}}}}));
  const OpRecord& record = csv.records.at(0);
  EXPECT_TRUE(record.inputs.at(0) == (TensorSpec{{1, 2, 19, 64}}));
  EXPECT_TRUE(
      record.outputs.at(0) ==
      (TensorSpec{
          {1, 1, 27, 64}, DataType::Bfp8, Layout::Tile, {BufferType::L1, MemoryLayout::WidthSharded}, {1, 1, 96, 64}}));
}

TEST(OpsCsv, ReadsTheFirstGenerationsColumns) {
  std::string text = boost::replace_all_copy(sample_csv({unary_row("RELU", "1,3,64,96")}), "_PAD[LOGICAL]", "");
  EXPECT_THAT(read_text(text).records.at(0).inputs.at(0).shape, ElementsAre(1, 3, 64, 96));
}

// Lines of an odd length put the end of one of the reader's blocks at each place in a line, also within its ending.
TEST(OpsCsv, HoldsARepeatedRowOnceAndCountsItsLines) {
  constexpr size_t kRows = 1 << 16;
  std::string text = "OP CODE,OP TYPE,ATTRIBUTES,CORE COUNT,INPUT_0_MEMORY,DEVICE KERNEL DURATION [ns]\r\n";
  for (size_t row = 0; row < kRows; ++row) text += fmt::format("Copy,tt_dnn_device,,{},,{:06}\r\n", 1 + row % 2, row);
  const OpsCsv csv = read_text(text);
  ASSERT_EQ(csv.records.size(), kRows);
  EXPECT_EQ(&csv.records[1], &csv.records.back());
  EXPECT_EQ(csv.records[2].cores, 1);
  EXPECT_EQ(csv.measurements.back().kernel_ns, kRows - 1);
  EXPECT_EQ(csv.lines.back(), kRows + 1);
}

TEST(OpsCsv, ReadsWhatASpreadsheetSaved) {
  const OpsCsv csv = read_text(
      "\xEF\xBB\xBFMy run;;\r\n\r\n"
      "\"OP CODE\";Op Type;ATTRIBUTES;CORE COUNT;INPUT_0_MEMORY;DEVICE KERNEL DURATION [ns]\r\n"
      ";;;;;\r\n"
      "Matmul;tt_dnn_device;\"{'a': 'TRUE'; 'b': '\"\"x\"\"'}\";64,0;;1,2E+04\r\n"
      "Total;;;;;12.000\r\n");
  ASSERT_EQ(csv.records.size(), 1);
  EXPECT_EQ(csv.records[0].attributes, "{'a': 'TRUE'; 'b': '\"x\"'}");
  EXPECT_EQ(csv.records[0].cores, 64);
  EXPECT_EQ(csv.measurements[0].kernel_ns, 12000);
  EXPECT_EQ(csv.lines[0], 5);
}

TEST(OpsCsv, ReadsNumbersAsSpreadsheetsShowThem) {
  for (const char* text : {"12000", "12000.0", "1.2E+04", "12,000", "12,000.00", "12 000", "+12000"})
    EXPECT_EQ(parse_number(text, ','), 12000) << text;
  for (const char* text : {"12.000", "12.000,00", "12000,0", "12'000"})
    EXPECT_EQ(parse_number(text, ';'), 12000) << text;
  EXPECT_EQ(parse_number("-1,234,567", ','), -1234567);
  EXPECT_FALSE(parse_number("-", ','));
  EXPECT_THAT(error_of([] { parse_number("12.000", ','); }), HasSubstr("decimal point or a thousands separator"));
  EXPECT_THAT(error_of([] { parse_number("12 us", ','); }), HasSubstr("is not a number"));
}

TEST(OpsCsv, SaysWhyAndWhereItRefusesAFile) {
  const std::string good = sample_csv({unary_row("RELU"), unary_row("EXP")});
  EXPECT_THAT(refusal(""), HasSubstr("ops.csv is empty"));
  EXPECT_THAT(refusal("a,b\n1,2\n"), HasSubstr("no header with the column OP CODE"));
  EXPECT_THAT(refusal(std::string("\xFF\xFEO\0P\0", 6)), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal(sample_csv({signpost("start"), signpost("stop")})), HasSubstr("has no device ops"));
  EXPECT_THAT(refusal(boost::replace_first_copy(good, "ATTRIBUTES", "NOTES")), HasSubstr("no column ATTRIBUTES"));
  EXPECT_THAT(refusal(good.substr(0, good.size() - 40)), HasSubstr("ops.csv:3: the file is cut off"));
  EXPECT_THAT(refusal(boost::replace_last_copy(good, "Unary", "\"Unary")),
              HasSubstr("ops.csv:3: a quote is out of place"));
  EXPECT_THAT(refusal(boost::replace_last_copy(good, ",1000,", ",fast,")),
              HasSubstr("ops.csv:3: DEVICE KERNEL DURATION [NS]: \"fast\" is not a number"));
}

TEST(OpsCsv, ABadTensorFaultsOnlyItsRow) {
  const OpsCsv csv = read_text(
      sample_csv({unary_row("RELU", "1,1,-32,32"), unary_row("RELU", "99999,99999,99999,99999"), unary_row("RELU")}));
  EXPECT_THAT(csv.records[0].fault, HasSubstr("INPUT_0_Y"));
  EXPECT_THAT(csv.records[1].fault, HasSubstr("larger than any board"));
  EXPECT_EQ(csv.records[2].fault, "");
}

TEST(Attributes, FindNestedValuesUnderEachSpelling) {
  const Attributes attributes(
      "{'config_': 'C(in0_block_w=4;block_w=2;act=U(op_type=Type::GELU;param={1; -2.5e1});on=1;pad = (3; 4))'; 'm_n': "
      "'7'; 'none': 'std::nullopt'}");
  const Attribute config = attributes["config"];
  EXPECT_EQ(config["block_w"].positive(), 2);
  EXPECT_EQ(config["act"]["op_type"].word(), "GELU");
  EXPECT_THAT(config["act"].numbers(), ElementsAre(1, -25));
  EXPECT_THAT(config["pad"].integers(), ElementsAre(3, 4));
  EXPECT_TRUE(config["on"].flag());
  EXPECT_EQ(attributes["n"].integer(0), 7);
  EXPECT_FALSE(attributes["none"]);
  EXPECT_EQ(error_of([&] { (void)config["per_core_M"].positive(); }), "the attribute per_core_M is missing");
}

TEST(Attributes, ReadShardSpecsOfEachVersion) {
  const ShardSpec expected{{{{0, 0}, {7, 1}}, {{0, 2}, {3, 2}}}, 32, 64, true};
  for (
      const char* text :
      {"M(shard_spec=ShardSpec(grid={[(x=0;y=0) - (x=7;y=1)]; [(x=0;y=2) - (x=3;y=2)]};shape={32; "
       "64};orientation=O::COL_MAJOR;halo=0))",
       "M(shard_spec=ShardSpec(grid={[0-0 - 7-1]; [0-2 - 3-2]};shape={32; "
       "64};orientation=O::COL_MAJOR;physical_shard_shape=std::nullopt))",
       R"(M(shard_spec=ShardSpec{grid=[{"start":{"x":0;"y":0};"end":{"x":7;"y":1}; {"start":{"x":0;"y":2};"end":{"x":3;"y":2}]; shape=[32; 64]; orientation=O::COL_MAJOR}))"}) {
    EXPECT_TRUE(Attribute("memory", text).shard_spec() == expected) << text;
  }
  EXPECT_FALSE(Attribute("memory", "M(shard_spec=std::nullopt;nd_shard_spec=NdShardSpec(shard_shape=Shape([32; 64])))")
                   .shard_spec());
}

TEST(Attributes, CutOffAnywhereGiveAValueOrAnError) {
  const std::string whole =
      "{'memory': 'M(shard_spec=ShardSpec(grid={[(x=0;y=0) - (x=7;y=1)]};shape={32; 64}))'; 'n': 5}";
  int complete = 0;
  for (size_t length = 0; length <= whole.size(); ++length) {
    const std::string part = whole.substr(0, length);
    error_of([&] { complete += Attributes(part)["memory"].shard_spec() == ShardSpec{{{{0, 0}, {7, 1}}}, 32, 64}; });
  }
  EXPECT_EQ(complete, whole.size() - whole.find("64") - 1);
}

}  // namespace
}  // namespace tensim::runtime
