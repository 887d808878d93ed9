// The table of functions, the client, and its one device. Which board that is is a compile option.
#include <cstring>

#include "runtime/pjrt/objects.h"
#include "runtime/pjrt/plugin.h"
#include "sim/error.h"

struct PJRT_Client {};
struct PJRT_Device {};
struct PJRT_DeviceDescription {};
struct PJRT_Memory {};

namespace tensim::runtime::pjrt {
namespace {

PJRT_Device device;
PJRT_Memory memory;
PJRT_DeviceDescription description;
PJRT_Device* const kDevices = &device;
PJRT_Memory* const kMemories = &memory;

PJRT_Device* device_numbered(int number) {
  if (number != 0) throw Error("there is no tt device {}, only 0", number);
  return &device;
}

void define_device(PJRT_Api& api) {
  define(api.PJRT_Device_GetDescription, [](auto& args) { args.device_description = &description; });
  define(api.PJRT_Device_IsAddressable, [](auto& args) { args.is_addressable = true; });
  define(api.PJRT_Device_LocalHardwareId, [](auto& args) { args.local_hardware_id = 0; });
  define(api.PJRT_Device_AddressableMemories,
         [](auto& args) { std::tie(args.memories, args.num_memories) = std::pair(&kMemories, 1); });
  define(api.PJRT_Device_DefaultMemory, [](auto& args) { args.memory = &memory; });

  define(api.PJRT_DeviceDescription_Id, [](auto& args) { args.id = 0; });
  define(api.PJRT_DeviceDescription_ProcessIndex, [](auto& args) { args.process_index = 0; });
  define(api.PJRT_DeviceDescription_Attributes,
         [](auto& args) { std::tie(args.attributes, args.num_attributes) = std::pair(nullptr, 0); });
  define(api.PJRT_DeviceDescription_Kind, [](auto& args) { give("tensim", args.device_kind, args.device_kind_size); });
  define(api.PJRT_DeviceDescription_DebugString,
         [](auto& args) { give("tt:0", args.debug_string, args.debug_string_size); });
  define(api.PJRT_DeviceDescription_ToString,
         [](auto& args) { give("TTDevice(id=0, simulated)", args.to_string, args.to_string_size); });

  define(api.PJRT_Memory_Id, [](auto& args) { args.id = 0; });
  define(api.PJRT_Memory_Kind, [](auto& args) { give(kMemoryKind, args.kind, args.kind_size); });
  define(api.PJRT_Memory_Kind_Id, [](auto& args) { args.kind_id = 0; });
  define(api.PJRT_Memory_DebugString,
         [](auto& args) { give("tt:0:device", args.debug_string, args.debug_string_size); });
  define(api.PJRT_Memory_ToString, [](auto& args) { give("TTMemory(id=0)", args.to_string, args.to_string_size); });
  define(api.PJRT_Memory_AddressableByDevices,
         [](auto& args) { std::tie(args.devices, args.num_devices) = std::pair(&kDevices, 1); });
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

PJRT_Device* the_device() { return &device; }
PJRT_Memory* the_memory() { return &memory; }

void define_client(PJRT_Api& api) {
  define(api.PJRT_Plugin_Initialize, [](auto&) {});
  define(api.PJRT_Plugin_Attributes,
         [](auto& args) { std::tie(args.attributes, args.num_attributes) = std::pair(nullptr, 0); });
  define(api.PJRT_Client_Create, [](auto& args) { args.client = new PJRT_Client; });
  define(api.PJRT_Client_Destroy, [](auto& args) { delete args.client; });
  define(api.PJRT_Client_PlatformName, [](auto& args) { give("tt", args.platform_name, args.platform_name_size); });
  define(api.PJRT_Client_PlatformVersion,
         [](auto& args) { give("tensim", args.platform_version, args.platform_version_size); });
  define(api.PJRT_Client_ProcessIndex, [](auto& args) { args.process_index = 0; });
  define(api.PJRT_Client_Devices,
         [](auto& args) { std::tie(args.devices, args.num_devices) = std::pair(&kDevices, 1); });
  define(api.PJRT_Client_AddressableDevices, [](auto& args) {
    std::tie(args.addressable_devices, args.num_addressable_devices) = std::pair(&kDevices, 1);
  });
  define(api.PJRT_Client_AddressableMemories, [](auto& args) {
    std::tie(args.addressable_memories, args.num_addressable_memories) = std::pair(&kMemories, 1);
  });
  define(api.PJRT_Client_LookupDevice, [](auto& args) { args.device = device_numbered(args.id); });
  define(api.PJRT_Client_LookupAddressableDevice,
         [](auto& args) { args.addressable_device = device_numbered(args.local_hardware_id); });
  define(api.PJRT_Client_DefaultDeviceAssignment,
         [](auto& args) { std::fill_n(args.default_assignment, args.default_assignment_size, 0); });
  define(api.PJRT_LoadedExecutable_AddressableDevices, [](auto& args) {
    std::tie(args.addressable_devices, args.num_addressable_devices) = std::pair(&kDevices, 1);
  });
}

const PJRT_Api* api() {
  static const PJRT_Api kApi = make_api();
  return &kApi;
}

}  // namespace tensim::runtime::pjrt
