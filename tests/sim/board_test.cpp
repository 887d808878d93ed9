#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "sim/board/compute_grid.h"
#include "sim/board/config_files.h"
#include "sim/board/mesh.h"
#include "support.h"

namespace tensim::sim::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

int count(const Board& board, TileKind kind, TileUse use) {
  return static_cast<int>(
      std::ranges::count_if(board.tiles, [&](const FloorTile& tile) { return tile.kind == kind && tile.use == use; }));
}

TEST(Board, TheProductsHaveTheirPublishedCoresAndDram) {
  struct Product {
    const char* name;
    GridSize grid;
    int tensix;
    double gb_per_s;
  };
  for (const Product& product :
       {Product{"n150", {8, 8}, 72, 288}, {"p100a", {11, 10}, 120, 448}, {"p150", {11, 10}, 120, 512}}) {
    const Board board = load_board(product.name);
    EXPECT_EQ(board.grid, product.grid);
    EXPECT_EQ(count(board, TileKind::Tensix, TileUse::Active) + count(board, TileKind::Tensix, TileUse::Dispatch),
              product.tensix);
    EXPECT_EQ(board.dram_gb_per_s(), product.gb_per_s);
  }
}

TEST(Board, EveryBuiltInConstantNamesItsSource) {
  const std::function<void(const nlohmann::json&, const std::string&)> check = [&](const nlohmann::json& node,
                                                                                   const std::string& path) {
    if (node.contains("source")) return;
    EXPECT_FALSE(node.is_number() && !path.ends_with(".version")) << path;
    if (!node.is_structured()) return;
    for (const auto& child : node.items()) check(child.value(), path + "." + child.key());
  };
  for (const BuiltInConfig& config : built_in_configs())
    check(nlohmann::json::parse(config.text), std::string(config.name));
}

TEST(Board, ASmallerGridKeepsTheFirstCoresAndMovesTheBanksReadersOntoThem) {
  const Board board = load_board("p150").with_grid({5, 4});
  EXPECT_EQ(count(board, TileKind::Tensix, TileUse::Active), 20);
  for (const DramBank& bank : board.dram.banks) EXPECT_TRUE((CoreRange{{0, 0}, {4, 3}}.contains(bank.reader)));
  EXPECT_THAT(error_of([&] { return board.with_grid({12, 10}); }), HasSubstr("compute grid is 11x10"));
}

class BoardFile : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path_); }

  Board load(const std::string& text) {
    std::ofstream(path_) << text;
    return load_board(path_.string());
  }
  std::string error_with(const std::string& fields) {
    return error_of([&] { load(R"({"extends": "n150", )" + fields + "}"); });
  }

  std::filesystem::path path_ = std::filesystem::temp_directory_path() / fmt::format("board-{}.json", getpid());
};

// The example of tt-isa-documentation.
TEST_F(BoardFile, LogicalCoresSkipHarvestedRows) {
  const Board board = load(R"({"extends": "wormhole", "harvested": {"rows": [7, 10]}, "dispatch_cores": "ethernet"})");
  EXPECT_THAT(board.worker_rows, ElementsAre(1, 2, 3, 4, 5, 8, 9, 11));
  EXPECT_THAT(board.worker_columns, ElementsAre(1, 2, 3, 4, 6, 7, 8, 9));
}

TEST_F(BoardFile, ChangesOnlyWhatItNames) {
  const Board board =
      load("\xEF\xBB\xBF{\"extends\": \"n150\",\r\n \"dram\": {\"bank_gb_per_s\": 12}, \"grid\": [4, 2]}");
  EXPECT_EQ(board.name, path_.stem());
  EXPECT_EQ(board.dram_gb_per_s(), 144);
  EXPECT_EQ(board.grid, (GridSize{4, 2}));
  EXPECT_EQ(board.dram_size(), load_board("n150").dram_size());
}

TEST_F(BoardFile, ACopyOfAChipFileStandsAlone) {
  const auto chip = std::ranges::find(built_in_configs(), "blackhole", &BuiltInConfig::name);
  EXPECT_EQ(load(std::string(chip->text)).grid, (GridSize{13, 10}));
}

auto optional_keys(const Board& board) {
  return std::tuple(board.noc.flag_can_overtake, board.dram.rows_through_scratch, board.compute.hifi4_erratum,
                    board.dispatch.core_choices.size());
}
const std::tuple kOfWormhole(false, false, true, size_t{3});
const std::tuple kOfBlackhole(true, true, false, size_t{1});

