#include "analysis/capacity/served_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "compiler/outline.h"
#include "runtime/model/fastest_mesh.h"

namespace tensim::analysis {
namespace {

constexpr int64_t kCacheBlock = 32;

void check_request(const CapacityRequest& request) {
  if (!request.model.starts_with("hf:")) {
    throw Error(
        "capacity builds a language model's prefill and decode steps at many sizes, so it needs a config: give "
        "hf:ORG/NAME or hf:FOLDER, not {}",
        request.model);
  }
  if (request.users < 1 || request.users > kMostUsers)
    throw Error("users should be from 1 to {}, not {}", fmt::group_digits(kMostUsers), request.users);
  if (std::min(request.prompt, request.output) < 1 || request.prompt > kMostContext - request.output) {
    throw Error("the prompt and the output should each be 1 token or more, and at most {} together, not {} and {}",
                fmt::group_digits(kMostContext), request.prompt, request.output);
  }
}

// The largest count above `floor` and up to `ceiling` whose need is at most `room`, or else `floor`. The need never
// falls as the count grows, and `start` is a count that costs nothing to ask. A cache grows in straight stretches, so
// each guess is on the line through the last two needs. Halving takes over if those guesses do not close in.
int64_t largest_that_fits(const std::function<ServedMemory(int64_t)>& need, Bytes room, int64_t start, int64_t floor,
                          int64_t ceiling) {
  constexpr int kMostGuesses = 8;
  int64_t fitting = floor;
  int64_t failing = ceiling + 1;
  int64_t count = start;
  const ServedMemory first = need(start);
  Bytes total = first.total();
  double slope = static_cast<double>(first.cache.count) / static_cast<double>(start);
  for (int guesses = 0;; ++guesses) {
    if (total <= room) {
      fitting = std::max(fitting, std::min(count, ceiling));
    } else {
      failing = std::min(failing, count);
    }
    if (fitting + 1 >= failing) return fitting;
    const double spare = static_cast<double>((room - total).count);
    const double on_line =
        slope > 0 ? static_cast<double>(count) + std::floor(spare / slope) : (spare + 0.5) * INFINITY;
    const int64_t next = guesses < kMostGuesses
                             ? std::llround(std::clamp<double>(on_line, static_cast<double>(fitting + 1),
                                                               static_cast<double>(failing - 1)))
                             : std::midpoint(fitting, failing);
    const Bytes next_total = need(next).total();
    slope = static_cast<double>((next_total - total).count) / static_cast<double>(next - count);
    std::tie(count, total) = std::pair(next, next_total);
  }
}

}  // namespace

ServedModel::ServedModel(const CapacityRequest& request) : request_(request) {
  check_request(request);
  const int64_t tokens = request.prompt + request.output;
  context_ = round_up(tokens, kCacheBlock);
  // The importer's errors name the options of `run`. The smallest step tells a wrong model from a wrong size.
  try {
    read_limit(decode({}, request.users, context_));
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with("--decode")) {
      throw Error("{} is not a model that generates tokens on a cache, so it has no capacity. `tensim run` times it",
                  request.model);
    }
    if (std::string_view(error.what()).find("--seq") == std::string_view::npos) throw;
    read_limit(decode({}, 1, kCacheBlock));
    if (context_ <= max_positions_.value_or(context_)) throw;
  }
  if (tokens > max_positions_.value_or(tokens)) {
    throw Error("a prompt of {} and an output of {} take {} positions, and {} has {}. Shorten one of them",
                fmt::group_digits(request.prompt), fmt::group_digits(request.output), fmt::group_digits(tokens),
                request.model, fmt::group_digits(*max_positions_));
  }
  context_ = std::min(context_, max_positions_.value_or(context_));
  prefill(request.prompt);
}

void ServedModel::read_limit(const runtime::Model& step) {
  try {
    max_positions_ = step.outline(sim::load_board("p150"), {}).max_positions;
  } catch (const Error& error) {
    throw Error("the decode step of {} cannot be compiled: {}", request_.model, error.what());
  }
}

const runtime::Model& ServedModel::at(int64_t batch, int64_t sequence, bool decode) {
  const runtime::ModelRequest request{.name = request_.model, .batch = batch, .sequence = sequence, .decode = decode};
  return models_.try_emplace({batch, sequence, decode}, request).first->second;
}

const runtime::Model& ServedModel::decode(MeshShape mesh, int64_t users, int64_t context) {
  return at(round_up(users, mesh.rows), context, true);
}

const runtime::Model& ServedModel::prefill(int64_t prompt) { return at(1, prompt, false); }

MemoryNeeds::Need MemoryNeeds::outlined(const runtime::Model& step, MeshShape mesh) {
  if (const auto known = outlines_.find({&step, mesh}); known != outlines_.end()) return known->second;
  const compiler::Executable plan = step.outline(*board_, on_mesh(options_, mesh).compile);
  return outlines_[{&step, mesh}] = {
             {plan.dram_weights, plan.dram_state, plan.dram_peak - plan.dram_weights - plan.dram_state},
             least_ns(plan, *board_)};
}

MemoryNeeds::Need MemoryNeeds::at(MeshShape mesh, int64_t users, int64_t context, int64_t prompt) {
  Need need = outlined(model_->decode(mesh, users, context), mesh);
  const Bytes of_prefill = outlined(model_->prefill(prompt), prefill_mesh(mesh)).memory.activations;
  need.memory.activations = std::max(need.memory.activations, of_prefill);
  return need;
}

MemoryNeeds::Need MemoryNeeds::of(MeshShape mesh) {
  return at(mesh, model_->request().users, model_->context(), model_->request().prompt);
}

// The output keeps its length, and the prompt takes the rest.
Limit MemoryNeeds::longest_context(const std::vector<MeshShape>& meshes) {
  const CapacityRequest& request = model_->request();
  const int64_t limit = std::min(model_->max_positions().value_or(kMostContext), kMostContext);
  const auto positions = [&](int64_t blocks) { return std::min(blocks * kCacheBlock, limit); };
  const int64_t start = ceil_div(model_->context(), kCacheBlock);
  Limit blocks{0, meshes.at(0)};
  for (const MeshShape mesh : meshes) {
    if (of(mesh).memory.weights > board_->dram_size()) continue;
    const auto need = [&](int64_t count) {
      const int64_t prompt = std::max<int64_t>(positions(count) - request.output, 1);
      return (count == start ? of(mesh) : at(mesh, request.users, positions(count), prompt)).memory;
    };
    const int64_t most = largest_that_fits(need, board_->dram_size(), start, blocks.most, ceil_div(limit, kCacheBlock));
    if (most > blocks.most) blocks = {most, mesh};
  }
  return {positions(blocks.most), blocks.mesh};
}

Limit MemoryNeeds::most_users(const std::vector<MeshShape>& meshes) {
  const CapacityRequest& request = model_->request();
  Limit users{0, meshes.at(0)};
  for (const MeshShape mesh : meshes) {
    if (of(mesh).memory.weights > board_->dram_size()) continue;
    const auto need = [&](int64_t of_row) {
      return at(mesh, of_row * mesh.rows, model_->context(), request.prompt).memory;
    };
    const int64_t of_row = largest_that_fits(need, board_->dram_size(), ceil_div(request.users, mesh.rows),
                                             users.most / mesh.rows, ceil_div(kMostUsers, mesh.rows));
    if (const int64_t most = std::min(of_row * mesh.rows, kMostUsers); most > users.most) users = {most, mesh};
  }
  return users;
}

}  // namespace tensim::analysis
