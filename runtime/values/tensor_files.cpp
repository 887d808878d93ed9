#include "runtime/values/tensor_files.h"

#include <fmt/format.h>
#include <unistd.h>
#include <zip.h>

#include <cstring>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "base/described_json.h"
#include "base/error.h"
#include "base/files.h"
#include "base/printable.h"
#include "runtime/values/evaluator.h"
#include "runtime/values/npy.h"

namespace tensim::runtime {
namespace {

using kernels::HostArray;

constexpr Bytes kLargestFile(int64_t{1} << 36);

template <typename Read>
NamedArray named(std::string name, Read read) {
  try {
    return {name, read()};
  } catch (const Error& error) {
    throw Error("{:.200}: {}", name, error.what());
  }
}

std::vector<NamedArray> parse_npz(const std::filesystem::path& path) {
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) throw Error("it is a damaged zip archive, and may be cut off");
  std::vector<NamedArray> arrays;
  int64_t room = kLargestFile.count;
  for (int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t entry{};
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive.get(), index, 0), zip_fclose);
    if (!file || zip_stat_index(archive.get(), index, 0, &entry) != 0) throw Error("{}", zip_strerror(archive.get()));
    if (std::cmp_greater(entry.size, room))
      throw Error("it unpacks to more than the limit of {}", to_string(kLargestFile));
    constexpr uint64_t kBestDeflation = 1032;
    if (entry.size / kBestDeflation > std::filesystem::file_size(path)) throw Error("it is a damaged zip archive");
    room -= static_cast<int64_t>(entry.size);
    std::string name = entry.name;
    if (!name.ends_with(".npy"))
      throw Error("it holds {:.200}, so it is no npz file. Use numpy.savez or safetensors", name);
    name.resize(name.size() - 4);
    arrays.push_back(named(name, [&] {
      // Asking for one byte more reaches the end, where the checksum is tested.
      std::string contents(entry.size + 1, '\0');
      if (std::cmp_not_equal(zip_fread(file.get(), contents.data(), contents.size()), entry.size) ||
          zip_fread(file.get(), &contents.back(), 1) != 0) {
        throw Error("it is damaged");
      }
      contents.pop_back();
      return parse_npy(std::move(contents));
    }));
  }
  return arrays;
}

HostArray safetensors_array(const nlohmann::json& entry, std::span<const std::byte> data) {
  // In the order of HostType.
  static constexpr std::array<std::string_view, 13> kTypes = {"BOOL", "I8",  "I16", "I32",  "I64", "U8", "U16",
                                                              "U32",  "U64", "F16", "BF16", "F32", "F64"};
  const auto type = entry.at("dtype").get<std::string>();
  const auto* code = std::ranges::find(kTypes, type);
  if (code == kTypes.end()) throw Error("its type is {:.20}, which the device does not have", type);
  std::array<uint64_t, 2> offsets{};
  kernels::Shape shape;
  try {
    decode_member(entry, "data_offsets", offsets);
    decode_member(entry, "shape", shape);
  } catch (const JsonMismatch& mismatch) {
    throw Error("its header is damaged: {} {}", mismatch.place, mismatch.what());
  }
  const auto [first, end] = offsets;
  if (first > end || end > data.size()) throw Error("its data lies outside the file, which may be cut off");
  HostArray array{shape, static_cast<kernels::HostType>(code - kTypes.begin()), data.subspan(first, end - first)};
  check_size(array);
  return array;
}

std::vector<NamedArray> parse_safetensors(const std::shared_ptr<std::string>& file) {
  constexpr uint64_t kLongestHeader = 100'000'000;
  uint64_t length = 0;
  std::memcpy(&length, file->data(), sizeof length);
  if (length > std::min(kLongestHeader, file->size() - sizeof length)) throw Error("its header is cut off");
  const auto limit_nesting = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (depth > 4) throw Error("its header nests too deep");
    return true;
  };
  std::vector<NamedArray> arrays;
  try {
    const auto header = nlohmann::json::parse(std::string_view(*file).substr(sizeof length, length), limit_nesting);
    const auto data = std::as_bytes(std::span(*file)).subspan(sizeof length + length);
    for (const auto& item : header.items()) {
      if (item.key() == "__metadata__") continue;
      arrays.push_back(named(item.key(), [&] { return safetensors_array(item.value(), data); }));
      arrays.back().array.owner = file;
    }
  } catch (const nlohmann::json::exception& error) {
    throw Error("its header is damaged: {:.200}", error.what());
  }
  return arrays;
}

bool is_zip(const std::filesystem::path& path) {
  std::array<char, 4> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return std::ranges::equal(start, std::string_view("PK\x03\x04")) ||
         std::ranges::equal(start, std::string_view("PK\x05\x06"));
}

