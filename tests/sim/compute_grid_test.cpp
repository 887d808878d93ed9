#include "sim/board/compute_grid.h"

#include "support.h"

namespace tensim::sim::test {
namespace {

using ::testing::HasSubstr;

TEST(ComputeGrid, TheBoardsHaveTheVendorsGridsChipsLinksAndDram) {
  struct Product {
    const char* name;
    GridSize grid;
    int chips;
    int links;
    double gb_per_s;
  };
  for (const auto& [name, grid, chips, links, gb_per_s] : {Product{"n300", {8, 8}, 2, 1, 288},
                                                           {"t3000", {8, 8}, 8, 1, 288},
                                                           {"galaxy", {8, 9}, 32, 4, 336},
                                                           {"p150_130", {13, 10}, 1, 0, 512},
                                                           {"p150x4", {11, 10}, 4, 4, 512},
                                                           {"bh_galaxy", {12, 10}, 32, 2, 512}}) {
    const Board board = load_board(name);
    EXPECT_EQ(board.grid, grid) << name;
    EXPECT_EQ(board.mesh.shape.chips(), chips) << name;
    EXPECT_EQ(board.mesh.links, links) << name;
    EXPECT_EQ(board.dram_gb_per_s(), gb_per_s) << name;
  }
}

// As tt-metal's core descriptors list them.
TEST(ComputeGrid, DependsOnWhereDispatchRuns) {
  using enum DispatchCores;
  const auto grids = [](const char* name) {
    const Board board = load_board(name);
    return std::array{with_dispatch_cores(board, Row).grid, with_dispatch_cores(board, Column).grid,
                      with_dispatch_cores(board, Ethernet).grid};
  };
  EXPECT_EQ(grids("n150"), (std::array<GridSize, 3>{{{8, 8}, {7, 9}, {8, 8}}}));
  EXPECT_EQ(grids("n300"), (std::array<GridSize, 3>{{{8, 7}, {7, 8}, {8, 8}}}));
  EXPECT_EQ(grids("galaxy"), (std::array<GridSize, 3>{{{8, 9}, {7, 10}, {8, 10}}}));
  EXPECT_EQ(with_dispatch_cores(load_board("n300").with_grid({8, 4}), Column).grid, (GridSize{7, 4}));
  EXPECT_THAT(error_of([] { with_dispatch_cores(load_board("p150"), Row); }), HasSubstr("only on a column"));
}

TEST(ComputeGrid, EveryGridOfTheFloorPlanCanBeHadAndIsKeptInTheBoardsConfig) {
  for (const char* name : {"n150", "n300", "p100a"}) {
    const Board board = load_board(name);
    const GridSize all = tensix_grid(board);
    EXPECT_EQ(all.cores(), board.architecture == "blackhole" ? 140 : 80);
    for (int x = board.grid.x - 1; x <= all.x; ++x) {
      for (int y = board.grid.y - 1; y <= all.y; ++y) {
        const Board changed = with_room_for(board, {x, y});
        EXPECT_EQ(changed.grid, (GridSize{x, y}));
        EXPECT_EQ(changed.dram_size(), board.dram_size());
        EXPECT_EQ(parse_board(changed.config, name).worker_columns, changed.worker_columns);
      }
    }
    EXPECT_THAT(error_of([&] { with_room_for(board, {all.x + 1, 1}); }), HasSubstr("with none harvested"));
  }
}

}  // namespace
}  // namespace tensim::sim::test
