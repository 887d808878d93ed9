// A generator's two steps at any size, and the memory that they need on one board.
#pragma once

#include "analysis/capacity/capacity.h"
#include "runtime/model/model.h"

namespace tensim::analysis {

// Each size is imported once.
class ServedModel {
 public:
  // Throws an Error that says why the request cannot be served on any board.
  explicit ServedModel(const CapacityRequest& request);

  [[nodiscard]] const CapacityRequest& request() const { return request_; }
  [[nodiscard]] int64_t context() const { return context_; }
  [[nodiscard]] std::optional<int64_t> max_positions() const { return max_positions_; }

  // The mesh's rows share the users, so idle places fill the batch up to a multiple of them.
  const runtime::Model& decode(MeshShape mesh, int64_t users, int64_t context);
  // Of one user.
  const runtime::Model& prefill(int64_t prompt);

 private:
  const runtime::Model& at(int64_t batch, int64_t sequence, bool decode);
  void read_limit(const runtime::Model& step);

  CapacityRequest request_;
  int64_t context_ = 0;
  std::optional<int64_t> max_positions_;
  std::map<std::tuple<int64_t, int64_t, bool>, runtime::Model> models_;
};

// One row of the mesh takes a user's prompt.
inline MeshShape prefill_mesh(MeshShape mesh) { return {1, mesh.columns}; }

// Nothing here is simulated.
class MemoryNeeds {
 public:
  struct Need {
    ServedMemory memory;
    double least_ns = 0;  // Of the decode step, in the middle of the output.
  };

  // The model and the board must outlive this.
  MemoryNeeds(ServedModel& model, const sim::Board& board, runtime::RunOptions options)
      : model_(&model), board_(&board), options_(std::move(options)) {}

  // For the request. Each throws an Error if a step does not compile.
  Need of_decode(MeshShape mesh);
  ServedMemory of(MeshShape mesh);
  // The best over the meshes, for each of which the decode step must compile.
  Limit longest_context(std::vector<MeshShape> meshes);
  Limit most_users(std::vector<MeshShape> meshes);

 private:
  Need outlined(const runtime::Model& step, MeshShape mesh);
  Bytes prefill_activations(MeshShape mesh, int64_t prompt);
  ServedMemory at(MeshShape mesh, int64_t users, int64_t context, int64_t prompt);
  double room_for_caches(MeshShape mesh);

  ServedModel* model_;
  const sim::Board* board_;
  runtime::RunOptions options_;
  std::map<std::pair<const runtime::Model*, MeshShape>, Need> outlines_;
};

}  // namespace tensim::analysis
