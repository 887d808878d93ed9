// One core's buffers and kernels. It attends to its chunks of the cache, and the cores of a head then merge their
// results up a tree.
#pragma once

#include "kernels/attention/cold_pass.h"
#include "kernels/attention/sdpa_decode/split.h"

namespace tensim::kernels {

// A running result: the largest score of each query, the sum of its exponentials, and the weighted values.
struct PartialResult {
  CircularBuffer* largest = nullptr;
  CircularBuffer* total = nullptr;
  CircularBuffer* values = nullptr;
};

class DecodeCore {
 public:
  // `rounds` has a semaphore for each round of the tree.
  DecodeCore(Program& program, const DecodeSplit& split, const std::vector<Semaphore*>& rounds, int64_t team,
             int64_t member);

  Kernel read(DataMover& core) const;
  Kernel compute(ComputeEngine& core) const;
  Kernel write(DataMover& core) const;

 private:
  [[nodiscard]] const SdpaDecode& params() const { return *program_.op().as<SdpaDecode>(); }
  [[nodiscard]] bool has(SdpaDecode::OperandName operand) const { return program_.op().has(operand); }
  [[nodiscard]] bool reads_position() const { return split_.causal && has(SdpaDecode::Positions); }
  [[nodiscard]] bool reads_mask() const { return !split_.causal && has(SdpaDecode::Mask); }
  [[nodiscard]] bool cuts_window(int64_t chunk) const { return has_window_edge_ && chunk == chunks_.first; }
  [[nodiscard]] bool starts_user(int64_t head) const { return head == heads_.first || head % split_.kv_heads == 0; }
  [[nodiscard]] int64_t scores() const { return split_.q_rows * split_.k_rows; }
  [[nodiscard]] int64_t q_tiles() const { return split_.q_rows * split_.key_width; }

  // These are in reader.cpp.
  Kernel read_position(DataMover& core) const;
  Kernel read_query(DataMover& core, int64_t user) const;
  Kernel read_sinks_and_page_table(DataMover& core) const;
  Kernel read_cache(DataMover& core, SdpaDecode::OperandName name, int64_t head, int64_t chunk) const;
  Kernel read_mask(DataMover& core, int64_t user, int64_t chunk) const;
  [[nodiscard]] int64_t cache_page(const TensorSpec& cache, int64_t head, int64_t row) const;

  // These are in compute.cpp. `cold` is whether the code runs for the first time.
  Kernel pass(ComputeEngine& core, bool cold, Pass what, int64_t tiles, int64_t block = 1) const;
  Kernel move(ComputeEngine& core, bool cold, CircularBuffer* from, CircularBuffer* to, int64_t tiles) const;
  Kernel scale(ComputeEngine& core, bool cold, CircularBuffer* values, CircularBuffer* factors, int64_t block) const;
  Kernel multiply(ComputeEngine& core, bool cold, bool by_keys, CircularBuffer& to, CircularBuffer* mask) const;
  Kernel find_scores(ComputeEngine& core, bool cold, int64_t chunk) const;
  Kernel reduce(ComputeEngine& core, bool cold, sim::ReduceOp op, bool with_earlier) const;
  Kernel attend(ComputeEngine& core, bool first_head, int64_t chunk) const;
  Kernel add_to_earlier(ComputeEngine& core, bool cold) const;
  Kernel merge_child(ComputeEngine& core, bool cold) const;
  Kernel add_sink(ComputeEngine& core, bool cold) const;
  Kernel normalize(ComputeEngine& core, bool cold) const;
  [[nodiscard]] Cycles sfpu(std::string_view function, double share = 1) const;
  [[nodiscard]] int64_t value_block() const;

  // These are in writer.cpp.
  Kernel zero_tile(DataMover& core) const;
  Kernel make_mask(DataMover& core, CircularBuffer& mask, int64_t edge, bool hides_later) const;
  Kernel receive(DataMover& core, int64_t round) const;
  Kernel send(DataMover& core) const;
  Kernel write_result(DataMover& core, int64_t head) const;

  Program& program_;
  const DecodeSplit& split_;
  const std::vector<Semaphore*>& rounds_;
  Range heads_;
  Range chunks_;
  bool has_window_edge_ = false;
  int64_t children_ = 0;  // One in each of the first rounds.
  std::optional<LogicalCore> parent_;
  int64_t send_round_ = 0;

  CircularBuffer* position_ = nullptr;  // The reader puts a copy for each of the other two kernels.
  CircularBuffer* writer_position_ = nullptr;
  CircularBuffer* q_rows_ = nullptr;  // For a row-major query.
  CircularBuffer* q_ = nullptr;
  CircularBuffer* k_ = nullptr;
  CircularBuffer* v_ = nullptr;
  CircularBuffer* mask_ = nullptr;
  CircularBuffer* window_mask_ = nullptr;
  CircularBuffer* sink_ = nullptr;
  CircularBuffer* scaler_ = nullptr;
  CircularBuffer* scores_ = nullptr;
  CircularBuffer* factor_ = nullptr;
  CircularBuffer* child_factor_ = nullptr;
  PartialResult current_;
  PartialResult earlier_;
  PartialResult received_;
  PartialResult child_;  // What was received, once the compute kernel has its own copy.
  PartialResult sent_;
  CircularBuffer* out_ = nullptr;
};

}  // namespace tensim::kernels
