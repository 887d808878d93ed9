// Finds the cause of a hang. Each blocked thread is let run on, to learn whom it would have released.
#include <fmt/format.h>

#include "kernels/custom/player.h"

namespace tensim::kernels {
namespace {

struct Waiter {
  Player* player;
  Token token;
  std::string text;
  std::set<Token> gifts;
  std::optional<size_t> waits_on;  // Unset: no thread that is left would release it.
};

std::string never_released(const std::vector<Waiter>& waiters) {
  constexpr int kMostListed = 6;
  std::string text;
  int count = 0;
  for (const Waiter& waiter : waiters) {
    if (waiter.waits_on || ++count > kMostListed) continue;
    const CallKind kind = waiter.token.waited_by;
    text += fmt::format("\n  {}\n    No thread {}.", waiter.text,
                        kind == CallKind::Await       ? "is left to signal it"
                        : kind == CallKind::WaitFront ? "is left to push to it"
                                                      : "is left to pop from it");
  }
  return count > kMostListed ? text + fmt::format("\n  and {} more like these", count - kMostListed) : text;
}

// Every thread waits on another, so following them leads into a cycle.
std::string cycle(const std::vector<Waiter>& waiters) {
  size_t inside = 0;
  for (size_t step = 0; step < waiters.size(); ++step) inside = *waiters[inside].waits_on;
  std::vector<size_t> members = {inside};
  while (*waiters[members.back()].waits_on != inside) members.push_back(*waiters[members.back()].waits_on);
  std::ranges::rotate(members, std::ranges::min_element(members));
  std::string text = " in a cycle of waits:";
  for (const size_t member : members) {
    text += fmt::format("\n  {}\n    That would come from {}.", waiters[member].text,
                        waiters[*waiters[member].waits_on].player->title());
  }
  return text;
}

}  // namespace

std::string explain_hang(Stage& stage) {
  std::vector<Waiter> waiters;
  for (Player& player : stage.players) {
    if (const std::optional<Player::Blocked>& blocked = player.blocked)
      waiters.push_back(
          {&player, blocked->token,
           fmt::format("{}: {} waits for {}", blocked->place, player.title(), blocked->queue->describe_wait())});
  }
  stage.probing = true;
  for (Waiter& waiter : waiters) waiter.gifts = waiter.player->probe();
  for (Waiter& waiter : waiters) {
    for (size_t other = 0; other < waiters.size(); ++other) {
      const bool is_better = !waiter.waits_on || waiters[*waiter.waits_on].player == waiter.player;
      if (is_better && waiters[other].gifts.contains(waiter.token)) waiter.waits_on = other;
    }
  }
  const std::string orphans = never_released(waiters);
  return fmt::format("{} hangs{}\n{} of its {} threads are blocked.", stage.op.name,
                     orphans.empty() ? cycle(waiters) : ":" + orphans, waiters.size(), stage.players.size());
}

}  // namespace tensim::kernels