std::string some_of(const std::vector<std::string>& names) {
  constexpr size_t kMostShown = 8;
  const std::span<const std::string> shown = std::span(names).first(std::min(names.size(), kMostShown));
  const std::string more = names.size() > kMostShown ? fmt::format(" and {} more", names.size() - kMostShown) : "";
  return names.empty() ? "nothing" : fmt::format("{:.200}{}", fmt::join(shown, ", "), more);
}

}  // namespace

std::vector<NamedArray> read_tensors(const std::filesystem::path& path) {
  const bool zipped = std::filesystem::is_regular_file(path) && is_zip(path);
  const auto file = std::make_shared<std::string>(zipped ? "" : read_file(path, kLargestFile));
  try {
    if (zipped) return parse_npz(path);
    if (file->starts_with(kNpyMagic)) return {{"arr_0", parse_npy(std::move(*file))}};
    if (file->size() > sizeof(uint64_t) && (*file)[sizeof(uint64_t)] == '{') return parse_safetensors(file);
    throw Error("it is not an npz, npy or safetensors file");
  } catch (const Error& error) {
    throw Error("cannot read {}: {}", path.string(), error.what());
  }
}

std::vector<std::optional<size_t>> match_tensors(const std::vector<NamedArray>& arrays,
                                                 const std::vector<std::string>& names, const std::string& file,
                                                 const std::set<std::string>& with_default) {
  std::map<std::string, size_t> places;
  std::vector<std::string> held;
  for (const NamedArray& array : arrays) {
    places[array.name] = held.size();
    held.push_back(array.name);
  }
  // A file that has too few for every input numbers only those that need one.
  const bool numbers_all = arrays.size() >= names.size();
  std::vector<std::optional<size_t>> matched;
  std::vector<std::string> missing;
  std::vector<std::string> defaulted;
  std::vector<std::string> unused = held;
  size_t number = 0;
  for (const std::string& name : names) {
    auto found = places.find(name);
    if (numbers_all || !with_default.contains(name)) {
      for (const char* stem : {"arr_", "arg", "input_"}) {
        const std::string numbered = stem + std::to_string(number);
        // A model may call one of its other inputs just that.
        if (found == places.end() && places.contains(numbered) && std::ranges::count(names, numbered) == 0)
          found = places.find(numbered);
      }
      ++number;
    }
    matched.push_back(found == places.end() ? std::nullopt : std::optional(found->second));
    if (matched.back()) {
      std::erase(unused, found->first);
    } else {
      (with_default.contains(name) ? defaulted : missing).push_back(name);
    }
  }
  if (!missing.empty()) {
    throw Error(
        "{} has no tensor for {}. It holds {}. Name each as the model does, or give them all in order, as "
        "numpy.savez(file, a, b) does",
        file, some_of(missing), some_of(held));
  }
  if (unused.empty()) return matched;
  const std::string fault = fmt::format("{} holds {}, and the model has no such input", file, some_of(unused));
  if (!defaulted.empty())
    throw Error("{}. Leave that out, or name it as one of those that keep their defaults: {}", fault,
                some_of(defaulted));
  std::fputs(fmt::format("note: {}, so that is not used\n", printable(fault)).c_str(), stderr);
  return matched;
}

std::vector<HostArray> read_arguments(const std::filesystem::path& path, const compiler::Executable& executable) {
  const std::vector<NamedArray> arrays = read_tensors(path);
  std::vector<std::string> names;
  names.reserve(executable.arguments.size());
  for (const compiler::TensorId id : executable.arguments) names.push_back(executable.tensors[id].name);
  std::vector<HostArray> arguments;
  for (const std::optional<size_t> place : match_tensors(arrays, names, path.string()))
    arguments.push_back(arrays[place.value()].array);
  try {
    check_arguments(executable, arguments);
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
  return arguments;
}

void check_output_folder(const std::filesystem::path& folder) {
  if (folder == "-") throw Error("standard output cannot be a folder. For one named -, write ./-");
  std::filesystem::path existing = std::filesystem::absolute(folder);
  while (!exists(existing)) existing = existing.parent_path();
  if (!is_directory(existing))
    throw Error("cannot write to {}: {} is not a folder", folder.string(), existing.string());
  if (access(existing.c_str(), W_OK) != 0) throw Error("cannot write to {}: {}", folder.string(), std::strerror(errno));
}

void save_outputs(const std::filesystem::path& folder, std::span<const HostArray> outputs) {
  create_directories(folder);
  for (size_t index = 0; index < outputs.size(); ++index) {
    OutputFile(folder / fmt::format("output_{}.npy", index)).write(npy_contents(outputs[index]));
  }
}

}  // namespace tensim::runtime
