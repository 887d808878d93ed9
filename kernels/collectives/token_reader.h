// The reader that a combine and a remap share. It finds its chip's experts, and fetches the rows of the tokens that
// chose one. Every read has a barrier of its own.
#pragma once

#include "kernels/collectives/routing.h"
#include "kernels/core/program.h"

namespace tensim::kernels {

struct TokenReader {
  TensorPages* source;
  TensorPages* mapping;
  TensorPages* metadata;
  const Routing* routing;
  int chip;
  Range tokens;
  int64_t local_experts;
  bool has_one_row;  // For each token, whichever experts it chose.
  Cycles compare{};
  CircularBuffer* experts = nullptr;
  CircularBuffer* indices = nullptr;
  CircularBuffer* rows = nullptr;

  void prepare(Program& program, LogicalCore core, int64_t buffered_rows) {
    compare = program.step("element_compare");
    program.buffer(core, "mapping", 1, mapping->page_size());
    experts = &program.buffer(core, "local experts", 1, element_size(DataType::UInt16) * local_experts);
    indices = &program.buffer(core, "metadata", 1, metadata->page_size());
    rows = &program.buffer(core, "rows", buffered_rows, source->page_size());
  }

  // The choices for which it fetches a row.
  [[nodiscard]] std::vector<int64_t> fetched(int64_t token) const {
    std::vector<int64_t> found = routing->choices_on(chip, token);
    found.resize(std::min(std::ssize(found), has_one_row ? 1 : local_experts));
    return found;
  }

  // To look for each of the chip's experts among a token's choices.
  [[nodiscard]] Cycles search() const { return compare * (local_experts * routing->choices); }

  Kernel read(DataMover& core) const {
    for (int64_t expert = 0; expert < mapping->spec().pages(); ++expert) {
      mapping->read(core, expert);
      co_await core.noc_async_read_barrier();
      core.spend(compare);
    }
    core.cb_push_back(*experts, 1);
    int64_t count = 0;
    for (int64_t token = tokens.first; token < tokens.end(); ++token) {
      co_await core.cb_reserve_back(*indices, 1);
      metadata->read(core, token);
      co_await core.noc_async_read_barrier();
      core.spend(search());
      for (size_t left = fetched(token).size(); left > 0; --left) {
        co_await core.cb_reserve_back(*rows, 1);
        source->read(core, has_one_row ? token : count++ % local_experts * metadata->spec().pages() + token);
        co_await core.noc_async_read_barrier();
        core.cb_push_back(*rows, 1);
      }
      core.cb_push_back(*indices, 1);
    }
  }
};

}  // namespace tensim::kernels
