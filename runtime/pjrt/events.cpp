// Errors and events.
#include "runtime/pjrt/objects.h"

namespace tensim::runtime::pjrt {
namespace {

PJRT_Error* new_error(const Completion::Outcome& outcome) { return outcome ? new PJRT_Error(*outcome) : nullptr; }

}  // namespace

std::shared_ptr<Completion> Completion::finished() {
  auto completion = std::make_shared<Completion>();
  completion->finish({});
  return completion;
}

void Completion::finish(Outcome outcome) {
  std::unique_lock lock(mutex_);
  outcome_ = std::move(outcome);
  done_ = true;
  const auto waiting = std::exchange(waiting_, {});
  lock.unlock();
  changed_.notify_all();
  for (const auto& next : waiting) next(outcome_);
}

bool Completion::is_done() const {
  const std::scoped_lock lock(mutex_);
  return done_;
}

const Completion::Outcome& Completion::wait() const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return done_; });
  return outcome_;
}

void Completion::then(std::function<void(const Outcome&)> next) {
  std::unique_lock lock(mutex_);
  if (!done_) {
    waiting_.push_back(std::move(next));
    return;
  }
  lock.unlock();
  next(outcome_);
}

void define_events(PJRT_Api& api) {
  api.PJRT_Error_Destroy = [](PJRT_Error_Destroy_Args* args) { delete args->error; };
  api.PJRT_Error_Message = [](PJRT_Error_Message_Args* args) {
    give(args->error->message, args->message, args->message_size);
  };
  define(api.PJRT_Error_GetCode, [](auto& args) { args.code = args.error->code; });

  define(api.PJRT_Event_Destroy, [](auto& args) { delete args.event; });
  define(api.PJRT_Event_IsReady, [](auto& args) { args.is_ready = args.event->completion->is_done(); });
  define(api.PJRT_Event_Error, [](auto& args) { return new_error(args.event->completion->wait()); });
  define(api.PJRT_Event_Await, [](auto& args) { return new_error(args.event->completion->wait()); });
  define(api.PJRT_Event_OnReady, [](auto& args) {
    // The callback may destroy the event.
    const std::shared_ptr<Completion> completion = args.event->completion;
    completion->then([callback = args.callback, user = args.user_arg](const Completion::Outcome& outcome) {
      callback(new_error(outcome), user);
    });
  });
}

}  // namespace tensim::runtime::pjrt
