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
      // A move frees its operand first.
      if (step.call.traits().in_place && tensors == &step.inputs) continue;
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

// Three of the wide tensors fit L1, but not with the gaps that the narrow ones leave.
TEST(Allocation, ClosesGapsInsteadOfSpilling) {
  std::string text = R"(!wide = tensor<3200x256xbf16>
    !narrow = tensor<3200x96xbf16>
    func.func @main(%in: !narrow, %up: tensor<96x256xbf16>, %down: tensor<256x96xbf16>) -> !narrow {
      %x0 = "ttir.matmul"(%in, %up) : (!narrow, tensor<96x256xbf16>) -> !wide
      %n0 = "ttir.matmul"(%x0, %down) : (!wide, tensor<256x96xbf16>) -> !narrow)";
  for (int layer = 0; layer < 3; ++layer) {
    text += fmt::format(R"(
      %w{0} = "ttir.matmul"(%n{0}, %up) : (!narrow, tensor<96x256xbf16>) -> !wide
      %x{1} = "ttir.add"(%w{0}, %x{0}) : (!wide, !wide) -> !wide
      %n{1} = "ttir.matmul"(%x{1}, %down) : (!wide, tensor<256x96xbf16>) -> !narrow)",
                        layer, layer + 1);
  }
  const sim::Board board = sim::load_board("n150").with_grid({2, 2});
  const Executable placed = compile(ModelFile(text + "\n return %n3 : !narrow }").path(), board,
                                    {.fp32_dest_acc = false, .level = 2}, {.traced = true, .explaining = true});
  expect_sound_l1(placed, board);
  EXPECT_THAT(names_of(placed.steps), testing::Contains("ttnn.move"));
  for (const PlacementDecision& op : placed.decisions.placements) EXPECT_EQ(op.remark, "") << op.id;
}

constexpr const char* kParameter = "{ttcore.argument_type = #ttcore.argument_type<parameter>}";

// The result of each of these graphs is that of its op "it".
std::string product_graph(int rows, int depth, int columns) {
  return fmt::format(
      R"(func.func @main(%x: tensor<{0}x{1}xbf16>, %w: tensor<{1}x{2}xbf16> {3}) -> tensor<{0}x{2}xbf16> {{
    %y = "ttir.matmul"(%x, %w) : (tensor<{0}x{1}xbf16>, tensor<{1}x{2}xbf16>) -> tensor<{0}x{2}xbf16> loc("it")
    return %y : tensor<{0}x{2}xbf16>
  }})",
      rows, depth, columns, kParameter);
}

std::string convolution_graph(int side, int channels) {
  return fmt::format(R"(func.func @main(%x: {0}, %w: {1} {2}) -> {0} {{
    %y = "ttir.conv2d"(%x, %w) <{{stride = 1, padding = 1, dilation = 1, groups = 1}}> : ({0}, {1}) -> {0} loc("it")
    return %y : {0}
  }})",
                     fmt::format("tensor<1x{0}x{0}x{1}xbf16>", side, channels),
                     fmt::format("tensor<{0}x{0}x3x3xbf16>", channels), kParameter);
}

std::string attention_graph(int heads, int length, int size, bool causal) {
  return fmt::format(R"(func.func @main(%q: {0}, %k: {0}, %v: {0}) -> {0} {{
    %y = "ttir.scaled_dot_product_attention"(%q, %k, %v) <{{is_causal = {1}}}> : ({0}, {0}, {0}) -> {0} loc("it")
    return %y : {0}
  }})",
                     fmt::format("tensor<1x{}x{}x{}xbf16>", heads, length, size), causal);
}

const Step& step_of_it(const Executable& executable) {
  return *std::ranges::find_if(executable.steps,
                               [](const Step& step) { return step.call.traits().has_program_config; });
}

// Any variant and placement, with up to two of its numbers drawn at random.
std::optional<Override> random_override(std::mt19937& random, const kernels::Call& call, const sim::Board& board) {
  std::vector freedoms(call.inputs.size(), kernels::Freedom::Dram);
  const std::vector<kernels::Call> all =
      kernels::choices(call, board, {freedoms, kernels::Freedom::Any, board.grid, true});
  const kernels::Call& base = all[random() % all.size()];
  const std::vector<kernels::Setting> own = kernels::settings_of(base);
  std::vector<kernels::Setting> drawn;
  for (size_t count = own.empty() ? 0 : random() % 3; count > 0; --count) {
    const auto& [name, value] = own[random() % own.size()];
    const int64_t unit = name.ends_with("chunk_size") ? 32 : 1;
    drawn.push_back({name, unit * (1 + static_cast<int64_t>(random() % (2 * value / unit + 1)))});
  }
  const kernels::Call choice = kernels::with_settings(base, drawn, board);
  if (kernels::broken_rule(choice, board)) return std::nullopt;
  Override pin = pin_for(choice);
  pin.match = "it";
  return pin;
}

