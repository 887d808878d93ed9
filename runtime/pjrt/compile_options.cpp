#include "runtime/pjrt/compile_options.h"

#include <optional>
#include <protozero/pbf_reader.hpp>

#include "base/error.h"

namespace tensim::runtime::pjrt {
namespace {

protozero::pbf_reader message_in(protozero::pbf_reader outer, int field) {
  return outer.next(field) ? outer.get_message() : protozero::pbf_reader();
}

protozero::pbf_reader build_options(std::string_view bytes) {
  constexpr int kBuildOptions = 3;
  return message_in({bytes.data(), bytes.size()}, kBuildOptions);
}

// JAX takes optimization_level for XLA's option of that name, and moves it to executable_build_options. There 0 is
// left out, and XLA's own levels start at 9.
std::optional<int64_t> level_in(std::string_view bytes) {
  constexpr int kLevel = 24;
  protozero::pbf_reader build = build_options(bytes);
  const int64_t level = build.next(kLevel) ? build.get_int64() : 0;
  return level != 0 && level % 10 != 9 ? std::optional(level) : std::nullopt;
}

}  // namespace

// They are in the map env_option_overrides, whose values are a string, bool, int or double.
std::vector<std::pair<std::string, std::string>> options_in(std::string_view bytes) {
  constexpr int kOverrides = 7;
  std::vector<std::pair<std::string, std::string>> options;
  if (const std::optional<int64_t> level = level_in(bytes))
    options.emplace_back("optimization_level", std::to_string(*level));
  for (protozero::pbf_reader all(bytes.data(), bytes.size()); all.next(kOverrides);) {
    auto& [name, value] = options.emplace_back();
    for (protozero::pbf_reader entry = all.get_message(); entry.next();) {
      if (entry.tag() == 1) {
        name = entry.get_string();
      } else if (protozero::pbf_reader field = entry.get_message(); field.next()) {
        value = field.tag() == 1   ? field.get_string()
                : field.tag() == 4 ? fmt::format("{}", field.get_double())
                                   : std::to_string(field.get_int64());
      }
    }
  }
  return options;
}

std::vector<int64_t> devices_in(std::string_view bytes) {
  constexpr int kAssignment = 9;
  constexpr int kPartitions = 3;
  std::vector<int64_t> devices;
  for (protozero::pbf_reader all = message_in(build_options(bytes), kAssignment); all.next(kPartitions);) {
    protozero::pbf_reader partition = all.get_message();
    if (!partition.next(1)) continue;
    const auto replicas = partition.get_packed_int64();
    if (replicas.size() != 1) throw Error("the program has replicas. Shard it with NamedSharding or shard_map instead");
    devices.push_back(replicas.front());
  }
  return devices.empty() ? std::vector<int64_t>{0} : devices;
}

}  // namespace tensim::runtime::pjrt
