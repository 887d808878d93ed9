#include "analysis/capacity/board_capacity.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/unit_text.h"
#include "runtime/model/fastest_mesh.h"

namespace tensim::analysis {
namespace {

using kernels::DataType;

class BoardServer {
 public:
  BoardServer(ServedModel& model, runtime::Simulations& simulations)
      : model_(model),
        request_(model.request()),
        simulations_(simulations),
        board_(simulations.board()),
        needs_(model, board_, request_.options),
        row_{board_.name, board_.dram_size()} {}

  CapacityRow row() {
    const std::vector<runtime::MeshCandidate> candidates = candidate_meshes();
    if (meshes_.empty() || std::ranges::any_of(meshes_, [&](MeshShape mesh) { return holds(mesh); })) {
      time_on_fastest(candidates);
    } else {
      row_.mesh = std::ranges::min(meshes_, {}, [&](MeshShape mesh) { return needs_.of(mesh).total(); });
      row_.fits_with = narrower_formats();
    }
    row_.memory = needs_.of(row_.mesh);
    row_.max_context = needs_.longest_context(meshes_);
    row_.max_users = needs_.most_users(meshes_);
    if (request_.with_curves) add_curve();
    return row_;
  }

 private:
  std::vector<runtime::MeshCandidate> candidate_meshes() {
    const runtime::RunOptions& options = request_.options;
    std::vector<runtime::MeshCandidate> candidates;
    for (const MeshShape mesh :
         options.auto_mesh ? runtime::whole_meshes(board_) : std::vector{options.compile.mesh.value_or(MeshShape())}) {
      try {
        candidates.push_back({mesh, needs_.of_decode(mesh).least_ns});
        meshes_.push_back(mesh);
      } catch (const Error& error) {
        candidates.push_back({mesh, 0, error.what()});
      }
    }
    return candidates;
  }

  bool holds(MeshShape mesh) {
    return needs_.of_decode(mesh).memory.total() <= board_.dram_size() && needs_.of(mesh).total() <= board_.dram_size();
  }

  [[nodiscard]] runtime::RunOptions options_on(MeshShape mesh) const {
    runtime::RunOptions options = on_mesh(request_.options, mesh);
    options.first_iteration = false;
    return options;
  }

  compiler::Executable decode_step(MeshShape mesh, int64_t users) {
    return model_.decode(mesh, users, model_.context()).compile(simulations_, options_on(mesh));
  }

  void time_on_fastest(const std::vector<runtime::MeshCandidate>& candidates) {
    const auto compile = [&](MeshShape mesh) {
      if (!holds(mesh)) throw Error("it needs {} of DRAM on each chip", size_text(needs_.of(mesh).total()));
      compiler::Executable step = decode_step(mesh, request_.users);
      step.position = request_.middle_position();
      return step;
    };
    auto [decode, note] = fastest_mesh(candidates, compile, simulations_, request_.options);
    row_.mesh = decode.mesh;
    row_.mesh_note = std::move(note);
    row_.token = token_of(decode, request_.users);
    row_.first_token =
        timed(model_.prefill(request_.prompt).compile(simulations_, options_on(prefill_mesh(row_.mesh))));
  }

  // TTNN's quickest ops take a whole tile of users, so a server fills one up with idle places where that is faster.
  StepTime token_of(compiler::Executable& decode, int64_t users) {
    const MeshShape mesh = decode.mesh;
    StepTime own = mean_token(decode);
    const int64_t filled = round_up(users, kernels::kTileSide * mesh.rows);
    if (filled == round_up(users, mesh.rows)) return own;
    try {
      compiler::Executable fuller = decode_step(mesh, filled);
      StepTime other = mean_token(fuller);
      if (other.time.ns < own.time.ns) return other;
    } catch (const Error&) {
      return own;  // It does not fit.
    }
    return own;
  }

  // Attention's time is straight in the position, but for its chunks. So the middle of a stretch stands for all of it.
  StepTime mean_token(compiler::Executable& decode) {
    constexpr int64_t kStretch = 128;
    constexpr int64_t kMostStretches = 4;
    const int64_t stretches = std::min(ceil_div(request_.output, kStretch), kMostStretches);
    const double weight = 1.0 / static_cast<double>(stretches);
    std::vector<StepTime> steps;
    StepTime mean;
    for (int64_t stretch = 0; stretch < stretches; ++stretch) {
      decode.position = request_.prompt + request_.output * (2 * stretch + 1) / (2 * stretches);
      mean.time += steps.emplace_back(timed(decode)).time.scaled(weight);
    }
    for (const StepTime& step : steps) {
      using runtime::Rates;
      const double share = mean.time.ns > 0 ? weight * step.time.ns / mean.time.ns : 0;
      for (const auto rate : {&Rates::flops_per_s, &Rates::flops_share, &Rates::dram_bytes_per_s, &Rates::dram_share})
        mean.rates.*rate += share * step.rates.*rate;
      mean.approximate_share += share * step.approximate_share;
    }
    return mean;
  }

