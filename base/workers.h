// Numbered tasks on forked processes. SystemC runs one simulation to a process, so threads would not do.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace tensim {

using Progress = std::function<void(size_t done, size_t total)>;

struct Parallelism {
  int jobs = 0;       // 0: one for each processor.
  Progress progress;  // Called in the calling process. May be empty.
};

struct TaskResult {
  bool succeeded = false;
  std::string text;  // What the task returned, or why it did not.
};

// Runs task(0) to task(count - 1). A task that throws or kills its process fails alone.
// The workers end with the caller, however that ends.
std::vector<TaskResult> run_in_workers(size_t count, const std::function<std::string(size_t)>& task,
                                       const Parallelism& parallelism);

class Worker;

// One task, while the caller goes on. Destroying it stops the task.
class Job {
 public:
  explicit Job(const std::function<std::string()>& task);

  [[nodiscard]] bool done() const;
  TaskResult wait();

 private:
  std::shared_ptr<Worker> worker_;
};

}  // namespace tensim
