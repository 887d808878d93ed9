// Makes the calls of a user's threads on the chip, and names each misuse where it happens.
#pragma once

#include <set>

#include "kernels/core/program.h"
#include "kernels/custom/custom/op.h"

namespace tensim::kernels {

class Player;

// A circular buffer, with who uses it and how far they have come.
struct CheckedBuffer {
  struct Side {
    const Player* owner = nullptr;
    std::string place;      // Of the owner's first call.
    int64_t granted = 0;    // Pages that it has reserved, or waited for, and not yet passed on.
    std::string in_flight;  // The place of a transfer of them that has had no barrier.
  };
  CircularBuffer* buffer = nullptr;
  Side producer;
  Side consumer;
};

// What the threads of one op share.
class Stage {
 public:
  // Throws an Error if the buffers do not fit L1. Both must outlive this.
  Stage(const Custom& op, Program& program);

  // `body` makes its calls through the player.
  void start(const KernelThread& thread, const std::function<Kernel(Player&)>& body);
  // Throws an Error unless the core has a thread.
  CheckedBuffer& buffer(LogicalCore core, int index);
  TensorPages& tensor(int index);

  const Custom& op;
  Program& program;
  std::vector<Semaphore*> semaphores;
  std::deque<Player> players;
  // After a hang. Calls then neither block nor act, and only tell what their thread would have given.
  bool probing = false;

 private:
  void check_l1(LogicalCore core);

  std::map<LogicalCore, std::vector<CheckedBuffer>> buffers_;
};

// Pages or room in a buffer, or a signal, on one core.
struct Token {
  CallKind waited_by;
  int index;
  LogicalCore core;
  auto operator<=>(const Token&) const = default;
};

class Player {
 public:
  Player(Stage& stage, const KernelThread& thread) : stage_(stage), thread_(thread) {}

  static bool blocks(CallKind kind);
  // One for the calls that block, and one for the others. Each throws an Error for a misuse.
  Kernel wait(KernelCall call);
  void act(const KernelCall& call, int64_t page = 0);

  [[nodiscard]] Stage& stage() const { return stage_; }
  [[nodiscard]] LogicalCore core() const { return thread_.core; }
  [[nodiscard]] std::string title() const;  // "core (0,0) reader"
  [[noreturn]] void fail(const KernelCall& call, const std::string& what) const;

  struct Blocked {
    Token token;
    std::string place;
    sim::TokenQueue* queue;
    int64_t count;
  };
  std::optional<Blocked> blocked;
  // Lets a blocked thread run on, with the stage probing, and tells what it gives.
  std::set<Token> probe();

  DataMover* mover = nullptr;
  ComputeEngine* engine = nullptr;

 private:
  sim::TokenQueue::Awaiter awaiter_for(const KernelCall& call);
  void claim(const KernelCall& call, CheckedBuffer::Side& side, const char* role) const;
  void pass_on(const KernelCall& call);
  void transfer(const KernelCall& call, int64_t page);
  void send(const KernelCall& call);
  void compute(const KernelCall& call);
  void note_gift(const KernelCall& call);
  DataMover& moving(const KernelCall& call) const;  // NOLINT(modernize-use-nodiscard)
  CheckedBuffer& buffer(int index) { return stage_.buffer(thread_.core, index); }

  Stage& stage_;
  const KernelThread& thread_;
  std::vector<CheckedBuffer::Side*> reading_;  // With transfers in flight.
  std::vector<CheckedBuffer::Side*> writing_;
  std::set<Token> gifts_;
  int64_t probed_ = 0;
};

// Who waits for what that never comes, or which threads wait for each other.
std::string explain_hang(Stage& stage);

}  // namespace tensim::kernels
