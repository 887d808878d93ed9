// What lies behind PJRT's opaque pointers, and how its functions are registered.
#pragma once

#include <pjrt_c_api.h>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include "kernels/values/host_array.h"

struct PJRT_Error {
  PJRT_Error_Code code = PJRT_Error_Code_INVALID_ARGUMENT;
  std::string message;
};

namespace tensim::runtime::pjrt {

// Work that ends once, well or with an error.
class Completion {
 public:
  using Outcome = std::optional<PJRT_Error>;
  static std::shared_ptr<Completion> finished();

  void finish(Outcome outcome);
  [[nodiscard]] bool is_done() const;
  const Outcome& wait() const;  // NOLINT(modernize-use-nodiscard): some callers only wait.
  // At once if it is done, and otherwise on the thread that finishes it.
  void then(std::function<void(const Outcome&)> next);

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  bool done_ = false;
  Outcome outcome_;
  std::vector<std::function<void(const Outcome&)>> waiting_;
};

// A buffer's elements, in row-major order. They never change once `ready`, so copies of a buffer share them.
struct Storage {
  std::shared_ptr<Completion> ready;
  std::vector<std::byte> bytes;
};

inline constexpr std::string_view kMemoryKind = "device";
// One for each chip. Throws an Error if no board has that many.
PJRT_Device* device_numbered(int64_t number);

PJRT_Buffer_Type buffer_type(kernels::HostType type);

// Strides are in bytes.
void copy_elements(const kernels::Shape& shape, int64_t element_size, const std::byte* from,
                   const kernels::Shape& from_strides, std::byte* to, const kernels::Shape& to_strides);

inline void give(std::string_view text, const char*& data, size_t& size) {
  std::tie(data, size) = std::pair(text.data(), text.size());
}

// Puts a lambda without captures into the table. An exception from it becomes a PJRT_Error.
template <typename Arguments, typename Function>
void define(PJRT_Error* (*&entry)(Arguments*), Function /*function*/) {
  entry = [](Arguments* arguments) -> PJRT_Error* {
    try {
      if constexpr (std::is_void_v<decltype(Function()(*arguments))>) {
        Function()(*arguments);
        return nullptr;
      } else {
        return Function()(*arguments);
      }
    } catch (const std::exception& error) {
      return new PJRT_Error{.message = error.what()};
    }
  };
}

void define_events(PJRT_Api& api);
void define_client(PJRT_Api& api);
void define_buffers(PJRT_Api& api);
void define_executables(PJRT_Api& api);

}  // namespace tensim::runtime::pjrt

struct PJRT_Memory {
  PJRT_Device* device = nullptr;
  std::string text;
};

struct PJRT_DeviceDescription {
  int id = 0;
  std::string short_text;
  std::string text;
};

struct PJRT_Device {
  PJRT_DeviceDescription description;
  PJRT_Memory* memory = nullptr;
};

struct PJRT_Event {
  std::shared_ptr<tensim::runtime::pjrt::Completion> completion;
};

struct PJRT_Buffer {
  using Held = std::shared_ptr<tensim::runtime::pjrt::Storage>;

  PJRT_Buffer_Type type = PJRT_Buffer_Type_INVALID;
  std::vector<int64_t> shape;
  std::atomic<Held> storage;  // Null once it is deleted or donated.
  PJRT_Device* device = nullptr;

  // Throws an Error if it is gone.
  [[nodiscard]] Held held() const;
};
