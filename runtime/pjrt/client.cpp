// The table of functions, the client, and its devices. Which board they are is a compile option.
#include <fmt/format.h>

#include <cstring>
#include <numeric>

#include "base/error.h"
#include "runtime/pjrt/objects.h"
#include "runtime/pjrt/plugin.h"
#include "sim/board/mesh.h"

struct PJRT_Client {
  std::vector<PJRT_Device*> devices;
  std::vector<PJRT_Memory*> memories;
};

namespace tensim::runtime::pjrt {
namespace {

// All clients share them, so that a buffer may outlive its client.
struct Chips {
  Chips() {
    for (int id = 0; id < sim::kMostChips; ++id) {
      memories.at(id) = {&devices.at(id), fmt::format("TTMemory(id={})", id)};
      devices.at(id) = {{id, fmt::format("tt:{}", id), fmt::format("TTDevice(id={}, simulated)", id)},
                        &memories.at(id)};
    }
  }
  std::array<PJRT_Device, sim::kMostChips> devices;
  std::array<PJRT_Memory, sim::kMostChips> memories;
};

// Its option "chips" says how many devices it has.
void create_client(PJRT_Client_Create_Args& args) {
  int64_t chips = 1;
  for (const PJRT_NamedValue& option : std::span(args.create_options, args.num_options)) {
    if (std::string_view(option.name, option.name_size) == "chips" && option.type == PJRT_NamedValue_kInt64)
      chips = option.int64_value;
  }
  auto client = std::make_unique<PJRT_Client>();
  for (int id = 0; id < chips; ++id)
    client->memories.push_back(client->devices.emplace_back(device_numbered(id))->memory);
  args.client = client.release();
}

template <typename Item>
void list(const std::vector<Item*>& items, Item* const*& first, size_t& count) {
  std::tie(first, count) = std::pair(items.data(), items.size());
}

void define_device(PJRT_Api& api) {
  define(api.PJRT_Device_GetDescription, [](auto& args) { args.device_description = &args.device->description; });
  define(api.PJRT_Device_IsAddressable, [](auto& args) { args.is_addressable = true; });
  define(api.PJRT_Device_LocalHardwareId, [](auto& args) { args.local_hardware_id = args.device->description.id; });
  define(api.PJRT_Device_AddressableMemories,
         [](auto& args) { std::tie(args.memories, args.num_memories) = std::pair(&args.device->memory, 1); });
  define(api.PJRT_Device_DefaultMemory, [](auto& args) { args.memory = args.device->memory; });

  define(api.PJRT_DeviceDescription_Id, [](auto& args) { args.id = args.device_description->id; });
  define(api.PJRT_DeviceDescription_ProcessIndex, [](auto& args) { args.process_index = 0; });
  define(api.PJRT_DeviceDescription_Attributes,
         [](auto& args) { std::tie(args.attributes, args.num_attributes) = std::pair(nullptr, 0); });
  define(api.PJRT_DeviceDescription_Kind, [](auto& args) { give("tensim", args.device_kind, args.device_kind_size); });
  define(api.PJRT_DeviceDescription_DebugString,
         [](auto& args) { give(args.device_description->short_text, args.debug_string, args.debug_string_size); });
  define(api.PJRT_DeviceDescription_ToString,
         [](auto& args) { give(args.device_description->text, args.to_string, args.to_string_size); });

  define(api.PJRT_Memory_Id, [](auto& args) { args.id = args.memory->device->description.id; });
  define(api.PJRT_Memory_Kind, [](auto& args) { give(kMemoryKind, args.kind, args.kind_size); });
  define(api.PJRT_Memory_Kind_Id, [](auto& args) { args.kind_id = 0; });
  define(api.PJRT_Memory_DebugString,
         [](auto& args) { give(args.memory->text, args.debug_string, args.debug_string_size); });
  define(api.PJRT_Memory_ToString, [](auto& args) { give(args.memory->text, args.to_string, args.to_string_size); });
  define(api.PJRT_Memory_AddressableByDevices,
         [](auto& args) { std::tie(args.devices, args.num_devices) = std::pair(&args.memory->device, 1); });
}

PJRT_Api make_api() {
  PJRT_Api api{PJRT_Api_STRUCT_SIZE, nullptr, {PJRT_Api_Version_STRUCT_SIZE, nullptr, PJRT_API_MAJOR, PJRT_API_MINOR}};
  // The rest of the struct is functions of one pointer, and a client calls them without looking for null.
  PJRT_Error* (*const missing)(void*) = [](void*) {
    return new PJRT_Error{PJRT_Error_Code_UNIMPLEMENTED, "the simulated device does not offer this"};
  };
  for (size_t offset = offsetof(PJRT_Api, PJRT_Error_Destroy); offset < sizeof api; offset += sizeof missing)
    std::memcpy(reinterpret_cast<char*>(&api) + offset, static_cast<const void*>(&missing), sizeof missing);
  for (const auto add : {define_events, define_client, define_device, define_buffers, define_executables}) add(api);
  return api;
}

}  // namespace

PJRT_Device* device_numbered(int64_t number) {
  static auto* const chips = new Chips;
  if (number < 0 || number >= sim::kMostChips) throw Error("there is no tt device {}", number);
  return &chips->devices.at(number);
}

void define_client(PJRT_Api& api) {
  define(api.PJRT_Plugin_Initialize, [](auto&) {});
  define(api.PJRT_Plugin_Attributes,
         [](auto& args) { std::tie(args.attributes, args.num_attributes) = std::pair(nullptr, 0); });
  define(api.PJRT_Client_Create, [](auto& args) { create_client(args); });
  define(api.PJRT_Client_Destroy, [](auto& args) { delete args.client; });
  define(api.PJRT_Client_PlatformName, [](auto& args) { give("tt", args.platform_name, args.platform_name_size); });
  define(api.PJRT_Client_PlatformVersion,
         [](auto& args) { give("tensim", args.platform_version, args.platform_version_size); });
  define(api.PJRT_Client_ProcessIndex, [](auto& args) { args.process_index = 0; });
  define(api.PJRT_Client_Devices, [](auto& args) { list(args.client->devices, args.devices, args.num_devices); });
  define(api.PJRT_Client_AddressableDevices,
         [](auto& args) { list(args.client->devices, args.addressable_devices, args.num_addressable_devices); });
  define(api.PJRT_Client_AddressableMemories,
         [](auto& args) { list(args.client->memories, args.addressable_memories, args.num_addressable_memories); });
  define(api.PJRT_Client_LookupDevice, [](auto& args) { args.device = device_numbered(args.id); });
  define(api.PJRT_Client_LookupAddressableDevice,
         [](auto& args) { args.addressable_device = device_numbered(args.local_hardware_id); });
  define(api.PJRT_Client_DefaultDeviceAssignment, [](auto& args) {
    std::iota(args.default_assignment, args.default_assignment + args.default_assignment_size, 0);
  });
}

const PJRT_Api* api() {
  static const PJRT_Api kApi = make_api();
  return &kApi;
}

}  // namespace tensim::runtime::pjrt