  StepTime timed(const compiler::Executable& step) {
    const runtime::Profile profile = runtime::run(step, simulations_, options_on(step.mesh));
    if (profile.ops.empty()) throw Error("no op of {} runs on the device", request_.model);
    for (const std::string& note : profile.notes) add_note(note);
    for (const runtime::ProfiledOp& op : profile.ops) {
      if (op.approximation) add_note(fmt::format("~ {}: {}", op.ttnn_op, *op.approximation));
    }
    for (const compiler::HostOp& op : profile.host_ops)
      add_note(fmt::format("{} runs on the host, and is not timed.", op.ttnn_op));
    return {total_estimate(profile), rates_of(profile), profile.approximate_ns() / profile.kernel_ns};
  }

  void add_note(const std::string& note) {
    if (std::ranges::count(row_.notes, note) == 0) row_.notes.push_back(note);
  }

  // The first that fit, from the mildest. Empty if none does.
  std::string narrower_formats() {
    const compiler::CompileOptions& given = request_.options.compile;
    using Formats = std::vector<std::optional<DataType>>;
    const auto from = [](std::optional<DataType> format) {
      if (format == DataType::Bfp4) return Formats{format};
      return format == DataType::Bfp8 ? Formats{format, DataType::Bfp4}
                                      : Formats{format, DataType::Bfp8, DataType::Bfp4};
    };
    const Formats weights = from(given.weight_dtype ? given.weight_dtype : given.block_format());
    const Formats caches = from(given.kv_dtype);
    std::set<std::tuple<int, size_t, size_t>> trials;
    for (size_t weight = 0; weight < weights.size(); ++weight) {
      for (size_t cache = weight == 0 ? 1 : 0; cache < caches.size(); ++cache) {
        const int in_four_bits = (weights[weight] == DataType::Bfp4) + (caches[cache] == DataType::Bfp4);
        trials.emplace(in_four_bits, cache, weight);
      }
    }
    for (const auto& [in_four_bits, cache, weight] : trials) {
      runtime::RunOptions options = request_.options;
      options.compile.weight_dtype = weights[weight];
      options.compile.kv_dtype = caches[cache];
      try {
        if (MemoryNeeds(model_, board_, options).of(row_.mesh).total() > board_.dram_size()) continue;
      } catch (const Error&) {
        continue;  // What does not compile is no advice.
      }
      std::vector<std::string> words;
      if (weight > 0) words.push_back("--weight-dtype " + to_string(*weights[weight]));
      if (cache > 0) words.push_back("--kv-dtype " + to_string(*caches[cache]));
      return fmt::format("{}", fmt::join(words, " "));
    }
    return "";
  }

  // On one mesh, from one user to four times the request's, as far as they fit.
  void add_curve() {
    constexpr int64_t kFactor = 4;
    constexpr int64_t kLeastReach = 64;
    const bool fits = row_.memory.total() <= board_.dram_size();
    const MeshShape mesh = fits ? row_.mesh : row_.max_users.mesh;
    const int64_t last = std::min(needs_.most_users({mesh}).most, std::max(kFactor * request_.users, kLeastReach));
    if (last == 0) return;
    std::set<int64_t> counts = {last, std::min(last, request_.users)};
    for (int64_t users = 1; users < last; users *= kFactor) counts.insert(users);
    for (const int64_t users : counts) {
      if (fits && users == request_.users) {
        row_.curve.push_back({users, row_.token.time.ns});
        continue;
      }
      try {
        compiler::Executable step = decode_step(mesh, users);
        row_.curve.push_back({users, token_of(step, users).time.ns});
      } catch (const Error& error) {
        add_note(fmt::format("The plot leaves out {} users on {}: {}", users, board_.name, error.what()));
      }
    }
  }

  ServedModel& model_;
  const CapacityRequest& request_;
  runtime::Simulations& simulations_;
  const sim::Board& board_;
  MemoryNeeds needs_;
  std::vector<MeshShape> meshes_;  // Those for which the decode step compiles.
  CapacityRow row_;
};

}  // namespace

CapacityRow board_capacity(ServedModel& model, runtime::Simulations& simulations) {
  try {
    return BoardServer(model, simulations).row();
  } catch (const Error& error) {
    return {simulations.board().name, simulations.board().dram_size(), error.what()};
  }
}

}  // namespace tensim::analysis
