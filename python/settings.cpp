#include "settings.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <boost/container_hash/hash.hpp>

#include "base/read_file.h"
#include "runtime/model/overrides_file.h"

namespace nb = nanobind;

namespace tensim {
namespace {

using runtime::pjrt::Settings;

constexpr Bytes kLargestFile(int64_t{1} << 30);

size_t hash_of(const Settings& settings) {
  size_t hash = boost::hash_value(settings.board.config);
  boost::hash_combine(hash, runtime::serialize(settings.options.compile.overrides));
  for (const compiler::Override& pin : settings.options.compile.overrides) {
    if (pin.kernel) boost::hash_combine(hash, read_file(pin.kernel_file, kLargestFile));
  }
  return hash;
}

}  // namespace

size_t files_hash(nb::handle options) { return hash_of({board_of(options), options_of(options)}); }

LiveSettings::LiveSettings(nb::handle options)
    : device_(nb::cast<std::string>(options.attr("device"))),
      changes_(changes_of(options)),
      overrides_text_(nb::cast<std::string>(options.attr("overrides")[0])),
      overrides_origin_(nb::cast<std::string>(options.attr("overrides")[1])),
      has_overrides_file_(nb::cast<bool>(options.attr("has_overrides_file"))),
      names_files_(nb::cast<bool>(options.attr("names_files"))),
      settings_(std::make_shared<Settings>(board_of(options), options_of(options))),
      hash_(hash_of(*settings_)) {}

std::shared_ptr<const Settings> LiveSettings::current() {
  const std::scoped_lock lock(mutex_);
  if (!names_files_) return settings_;
  Settings now{sim::load_board(device_, changes_), settings_->options};
  now.options.compile.overrides = has_overrides_file_ ? runtime::load_overrides(overrides_origin_)
                                                      : runtime::parse_overrides(overrides_text_, overrides_origin_);
  if (const size_t hash = hash_of(now); std::exchange(hash_, hash) != hash)
    settings_ = std::make_shared<Settings>(std::move(now));
  return settings_;
}

}  // namespace tensim
