#include "analysis/capacity/served_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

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
    max_positions_ = step.footprint(sim::load_board("p150"), {}).max_positions;
  } catch (const Error& error) {
    throw Error("the decode step of {} cannot be compiled: {}", request_.model, error.what());
  }
}

const runtime::Model& ServedModel::at(int64_t batch, int64_t sequence, bool decode) {
  const runtime::ModelRequest request{.name = request_.model, .batch = batch, .sequence = sequence, .decode = decode};
  try {
    return models_.try_emplace({batch, sequence, decode}, request).first->second;
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with("--decode does not apply")) throw;
    throw Error("{} is not a model that generates tokens on a cache, so it has no capacity. `tensim run` times it",
                request_.model);
  }
}

const runtime::Model& ServedModel::decode(MeshShape mesh, int64_t users, int64_t context) {
  return at(round_up(users, mesh.rows), context, true);
}

// A prompt that ends within a tile would take longer than one that fills it.
const runtime::Model& ServedModel::prefill(int64_t prompt) {
  const int64_t padded = round_up(prompt, kCacheBlock);
  return at(1, std::min(padded, max_positions_.value_or(padded)), false);
}

MemoryNeeds::Need MemoryNeeds::outlined(const runtime::Model& step, MeshShape mesh) {
  if (const auto known = outlines_.find({&step, mesh}); known != outlines_.end()) return known->second;
  const compiler::Footprint plan = step.footprint(*board_, on_mesh(options_, mesh).compile);
  return outlines_[{&step, mesh}] = {{plan.weights, plan.state, plan.activations}, plan.least_ns};
}

// Besides the products' weights, it reads each cache up to its position.
MemoryNeeds::Need MemoryNeeds::of_decode(MeshShape mesh) {
  const CapacityRequest& request = model_->request();
  Need need = outlined(model_->decode(mesh, request.users, model_->context()), mesh);
  const double filled = static_cast<double>(request.middle_position()) / static_cast<double>(model_->context());
  need.least_ns += filled * static_cast<double>(need.memory.cache.count) / board_->dram_gb_per_s();
  return need;
}

// A long prompt goes in equal chunks, so one more token can shorten them all, and a server must have room for shorter
// prompts too. A power of two has the longest chunks.
Bytes MemoryNeeds::prefill_activations(MeshShape mesh, int64_t prompt) {
  const auto of_prompt = [&](int64_t tokens) {
    return outlined(model_->prefill(tokens), prefill_mesh(mesh)).memory.activations;
  };
  const auto power = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max(prompt, kCacheBlock))));
  const int64_t limit = model_->max_positions().value_or(power);
  return power <= limit ? of_prompt(power) : std::max(of_prompt(limit), of_prompt(std::min(power / 2, limit)));
}

ServedMemory MemoryNeeds::at(MeshShape mesh, int64_t users, int64_t context, int64_t prompt) {
  ServedMemory memory = outlined(model_->decode(mesh, users, context), mesh).memory;
  Bytes of_prefill = prefill_activations(mesh, prompt);
  // The padding of the last chunk fills pages too, which a row with one user does not have to spare.
  if (users <= mesh.rows)
    of_prefill += std::max(outlined(model_->prefill(prompt), prefill_mesh(mesh)).memory.cache - memory.cache, Bytes());
  memory.activations = std::max(memory.activations, of_prefill);
  return memory;
}

ServedMemory MemoryNeeds::of(MeshShape mesh) {
  return at(mesh, model_->request().users, model_->context(), model_->request().prompt);
}

// How many times the request's cache would fit beside the weights.
double MemoryNeeds::room_for_caches(MeshShape mesh) {
  const ServedMemory memory = of_decode(mesh).memory;
  return static_cast<double>((board_->dram_size() - memory.weights).count) /
         static_cast<double>(std::max<int64_t>(memory.cache.count, 1));
}

// The output keeps its length, and the prompt takes the rest.
Limit MemoryNeeds::longest_context(std::vector<MeshShape> meshes) {
  const CapacityRequest& request = model_->request();
  const int64_t limit = std::min(model_->max_positions().value_or(kMostContext), kMostContext);
  const int64_t most_blocks = ceil_div(limit, kCacheBlock);
  const auto positions = [&](int64_t blocks) { return std::min(blocks * kCacheBlock, limit); };
  const int64_t start = ceil_div(model_->context(), kCacheBlock);
  std::ranges::sort(meshes, {}, [&](MeshShape mesh) { return std::pair(-room_for_caches(mesh), mesh); });
  Limit blocks{0, meshes.at(0)};
  double growth = 0;  // Of the cache, from the request's to the longest so far. It is the same on every mesh.
  for (const MeshShape mesh : meshes) {
    if (blocks.most == most_blocks || room_for_caches(mesh) <= growth) break;
    const auto need = [&](int64_t count) {
      const int64_t prompt = std::max<int64_t>(positions(count) - request.output, 1);
      return count == start ? of(mesh) : at(mesh, request.users, positions(count), prompt);
    };
    const int64_t most = largest_that_fits(need, board_->dram_size(), start, blocks.most, most_blocks);
    if (most == blocks.most) continue;
    blocks = {most, mesh};
    growth =
        static_cast<double>(need(most).cache.count) / static_cast<double>(std::max<int64_t>(of(mesh).cache.count, 1));
  }
  return {positions(blocks.most), blocks.mesh};
}

Limit MemoryNeeds::most_users(std::vector<MeshShape> meshes) {
  const CapacityRequest& request = model_->request();
  // Each user has an equal part of the cache, so no more than these fit.
  const auto bound = [&](MeshShape mesh) {
    const double of_row = room_for_caches(mesh) * static_cast<double>(ceil_div(request.users, mesh.rows));
    return std::min<double>(std::floor(of_row) * mesh.rows, kMostUsers);
  };
  std::ranges::sort(meshes, {}, [&](MeshShape mesh) { return std::pair(-bound(mesh), mesh); });
  Limit users{0, meshes.at(0)};
  for (const MeshShape mesh : meshes) {
    if (bound(mesh) <= static_cast<double>(users.most)) break;
    const auto need = [&](int64_t of_row) { return at(mesh, of_row * mesh.rows, model_->context(), request.prompt); };
    const int64_t of_row =
        largest_that_fits(need, board_->dram_size(), ceil_div(request.users, mesh.rows), users.most / mesh.rows,
                          ceil_div(static_cast<int64_t>(bound(mesh)), mesh.rows));
    if (const int64_t most = std::min(of_row * mesh.rows, kMostUsers); most > users.most) users = {most, mesh};
  }
  return users;
}

}  // namespace tensim::analysis
