#include <random>

#include "compiler/placement/allocate.h"
#include "compiler/placement/planner.h"
#include "compiler/placement/search_space.h"
#include "model_file.h"

namespace tensim::compiler {
namespace {

double exhaustive_best(const SearchProblem& problem) {
  std::vector<size_t> picks(problem.costs.size());
  double best = INFINITY;
  for (size_t node = 0; node < picks.size();) {
    best = std::min(best, problem.total(picks));
    for (node = 0; node < picks.size() && ++picks[node] == problem.costs[node].size(); ++node) picks[node] = 0;
  }
  return best;
}

SearchProblem random_problem(std::mt19937& random) {
  const auto costs = [&](size_t count) {
    std::vector<double> all(count);
    for (double& cost : all) cost = random() % 16 == 0 ? INFINITY : static_cast<double>(random() % 100);
    return all;
  };
  SearchProblem problem;
  for (size_t nodes = 2 + random() % 6; nodes > 0; --nodes) problem.costs.push_back(costs(1 + random() % 4));
  for (size_t edges = random() % 12; edges > 0; --edges) {
    const size_t from = random() % (problem.costs.size() - 1);
    const size_t to = from + 1 + random() % (problem.costs.size() - from - 1);
    problem.edges.push_back({from, to, costs(problem.costs[from].size() * problem.costs[to].size())});
  }
  return problem;
}

// Each op reads earlier tensors at random, so that many are alive at once.
std::string random_graph(std::mt19937& random, int ops, int rows, int width) {
  const std::string type = fmt::format("tensor<{}x{}xbf16>", rows, width);
  const std::string weight = fmt::format("tensor<{0}x{0}xbf16>", width);
  std::string text = fmt::format("func.func @main(%v0: {0}, %w: {1} {{$parameter}}) -> {0} {{\n", type, weight);
  for (int op = 1; op <= ops; ++op) {
    const std::array forms = {
        fmt::format(R"("ttir.matmul"(%v{}, %w) : ({}, {}))", op - 1, type, weight),
        fmt::format(R"("ttir.softmax"(%v{}) {{dimension = 1}} : ({}))", op - 1, type),
        fmt::format(R"("ttir.add"(%v{0}, %v{1}) : ({2}, {2}))", op - 1, random() % op, type),
        fmt::format(R"("ttir.multiply"(%v{0}, %v{1}) : ({2}, {2}))", op - 1, random() % op, type)};
    text += fmt::format("  %v{} = {} -> {}\n", op, forms.at(random() % forms.size()), type);
  }
  return text + fmt::format("  return %v{} : {}\n}}", ops, type);
}

double traced_ns(const Executable& executable) {
  CostModel costs(sim::load_board("n150"), {.traced = true});
  costs.request(executable);
  costs.simulate();
  return costs.total_ns(executable);
}

TEST(Search, FindsWhatExhaustiveSearchFinds) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const SearchProblem problem = random_problem(random);
    ASSERT_EQ(problem.total(cheapest_picks(problem)), exhaustive_best(problem)) << "round " << round;
  }
}

TEST(Planner, LosesNothingByItsBounds) {
  std::mt19937 random(2);
  const sim::Board board = sim::load_board("n150");
  for (int round = 0; round < 6; ++round) {
    const Executable graph = compile_text(random_graph(random, 3, 32 << round % 3, 256));
    const SearchSpace menu(graph, std::vector<Override>(graph.steps.size()), 2, board);
    CostModel costs(board, {});
    Planner planner(graph, menu.choices(), menu.movable(), costs);
    ASSERT_TRUE(planner.solve(board.dispatch.kernel_gap_ns));
    const SearchProblem bounded = planner.problem();
    planner.simulate_all();
    const SearchProblem exact = planner.problem();
    EXPECT_DOUBLE_EQ(exact.total(planner.picks()), exhaustive_best(exact)) << "round " << round;
    for (size_t node = 0; node < exact.costs.size(); ++node)
      EXPECT_THAT(bounded.costs[node], testing::Pointwise(testing::Le(), exact.costs[node]));
  }
}

