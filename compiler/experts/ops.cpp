#include "compiler/experts/ops.h"

#include "base/error.h"
#include "compiler/dialects/verifiers.h"

namespace tensim::compiler::experts {
namespace {

using spmd::kWhole;

constexpr int64_t kMostExperts = 4096;

// The factors of each op. Those of its result's dimensions come first.
struct ExpertFactors {
  int64_t expert;
  int64_t token;
  int64_t inner;  // The columns between an expert's two products.
};
constexpr ExpertFactors kOfMatmul{.expert = 0, .token = 1, .inner = 2};
constexpr ExpertFactors kOfSum{.expert = 2, .token = 0, .inner = 3};

template <typename Op>
LogicalResult verify_experts(Op op) {
  if (failed(expect_rank(op, "weights", op.getWeights(), 3)) || failed(expect_rank(op, "choices", op.getChosen(), 2)))
    return failure();
  const DimsRef weights = shape_of(op.getWeights());
  if (weights[0] > kMostExperts) throw Error("has {} experts, and at most {} are modelled", weights[0], kMostExperts);
  if (!element_of(op.getChosen()).isInteger() || !element_of(op.getIds()).isInteger() || element_of(op).isInteger())
    throw Error("needs integers as its choices and ids, and floats as its result");
  if (op.getBias() && failed(expect_shape(op, "a bias", op.getBias(), {weights[0], weights[2]}))) return failure();
  return expect_shape(op, "ids", op.getIds(), {weights[0], 1, 1});
}

}  // namespace

LogicalResult verify(ttir::ExpertMatmulOp op) {
  if (failed(verify_experts(op))) return failure();
  const DimsRef weights = shape_of(op.getWeights());
  const int64_t tokens = shape_of(op.getChosen())[0];
  if (failed(expect_shape(op, "an input", op.getInput(), {tokens, weights[1]}))) return failure();
  return expect_result(op, {weights[0], tokens, weights[2]});
}

LogicalResult verify(ttir::ExpertSumOp op) {
  if (failed(verify_experts(op))) return failure();
  const DimsRef weights = shape_of(op.getWeights());
  const DimsRef chosen = shape_of(op.getChosen());
  if (op.getExperts() < std::max(weights[0], chosen[1]) || op.getExperts() > kMostExperts ||
      op.getExperts() % weights[0] != 0 || op.getDepth() < weights[1]) {
    throw Error("cannot choose {} of {} experts of depth {} from weights of {}", chosen[1], op.getExperts(),
                op.getDepth(), shape_text(weights));
  }
  const Dims input = {weights[0], chosen[0], weights[1]};
  if (failed(expect_shape(op, "an input", op.getInput(), DimsRef(input).drop_front(rank_of(op.getInput()) == 2))) ||
      failed(expect_shape(op, "scores", op.getScores(), chosen)))
    return failure();
  return expect_result(op, {chosen[0], weights[2]});
}

void split(ttir::ExpertMatmulOp op, spmd::Rule& rule) {
  const auto [expert, token, inner] = kOfMatmul;
  rule.factors.results = {{expert, token, inner}};
  rule.factors.operands = {{token, kWhole}, {expert, kWhole, inner}, {token, kWhole}, {expert, kWhole, kWhole}};
  if (op.getBias()) rule.factors.operands.push_back({expert, inner});
}

void split(ttir::ExpertSumOp op, spmd::Rule& rule) {
  const auto [expert, token, inner] = kOfSum;
  rule.factors.results = {{token, kWhole}};
  rule.factors.operands = {rank_of(op.getInput()) == 2 ? Dims{token, inner} : Dims{expert, token, inner},
                           {expert, inner, kWhole},
                           {token, kWhole},
                           {expert, kWhole, kWhole},
                           {token, kWhole}};
  if (op.getBias()) rule.factors.operands.push_back({expert, kWhole});
}

// The weights stay where they are between prefill and decode, so the number of tokens has no say.
std::array<int64_t, 2> shared_factors(Operation* op, MeshShape mesh) {
  // Each part's sparse matmul multicasts all the rows, which takes longer than reading narrower weights.
  constexpr int64_t kNarrowestFastPart = 1024;
  if (!isa<ttir::ExpertMatmulOp, ttir::ExpertSumOp>(op)) return {kWhole, kWhole};
  const bool sums = isa<ttir::ExpertSumOp>(op);
  const ExpertFactors factors = sums ? kOfSum : kOfMatmul;
  const DimsRef weights = shape_of(op->getOperand(1));
  int64_t count = weights[0];
  const int64_t inner = weights[sums ? 1 : 2];
  std::array<int64_t, 2> shared = {kWhole, factors.inner};
  if (mesh.rows > 1 && count % mesh.rows == 0) {
    shared[0] = factors.expert;
    count /= mesh.rows;
  }
  const bool has_wide_parts =
      inner % (mesh.columns * kernels::kTileSide) == 0 && inner / mesh.columns >= kNarrowestFastPart;
  if (count % mesh.columns == 0 && !has_wide_parts) shared[1] = factors.expert;
  return shared;
}

}  // namespace tensim::compiler::experts
