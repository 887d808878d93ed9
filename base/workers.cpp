#include "base/workers.h"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <list>

#include "base/error.h"
#include "base/interrupts.h"

namespace tensim {
namespace {

using Task = std::function<std::string(size_t)>;

struct ReplyHeader {
  uint64_t succeeded = 0;
  uint64_t size = 0;
};

// Repeats a send or a receive until all has passed. False if the other end has gone.
template <typename Transfer, typename Byte>
bool transfer_all(Transfer transfer, int socket, Byte* data, size_t size) {
  while (size > 0) {
    const ssize_t count = transfer(socket, data, size, MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    data += count;
    size -= count;
  }
  return true;
}

bool send_all(int socket, const void* data, size_t size) {
  return transfer_all(send, socket, static_cast<const char*>(data), size);
}
bool receive_all(int socket, void* data, size_t size) {
  return transfer_all(recv, socket, static_cast<char*>(data), size);
}

[[noreturn]] void serve(int socket, const Task& task) noexcept {
  size_t index = 0;
  while (receive_all(socket, &index, sizeof index)) {
    TaskResult result;
    try {
      result = {true, task(index)};
    } catch (const std::exception& error) {
      result = {false, error.what()};
    }
    const ReplyHeader header{result.succeeded, result.text.size()};
    if (!send_all(socket, &header, sizeof header) || !send_all(socket, result.text.data(), header.size)) break;
  }
  _exit(0);  // Not exit(), which would flush the parent's buffers a second time.
}

}  // namespace

class Worker {
 public:
  explicit Worker(const Task& task) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw cannot_start(errno);
    const pid_t parent = getpid();
    process_ = fork();
    const int cause = errno;
    if (process_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != parent) _exit(0);
      serve(ends[1], task);
    }
    close(ends[1]);
    socket_ = ends[0];
    if (process_ < 0) {
      close(socket_);
      throw cannot_start(cause);
    }
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (alive()) {
      kill(process_, SIGKILL);
      reap();
    }
    close(socket_);
  }

  [[nodiscard]] bool alive() const { return process_ > 0; }
  [[nodiscard]] int socket() const { return socket_; }
  [[nodiscard]] size_t index() const { return index_; }

  void start(size_t index) {
    index_ = index;
    send_all(socket_, &index, sizeof index);  // If the worker has gone, finish() says so.
  }

  TaskResult finish() {
    ReplyHeader header;
    if (receive_all(socket_, &header, sizeof header)) {
      TaskResult result{header.succeeded != 0, std::string(header.size, '\0')};
      if (receive_all(socket_, result.text.data(), header.size)) return result;
    }
    const int status = reap();
    if (!WIFSIGNALED(status))
      return {false, fmt::format("its worker process exited with status {}", WEXITSTATUS(status))};
    const char* advice = WTERMSIG(status) == SIGKILL ? ". If memory ran out, try fewer --jobs" : "";
    return {false, fmt::format("its worker process died ({}){}", strsignal(WTERMSIG(status)), advice)};
  }

 private:
  static Error cannot_start(int cause) {
    return Error("cannot start a worker process: {}. Try fewer --jobs", std::strerror(cause));
  }

  int reap() {
    int status = 0;
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
    process_ = 0;
    return status;
  }

  pid_t process_ = 0;
  int socket_ = -1;
  size_t index_ = 0;
};

Job::Job(const std::function<std::string()>& task) : worker_(std::make_shared<Worker>([&](size_t) { return task(); })) {
  worker_->start(0);
}

bool Job::done() const {
  pollfd socket{worker_->socket(), POLLIN, 0};
  return poll(&socket, 1, 0) > 0;
}

TaskResult Job::wait() { return worker_->finish(); }

namespace {

int usable_processors() {
  cpu_set_t usable;
  return sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
}

std::list<Worker>::iterator wait_for_one(std::list<Worker>& workers) {
  std::vector<pollfd> sockets;
  sockets.reserve(workers.size());
  for (const Worker& worker : workers) sockets.push_back({worker.socket(), POLLIN, 0});
  constexpr int kMilliseconds = 50;
  for (int ready = 0; ready <= 0;) {
    stop_if_interrupted();
    ready = poll(sockets.data(), sockets.size(), kMilliseconds);
    if (ready < 0 && errno != EINTR) throw Error("cannot wait for the worker processes: {}", std::strerror(errno));
  }
  const auto ready = std::ranges::find_if(sockets, [](const pollfd& socket) { return socket.revents != 0; });
  return std::next(workers.begin(), ready - sockets.begin());
}

}  // namespace

std::vector<TaskResult> run_in_workers(size_t count, const Task& task, const Parallelism& parallelism) {
  const size_t jobs = parallelism.jobs > 0 ? parallelism.jobs : usable_processors();
  std::vector<TaskResult> results(count);
  std::list<Worker> workers;  // Each has a task.
  size_t started = 0;
  for (size_t done = 1; done <= count; ++done) {
    while (workers.size() < jobs && started < count) workers.emplace_back(task).start(started++);
    const auto worker = wait_for_one(workers);
    results[worker->index()] = worker->finish();
    if (worker->alive() && started < count) {
      worker->start(started++);
    } else {
      workers.erase(worker);
    }
    if (parallelism.progress) parallelism.progress(done, count);
  }
  return results;
}

}  // namespace tensim