TEST_F(BoardFile, OneThatLacksTheOptionalKeysGetsThoseOfItsArchitecture) {
  EXPECT_EQ(optional_keys(load_board(TENSIM_SOURCE_DIR "/tests/released/board_1.json")), kOfWormhole);
  nlohmann::json config = read_config("p150");
  config["noc"].erase("flag_can_overtake");
  config["dram"].erase("rows_through_scratch");
  config["compute"].erase("hifi4_erratum");
  config["dispatch"].erase("core_choices");
  EXPECT_EQ(optional_keys(load(config.dump())), kOfBlackhole);
  EXPECT_EQ(optional_keys(parse_board(config.dump(), "a profile")), kOfBlackhole);
  EXPECT_EQ(optional_keys(load(R"({"extends": "n150", "architecture": "blackhole"})")), kOfBlackhole);
}

TEST_F(BoardFile, TheOptionalKeysHoldWhateverTheArchitecture) {
  const Board board = load(R"({"extends": "p150", "noc": {"flag_can_overtake": false},
      "dram": {"rows_through_scratch": false}, "compute": {"hifi4_erratum": true},
      "dispatch": {"core_choices": ["row", "column", "ethernet"]}})");
  EXPECT_EQ(optional_keys(board), kOfWormhole);
  EXPECT_EQ(with_dispatch_cores(board, DispatchCores::Row).grid, (GridSize{12, 9}));
  EXPECT_THAT(error_with(R"("noc": {"flag_can_overtake": 1})"), HasSubstr("noc.flag_can_overtake: expected true or"));
  EXPECT_THAT(error_with(R"("dispatch": {"core_choices": ["corner"]})"), HasSubstr("found 'corner'"));
  EXPECT_THAT(error_with(R"("dispatch": {"core_choices": []})"), HasSubstr("needs at least one"));
}

TEST_F(BoardFile, AMeshOfOnesOwnTakesModelsEitherWayRoundOrAsOneLine) {
  const Board board = load(R"({"extends": "p150", "mesh": {"shape": [3, 4], "links": 4, "wraps": [1]}})");
  EXPECT_THAT(fit_mesh(board, {3, 4}).closed, ElementsAre(false, true));
  EXPECT_THAT(fit_mesh(board, {4, 2}).closed, ElementsAre(true, false));
  EXPECT_THAT(fit_mesh(board, {1, 12}).closed, ElementsAre(false, true));
  EXPECT_THAT(fit_mesh(board, {1, 11}).closed, ElementsAre(false, false));
  EXPECT_THAT(error_of([&] { fit_mesh(board, {2, 6}); }),
              HasSubstr("takes up to 3x4, either way round, or a line of up to 1x12. It would fit bh_galaxy, galaxy"));
  EXPECT_THAT(error_with(R"("mesh": {"shape": [2, 2], "links": 9})"), HasSubstr("mesh.links: expected"));
}

TEST_F(BoardFile, ErrorsNameTheFileTheFieldAndTheCause) {
  EXPECT_EQ(error_with(R"("dram": {"bank_gb_per_s": -1})"),
            path_.string() + ": dram.bank_gb_per_s: expected a number from 0.01 to 1000000, found -1");
  EXPECT_THAT(error_with(R"("noc": {"hop_cycle": 3})"),
              HasSubstr("noc.hop_cycle: unknown field; did you mean 'hop_cycles'?"));
  EXPECT_THAT(error_with(R"("sfpu_cycles": {"Gelu": 3})"), HasSubstr("did you mean 'gelu'?"));
  EXPECT_THAT(error_with(R"("clock_mhz": "fast")"), HasSubstr("clock_mhz: expected a number"));
  EXPECT_THAT(error_with(R"("l1": null)"), HasSubstr("l1: missing"));
  EXPECT_THAT(error_with(R"("noc": {"flit_bytes": 48})"), HasSubstr("must be a power of two"));
  EXPECT_THAT(error_with(R"("harvested": {"rows": [6]})"), HasSubstr("harvested.rows: 6 holds no Tensix"));
  EXPECT_THAT(error_with(R"("grid": [9, 8])"), HasSubstr("grid: expected [x, y] from [1, 1] to [8, 8]"));
  EXPECT_THAT(error_with(R"("floor_plan": ["T T", "T"])"), HasSubstr("row 1 has 1 tiles"));
  EXPECT_THAT(error_with(R"("dram": {"banks": [{"noc0": [1, 1], "noc1": [0, 0]}]})"),
              HasSubstr("dram.banks[0].noc0: (1,1) is not a DRAM tile"));
  EXPECT_THAT(error_with(R"("version": 2)"), HasSubstr("reads version 1"));
  EXPECT_THAT(error_of([&] { load("{\n\"a\": }"); }), HasSubstr("line 2"));
  EXPECT_THAT(error_of([&] { load(std::string(1000, '[')); }), HasSubstr("nested more than"));
  EXPECT_THAT(error_of([&] { load(fmt::format(R"({{"extends": "{}"}})", path_.filename().string())); }),
              HasSubstr("extend each other"));
  EXPECT_THAT(error_of([] { load_board("n15"); }), HasSubstr("unknown board 'n15'; did you mean 'n150'?"));
}

}  // namespace
}  // namespace tensim::sim::test
