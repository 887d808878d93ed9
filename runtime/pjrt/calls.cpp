#include "runtime/pjrt/calls.h"

#include <boost/container_hash/hash.hpp>
#include <list>

#include "runtime/pjrt/compiled.h"

namespace tensim::runtime::pjrt {
namespace {

struct OwnCalls {
  std::vector<std::shared_ptr<Call>> calls;
  bool keeps_all = false;
};

thread_local OwnCalls own;

struct Shared {
  bool (*is_users_thread)() = [] { return true; };
  std::mutex mutex;
  std::list<std::shared_ptr<Call>> unclaimed;
};

// It is never destroyed, because a client may use it until the process ends.
Shared& shared() {
  static auto* const state = new Shared;
  return *state;
}

void keep(std::shared_ptr<Call> call) {
  if (!own.keeps_all) own.calls.clear();
  own.calls.push_back(std::move(call));
}

void claim_if(const std::function<bool(const Call&)>& is_own) {
  if (!shared().is_users_thread()) return;
  const std::scoped_lock lock(shared().mutex);
  shared().unclaimed.remove_if([&](const std::shared_ptr<Call>& call) {
    if (!is_own(*call)) return false;
    keep(call);
    return true;
  });
}

}  // namespace

std::optional<std::string> Call::failure() const {
  const Completion::Outcome& outcome = done->wait();
  return outcome ? std::optional(outcome->message) : std::nullopt;
}

const Settings& Call::settings() const { return *compiled->settings; }

compiler::Executable Call::executable() const { return compiled->program.along(&path); }

std::shared_ptr<Profile> Call::profile() const {
  const std::scoped_lock timing(compiled->timing);
  if (!compiled->profile || path != compiled->timed_path) {
    compiled->profile = std::make_shared<Profile>(run(executable(), compiled->simulations, settings().options));
    compiled->timed_path = path;
  }
  return compiled->profile;
}

size_t Call::hash() const { return boost::hash_value(std::tuple(compiled.get(), weights, path.graphs, path.counts)); }

void set_user_thread_test(bool (*is_users_thread)()) { shared().is_users_thread = is_users_thread; }

void add_call(std::shared_ptr<Call> call) {
  if (shared().is_users_thread()) {
    keep(std::move(call));
    return;
  }
  const std::scoped_lock lock(shared().mutex);
  shared().unclaimed.push_back(std::move(call));
}

void claim_call(const Completion* done) {
  claim_if([&](const Call& call) { return call.done.get() == done; });
}

void claim_all_calls() {
  claim_if([](const Call& /*call*/) { return true; });
}

std::vector<std::shared_ptr<Call>> take_calls(bool keep_all_from_now) {
  own.keeps_all = keep_all_from_now;
  return std::exchange(own.calls, {});
}

}  // namespace tensim::runtime::pjrt
