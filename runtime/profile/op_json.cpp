#include "runtime/profile/op_json.h"

#include <algorithm>
#include <map>

#include "generated/all_ops.h"
#include "runtime/profile/run_stats_json.h"

namespace tensim {
namespace {

using kernels::DeviceOp;
using nlohmann::json;

// The fields of one op's params.
struct Codec {
  json (*write)(const DeviceOp& op);
  void (*read)(const json& params, const std::string& name, DeviceOp& op);
  json (*defaults)();
};

const Codec* codec_of(std::string_view name) {
  static const auto kCodecs = [] {
    std::map<std::string_view, Codec> codecs;
    boost::mp11::mp_for_each<kernels::AllDeviceOps>([&]<typename Op>(const Op& /*op*/) {
      codecs[Op::device_op_type().name] = {[](const DeviceOp& op) { return encode(*op.as<Op>()); },
                                           [](const json& params, const std::string& name, DeviceOp& op) {
                                             op.params = Op();
                                             decode_member(params, name, *op.as<Op>());
                                           },
                                           [] { return encode(Op()); }};
    });
    return codecs;
  }();
  const auto found = kCodecs.find(name);
  return found == kCodecs.end() ? nullptr : &found->second;
}

[[noreturn]] void refuse(std::string place, const char* fault) {
  JsonMismatch mismatch(fault);
  mismatch.place = std::move(place);
  throw JsonMismatch(mismatch);
}

// New fields take their defaults, within the structs that the params hold too.
void fill_in(json& fields, const json& defaults) {
  if (!fields.is_object() || !defaults.is_object()) return;
  for (const auto& [name, value] : defaults.items()) {
    if (!fields.emplace(name, value).second) fill_in(fields[name], value);
  }
}

}  // namespace

json OwnJson<DeviceOp>::write(const DeviceOp& op) {
  const kernels::OpType& type = *op.params.type();
  json omitted = json::array();
  for (size_t operand = 0; operand < type.operand_names.size(); ++operand) {
    if ((op.omitted >> operand & 1) != 0) omitted.push_back(type.operand_names[operand]);
  }
  return {{"params", json::object({{type.name, codec_of(type.name)->write(op)}})},
          {"inputs", encode(op.inputs)},
          {"outputs", encode(op.outputs)},
          {"compute", encode(op.compute)},
          {"queue", encode(op.queue)},
          {"omitted", omitted}};
}

void OwnJson<DeviceOp>::read(const json& json, DeviceOp& op) {
  json_detail::expect(json.is_object(), "an object");
  if (!json.contains("params")) refuse("/params", "is missing");
  const auto& params = json["params"];
  if (!params.is_object() || params.size() != 1) refuse("/params", "should be an object with one member");
  const Codec* codec = codec_of(params.begin().key());
  if (codec == nullptr) refuse("/params", "should be of a known kind");
  try {
    codec->read(params, params.begin().key(), op);
  } catch (const JsonMismatch& mismatch) {
    refuse("/params" + mismatch.place, mismatch.what());
  }
  decode_member(json, "inputs", op.inputs);
  decode_member(json, "outputs", op.outputs);
  decode_member(json, "compute", op.compute);
  decode_member(json, "queue", op.queue);
  std::vector<std::string> omitted;
  decode_member(json, "omitted", omitted);
  const std::vector<std::string>& names = op.params.type()->operand_names;
  op.omitted = 0;
  for (const std::string& name : omitted) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) refuse("/omitted", "should name operands of the op");
    op.omitted |= 1U << (found - names.begin());
  }
}

void runtime::upgrade_op_of_version_2(json& op) {
  if (!op.is_object() || !op.contains("params") || !op["params"].is_object() || op["params"].size() != 1) return;
  const std::string name = op["params"].begin().key();
  json& fields = op["params"][name];
  if (const Codec* codec = codec_of(name)) fill_in(fields, codec->defaults());
  op["queue"] = encode(kernels::Queue::Empty);
  json& omitted = op["omitted"] = json::array();
  if (name != "LayerNorm" || !fields.is_object()) return;
  // Flags said which operands a norm had.
  bool has_later = false;
  for (const auto& [flag, operand] :
       {std::pair("has_bias", "Bias"), std::pair("has_weight", "Weight"), std::pair("has_residual", "Residual")}) {
    if (fields[flag] == true) {
      has_later = true;
    } else if (has_later) {
      omitted.push_back(operand);
    }
  }
}

}  // namespace tensim