// From the steps alone: every tensor in L1 has a block for as long as it is used, clear of the others and the buffers.
void expect_sound_l1(const Executable& executable, const sim::Board& board) {
  const L1Plan& plan = executable.decisions.l1;
  const std::vector<TensorId> roots = view_roots(executable);
  for (size_t index = 0; index < executable.steps.size(); ++index) {
    std::vector<L1Block> live;
    std::ranges::copy_if(plan.blocks, std::back_inserter(live),
                         [&](const L1Block& block) { return block.first <= index && index <= block.last; });
    const Step& step = executable.steps[index];
    for (const std::vector<TensorId>* tensors : {&step.inputs, &step.outputs}) {
      for (const TensorId id : *tensors) {
        EXPECT_EQ(std::ranges::count(live, roots[id], &L1Block::tensor), executable.tensors[id].spec.in_dram() ? 0 : 1);
      }
    }
    std::ranges::sort(live, {}, &L1Block::address);
    Bytes end = board.l1_reserved + plan.scratch.at(index);
    for (const L1Block& block : live) {
      EXPECT_LE(end, block.address) << "step " << index;
      end = block.address + kernels::l1_per_core(executable.tensors[block.tensor].spec, board);
    }
    EXPECT_LE(end, board.l1_size);
  }
}

TEST(Allocation, KeepsLiveBuffersApart) {
  std::mt19937 random(3);
  size_t blocks = 0;
  size_t spills = 0;
  // Two by two cores fill up with small tensors.
  const sim::Board board = sim::load_board("n150").with_grid({2, 2});
  for (int round = 0; round < 12; ++round) {
    std::string text = random_graph(random, 14, 512 << round % 3, 256);
    text.replace(text.find("$parameter"), 10, "ttcore.argument_type = #ttcore.argument_type<parameter>");
    const Executable placed = compile(ModelFile(text).path(), board, {.level = 2}, {.explaining = true});
    expect_sound_l1(placed, board);
    blocks += placed.decisions.l1.blocks.size();
    spills += std::ranges::count_if(placed.decisions.placements,
                                    [](const PlacementDecision& op) { return op.remark.starts_with("spilled"); });
  }
  EXPECT_GT(blocks, 50);
  EXPECT_GT(spills, 0);
}

std::string residual_layers(const std::string& shape) {
  const std::string x = fmt::format("tensor<{}xbf16>", shape);
  std::string arguments = "%x0: " + x + " {$input}";
  std::string body;
  for (int layer = 0; layer < 8; ++layer) {
    arguments += fmt::format(", %w{}: tensor<4096x4096xbf16> {{$parameter}}", layer);
    body += fmt::format(R"(
      %n{0} = "ttir.rms_norm"(%x{0}) {{normalized_shape = [4096], operandSegmentSizes = array<i32: 1, 0, 0>}} : ({2}) -> {2}
      %m{0} = "ttir.matmul"(%n{0}, %w{0}) : ({2}, tensor<4096x4096xbf16>) -> {2}
      %x{1} = "ttir.add"(%m{0}, %x{0}) : ({2}, {2}) -> {2})",
                        layer, layer + 1, x);
  }
  return fmt::format("func.func @main({}) -> {} {{{}\n return %x8 : {}\n}}", arguments, x, body, x);
}

TEST(LevelOne, PaysNothingForAUnitDimension) {
  const double flat = traced_ns(compile_text(residual_layers("32x4096"), {.level = 1}));
  EXPECT_DOUBLE_EQ(traced_ns(compile_text(residual_layers("32x1x4096"), {.level = 1})), flat);
  EXPECT_GT(traced_ns(compile_text(residual_layers("32x1x4096"))), 1.2 * flat);
}

TEST(EveryLevel, PaysNothingToTransposeAWeight) {
  const std::string text = R"(
    func.func @main(%x: tensor<64x128xbf16> {$input}, %w: tensor<256x128xbf16> {$parameter}) -> tensor<64x256xbf16> {
      %t = "ttir.transpose"(%w) {dim0 = 0, dim1 = 1} : (tensor<256x128xbf16>) -> tensor<128x256xbf16>
      %y = "ttir.matmul"(%x, %t) : (tensor<64x128xbf16>, tensor<128x256xbf16>) -> tensor<64x256xbf16>
      return %y : tensor<64x256xbf16>
    })";
  for (const int level : {0, 1, 2}) {
    const Executable executable = compile_text(text, {.level = level});
    EXPECT_THAT(names_of(executable.steps), testing::ElementsAre("ttnn.matmul"));
    EXPECT_EQ(executable.steps[0].device_ops.size(), 1);
  }
}

}  // namespace
}  // namespace tensim::compiler
