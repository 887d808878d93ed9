// A semaphore: one word at the same L1 address on every core, raised over the NoC and polled locally.
#pragma once

#include <string>
#include <vector>

#include "sim/core/token_queue.h"

namespace tensim::sim {

class Semaphore {
 public:
  Semaphore(std::string name, int nodes)
      : name_(std::move(name)), words_(nodes, TokenQueue(name_, TokenQueue::Holds::Signals, 0)) {}
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;

  TokenQueue& on(int node) { return words_[node]; }

 private:
  std::string name_;
  std::vector<TokenQueue> words_;
};

}  // namespace tensim::sim
