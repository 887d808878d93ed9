// Buffers lie in the host's memory, in the types that the client gave. Device formats exist only within an execution.
#include <cstring>
#include <numeric>

#include "base/error.h"
#include "runtime/pjrt/calls.h"
#include "runtime/pjrt/objects.h"

PJRT_Buffer::Held PJRT_Buffer::held() const {
  Held found = storage.load();
  if (!found) throw tensim::Error("the buffer has been deleted or donated");
  return found;
}

namespace tensim::runtime::pjrt {
namespace {

using kernels::Shape;

// Types that no op takes can still be stored, so that it is the compiler which lists them. PJRT gives the host a byte
// for each element that is smaller.
int64_t element_size(PJRT_Buffer_Type type) {
  for (int index = 0; index <= static_cast<int>(kernels::HostType::Float64); ++index) {
    if (buffer_type(static_cast<kernels::HostType>(index)) == type)
      return element_bytes(static_cast<kernels::HostType>(index));
  }
  return type == PJRT_Buffer_Type_C64 ? 8 : type == PJRT_Buffer_Type_C128 ? 16 : 1;
}

int64_t size_of(const PJRT_Buffer& buffer) { return kernels::volume(buffer.shape) * element_size(buffer.type); }

// In bytes. Without an order, the last dimension changes fastest.
Shape strides_of(const PJRT_Buffer& buffer, const int64_t* minor_to_major = nullptr) {
  Shape strides(buffer.shape.size());
  int64_t stride = element_size(buffer.type);
  for (size_t place = 0; place < strides.size(); ++place) {
    const size_t dim = minor_to_major != nullptr ? minor_to_major[place] : strides.size() - 1 - place;
    strides[dim] = std::exchange(stride, stride * buffer.shape[dim]);
  }
  return strides;
}

void from_host(PJRT_Client_BufferFromHostBuffer_Args& args) {
  auto buffer = std::make_unique<PJRT_Buffer>(args.type, Shape(args.dims, args.dims + args.num_dims));
  const auto storage = std::make_shared<Storage>(Completion::finished(), std::vector<std::byte>(size_of(*buffer)));
  const Shape dense = strides_of(*buffer);
  const Shape given =
      args.num_byte_strides > 0 ? Shape(args.byte_strides, args.byte_strides + args.num_byte_strides) : dense;
  copy_elements(buffer->shape, element_size(buffer->type), static_cast<const std::byte*>(args.data), given,
                storage->bytes.data(), dense);
  buffer->storage = storage;
  buffer->device = args.memory != nullptr ? args.memory->device : args.device;
  args.done_with_host_buffer = new PJRT_Event{storage->ready};
  args.buffer = buffer.release();
}

void to_host(PJRT_Buffer_ToHostBuffer_Args& args) {
  const auto size = static_cast<size_t>(size_of(*args.src));
  args.event = nullptr;
  if (args.dst == nullptr) {
    args.dst_size = size;
    return;
  }
  const PJRT_Buffer_MemoryLayout* layout = args.host_layout;
  if (args.dst_size < size ||
      (layout != nullptr && (layout->type != PJRT_Buffer_MemoryLayout_Type_Tiled || layout->tiled.num_tiles > 0)))
    throw Error("the host's array must be dense, and have room for {} bytes", size);
  // The buffer itself may be gone by the time that its elements are ready.
  const auto source = std::make_shared<PJRT_Buffer>(args.src->type, args.src->shape, args.src->held());
  const Shape strides = strides_of(*source, layout != nullptr ? layout->tiled.minor_to_major : nullptr);
  claim_call(source->held()->ready.get());
  const auto copied = std::make_shared<Completion>();
  args.event = new PJRT_Event{copied};
  source->held()->ready->then(
      [source, strides, copied, to = static_cast<std::byte*>(args.dst)](const Completion::Outcome& outcome) {
        if (!outcome)
          copy_elements(source->shape, element_size(source->type), source->held()->bytes.data(), strides_of(*source),
                        to, strides);
        copied->finish(outcome);
      });
}

PJRT_Buffer* copy_to(const PJRT_Buffer& buffer, PJRT_Device* device) {
  return new PJRT_Buffer{buffer.type, buffer.shape, buffer.held(), device};
}

void give_layout(PJRT_Buffer_GetMemoryLayout_Args& args) {
  static const Shape kDescending = [] {
    Shape all(64);
    std::iota(all.rbegin(), all.rend(), 0);
    return all;
  }();
  const size_t rank = args.buffer->shape.size();
  if (rank > kDescending.size()) throw Error("the buffer has {} dimensions", rank);
  args.layout.type = PJRT_Buffer_MemoryLayout_Type_Tiled;
  args.layout.tiled = {.minor_to_major = kDescending.data() + kDescending.size() - rank, .minor_to_major_size = rank};
}

}  // namespace

void copy_elements(const Shape& shape, int64_t element_size, const std::byte* from, const Shape& from_strides,
                   std::byte* to, const Shape& to_strides) {
  int64_t run = element_size;
  size_t outer = shape.size();
  while (outer > 0 && from_strides[outer - 1] == run && to_strides[outer - 1] == run) run *= shape[--outer];
  const int64_t runs = run == 0 ? 0 : kernels::volume(shape) * element_size / run;
  for (int64_t index = 0; index < runs; ++index) {
    int64_t source = 0;
    int64_t target = 0;
    for (int64_t dim = static_cast<int64_t>(outer) - 1, rest = index; dim >= 0; rest /= shape[dim--]) {
      source += rest % shape[dim] * from_strides[dim];
      target += rest % shape[dim] * to_strides[dim];
    }
    std::memcpy(to + target, from + source, run);
  }
}

PJRT_Buffer_Type buffer_type(kernels::HostType type) {
  static constexpr std::array kTypes = {
      PJRT_Buffer_Type_PRED, PJRT_Buffer_Type_S8,  PJRT_Buffer_Type_S16, PJRT_Buffer_Type_S32, PJRT_Buffer_Type_S64,
      PJRT_Buffer_Type_U8,   PJRT_Buffer_Type_U16, PJRT_Buffer_Type_U32, PJRT_Buffer_Type_U64, PJRT_Buffer_Type_F16,
      PJRT_Buffer_Type_BF16, PJRT_Buffer_Type_F32, PJRT_Buffer_Type_F64};
  return kTypes.at(static_cast<size_t>(type));
}

void define_buffers(PJRT_Api& api) {
  define(api.PJRT_Client_BufferFromHostBuffer, [](auto& args) { from_host(args); });
  define(api.PJRT_Buffer_ToHostBuffer, [](auto& args) { to_host(args); });
  define(api.PJRT_Buffer_CopyToDevice, [](auto& args) { args.dst_buffer = copy_to(*args.buffer, args.dst_device); });
  define(api.PJRT_Buffer_CopyToMemory,
         [](auto& args) { args.dst_buffer = copy_to(*args.buffer, args.dst_memory->device); });
  define(api.PJRT_Buffer_Destroy, [](auto& args) { delete args.buffer; });
  define(api.PJRT_Buffer_Delete, [](auto& args) { args.buffer->storage.store(nullptr); });
  define(api.PJRT_Buffer_IsDeleted, [](auto& args) { args.is_deleted = !args.buffer->storage.load(); });
  define(api.PJRT_Buffer_ReadyEvent, [](auto& args) {
    const PJRT_Buffer::Held held = args.buffer->storage.load();
    args.event = new PJRT_Event{held ? held->ready : std::make_shared<Completion>()};
    if (!held) args.event->completion->finish(PJRT_Error{.message = "the buffer has been deleted or donated"});
  });
  define(api.PJRT_Buffer_ElementType, [](auto& args) { args.type = args.buffer->type; });
  define(api.PJRT_Buffer_Dimensions, [](auto& args) {
    std::tie(args.dims, args.num_dims) = std::pair(args.buffer->shape.data(), args.buffer->shape.size());
  });
  define(api.PJRT_Buffer_UnpaddedDimensions, [](auto& args) {
    std::tie(args.unpadded_dims, args.num_dims) = std::pair(args.buffer->shape.data(), args.buffer->shape.size());
  });
  define(api.PJRT_Buffer_DynamicDimensionIndices,
         [](auto& args) { std::tie(args.dynamic_dim_indices, args.num_dynamic_dims) = std::pair(nullptr, 0); });
  define(api.PJRT_Buffer_GetMemoryLayout, [](auto& args) { give_layout(args); });
  define(api.PJRT_Buffer_OnDeviceSizeInBytes, [](auto& args) { args.on_device_size_in_bytes = size_of(*args.buffer); });
  define(api.PJRT_Buffer_IsOnCpu, [](auto& args) { args.is_on_cpu = false; });
  define(api.PJRT_Buffer_Device, [](auto& args) { args.device = args.buffer->device; });
  define(api.PJRT_Buffer_Memory, [](auto& args) { args.memory = args.buffer->device->memory; });
}

}  // namespace tensim::runtime::pjrt
