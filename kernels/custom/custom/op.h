// A user's own kernels, as the calls that each of their threads makes.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// clang-format off
BOOST_DEFINE_FIXED_ENUM_CLASS(CallKind, uint8_t,
    ReserveBack, PushBack, WaitFront, PopFront,
    Read, Write, Send, ReadBarrier, WriteBarrier, WritesFlushed, Signal, Await,
    Acquire, Copy, Transpose, Add, Multiply, Sum, Max, Matmul, Sfpu, Pack)
// clang-format on

// All of a call but the page at which a transfer starts.
struct KernelCall {
  CallKind kind = CallKind::Acquire;
  std::string place;  // "add.py:12"
  int buffer = 0;
  int other = 0;  // A second buffer, a semaphore, or a tensor counted through the inputs and then the outputs.
  int count = 1;  // Pages or tiles. The rows of a transfer, or of a product.
  int width = 1;
  int depth = 1;         // Of a product. For a transfer, the pages from one row to the next.
  int64_t bytes = 0;     // Of each page of a transfer. 0: all.
  bool across = false;   // An operand is broadcast, or a reduction runs along rows.
  CoreRange cores;       // That are sent to, or signalled. Several take a multicast,
  bool to_self = false;  // which may loop back.
  std::string function;  // As the board's SFPU costs name it.
  bool operator==(const KernelCall&) const = default;
};
BOOST_DESCRIBE_STRUCT(KernelCall, (),
                      (kind, place, buffer, other, count, width, depth, bytes, across, cores, to_self, function))

// Throws an Error for a size that is not positive, or is absurd.
void check_call(const KernelCall& call);

BOOST_DEFINE_FIXED_ENUM_CLASS(ThreadRole, uint8_t, Reader, Writer, Compute)

struct KernelThread {
  LogicalCore core;
  ThreadRole role = ThreadRole::Reader;
  std::string name;
  std::string steps;  // See steps.h.
  bool operator==(const KernelThread&) const = default;
};
BOOST_DESCRIBE_STRUCT(KernelThread, (), (core, role, name, steps))

// On each core that has a thread.
struct KernelBuffer {
  std::string name;
  int pages = 1;
  int64_t page_size = 0;
  bool operator==(const KernelBuffer&) const = default;
};
BOOST_DESCRIBE_STRUCT(KernelBuffer, (), (name, pages, page_size))

// Inputs: the tensors that it only reads. Outputs: those that it writes. One without a name only fills an empty list.
// It is also a call, so that it can stand in for that of a step.
struct Custom {
  TENSIM_OP_WITH_OPERANDS(Inputs);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed};

  std::string name;
  std::vector<std::string> tensors;
  std::vector<KernelBuffer> buffers;
  std::vector<KernelBuffer> bystanders;  // Other tensors that are in L1 meanwhile.
  std::vector<std::string> semaphores;
  std::vector<KernelCall> calls;
  std::vector<KernelThread> threads;
  bool operator==(const Custom&) const = default;
};
BOOST_DESCRIBE_STRUCT(Custom, (), (name, tensors, buffers, bystanders, semaphores, calls, threads))

}  // namespace tensim::kernels