TEST(LevelTwo, IsNotBeatenByAnOverrideOfOneOp) {
  const sim::Board board = sim::load_board("n150");
  const char* const asked = std::getenv("RANDOM_GRAPHS");  // NOLINT(concurrency-mt-unsafe)
  for (int seed = 0; seed < (asked == nullptr ? 9 : std::stoi(asked)); ++seed) {
    std::mt19937 random(seed);
    std::array<int, 4> sizes{};
    for (int& size : sizes) size = 1 + static_cast<int>(random() % 8);
    const std::array graphs = {product_graph(32 * sizes[0] * sizes[3], 128 * sizes[1], 256 * sizes[2]),
                               convolution_graph(8 * sizes[0], 32 * sizes[1]),
                               attention_graph(2 * sizes[0], 96 * sizes[1], 64, sizes[2] % 2 == 0)};
    const ModelFile file(graphs.at(seed % graphs.size()));
    const auto compiled = [&](int level, std::vector<Override> pins) {
      return compile(file.path(), board, {.level = level, .overrides = std::move(pins)}, {.traced = true});
    };
    const Executable plan = compiled(2, {});
    const double planned_ns = traced_ns(plan);
    const kernels::Call call = step_of_it(compiled(1, {})).call;
    for (int tried = 0; tried < 8;) {
      const std::optional<Override> pin = random_override(random, call, board);
      if (!pin) continue;
      const Executable pinned = compiled(2, {*pin});
      EXPECT_LE(planned_ns, 1.03 * traced_ns(pinned))
          << "seed " << seed << ": " << kernels::choice_text(step_of_it(pinned).call) << " beats "
          << kernels::choice_text(step_of_it(plan).call);
      ++tried;
    }
  }
}

TEST(LevelTwo, CountsTheOperandsThatSmallBlocksReadAgain) {
  const std::string text = product_graph(576, 1024, 16384);
  const Override in_2d{.match = "it", .variant = kernels::MatmulVariant::Multicast2d};
  EXPECT_LE(traced_ns(compile_text(text, {.level = 2})),
            traced_ns(compile_text(text, {.level = 2, .overrides = {in_2d}})));
}

TEST(LevelTwo, TakesAboutAsLongForEachPixelOfAConvolution) {
  std::vector<double> ns_per_pixel;
  for (const int side : {128, 192, 768})
    ns_per_pixel.push_back(traced_ns(compile_text(convolution_graph(side, 128), {.level = 2})) / (side * side));
  EXPECT_LT(std::ranges::max(ns_per_pixel), 2 * std::ranges::min(ns_per_pixel));
}

TEST(Overrides, SliceAConvolution) {
  const Override pin{.match = "it", .sharding = kernels::MemoryLayout::HeightSharded, .config = {{"width_slices", 7}}};
  const Executable executable = compile_text(convolution_graph(448, 128), {.overrides = {pin}});
  const auto convolves = [](const kernels::DeviceOp& op) {
    return kernels::op_name(op) == "Conv2d" && op.outputs[0].memory.layout == kernels::MemoryLayout::HeightSharded;
  };
  EXPECT_EQ(std::ranges::count_if(step_of_it(executable).device_ops, convolves), 7);
}

TEST(Overrides, AskForMinimalMatmul) {
  const Override pin{.match = "it", .variant = kernels::MatmulVariant::Minimal, .config = {{"K_block_size", 3}}};
  const Executable executable = compile_text(product_graph(512, 256, 512), {.overrides = {pin}});
  EXPECT_EQ(kernels::op_name(step_of_it(executable).device_ops.at(0)), "MinimalMatmul");
}

TEST(Overrides, AreRefusedWithTheNearestLegalChoice) {
  const auto error = [](int64_t queries, int64_t keys) {
    const Override pin{.match = "it", .config = {{"q_chunk_size", queries}, {"k_chunk_size", keys}}};
    return error_from([&] { compile_text(attention_graph(2, 1024, 128, true), {.overrides = {pin}}); });
  };
  EXPECT_THAT(error(100, 250), testing::HasSubstr("q_chunk_size=96, k_chunk_size=256"));
  // Chunks of 256 fit L1, so neither needs to be smaller.
  EXPECT_EQ(error(256, 256), "no error");
  EXPECT_THAT(error(512, 512), testing::ContainsRegex("q_chunk_size=[2-5][0-9][0-9], k_chunk_size=[2-5][0-9][0-9]"));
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
