// Has a call's op compute it, and rounds what that returns to the outputs' formats.

#include <boost/container_hash/hash.hpp>

#include "base/error.h"
#include "kernels/core/op_types.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

Rounding unless_exact(Rounding rounding, Arithmetic arithmetic) { return arithmetic.exact ? Rounding::None : rounding; }

Values make(const Constant& constant, const TensorSpec& output, Rounding rounding) {
  if (constant.array.bytes.empty()) throw Error("the file leaves this constant's data out, so only timing is possible");
  const Values values = upload(constant.array, output.dtype, rounding);
  return values.size() == output.volume() ? values : read_strided(values, {output.volume()}, {0});
}

Values make(const Sequence& sequence, const TensorSpec& output) {
  Values values = filled(output.shape, output.dtype, sequence.start);
  for (int64_t index = 1; sequence.step != 0 && index < values.size(); ++index) {
    values.set_number(index, sequence.start + sequence.step * static_cast<double>(index));
  }
  return values;
}

}  // namespace

std::vector<Values> listed(Values values) {
  std::vector<Values> list;
  list.push_back(std::move(values));
  return list;
}

Values Evaluation::blank() const {
  const TensorSpec& output = op.outputs[0];
  return {output.shape, is_integer(output.dtype) ? output.dtype : DataType::Float32};
}

Multiplier Evaluation::multiplier() const {
  return arithmetic.exact ? Multiplier{} : Multiplier{op.compute.fidelity, op.compute.fp32_dest_acc};
}

Values Evaluation::converted(const Values& input) const {
  return convert(input, op.outputs[0].dtype, unless_exact(Rounding::Packer, arithmetic));
}

bool Evaluation::refuses_overflow(DataType dtype) const {
  return dtype == DataType::Int32 ? arithmetic.refuse_overflow : dtype == DataType::UInt32 && arithmetic.has_64_bits;
}

float Evaluation::integer_result(int64_t value, DataType dtype) const {
  if (refuses_overflow(dtype) && word_integer(integer_word(value, dtype), dtype) != value) {
    throw Error("the result {} does not fit the device's integers, which have 32 bits", value);
  }
  return integer_word(value, dtype);
}

int64_t index_at(const Values& indices, int64_t place, int64_t size) {
  const int64_t index = indices.integer(place);
  if (index >= 0 && index < size) return index;
  // A negative index has often been cast to unsigned on its way here.
  throw Error("the index {} is out of range; it should be from 0 to {}", static_cast<int32_t>(index), size - 1);
}

Values compute_call(const Call& call, std::span<const Values> inputs, Arithmetic arithmetic) {
  return std::move(type_of(call).compute({call, inputs, arithmetic})[0]);
}

void for_each_row(const Values& values, int64_t width, const std::function<void(int64_t row)>& visit) {
  const auto visit_some = [&](int64_t first, int64_t end) {
    for (int64_t row = first; row < end; ++row) visit(row);
  };
  parallel_chunks(values.size() / width, visit_some, width);
}

std::vector<Values> evaluate(const Computation& computation, std::span<const Values> inputs, Arithmetic arithmetic) {
  Rounding rounding = unless_exact(Rounding::Host, arithmetic);
  std::vector<Values> results;
  if (const auto* work = std::get_if<DeviceWork>(&computation.work)) {
    if (work->has_64_bits) arithmetic.refuse_overflow = arithmetic.has_64_bits = *work->has_64_bits;
    results = type_of(work->call).compute({work->call, inputs, arithmetic});
    rounding = unless_exact(Rounding::Packer, arithmetic);
  } else if (const auto* constant = std::get_if<Constant>(&computation.work)) {
    results = listed(make(*constant, computation.outputs[0], rounding));
  } else if (const auto* sequence = std::get_if<Sequence>(&computation.work)) {
    results = listed(make(*sequence, computation.outputs[0]));
  } else {
    Values weights = prepare_conv_weights(std::get<PrepareConvWeights>(computation.work), inputs[0]);
    if (inputs.size() > 1) {
      const TensorSpec scaled{weights.shape(), DataType::Float32};
      const Call scale(Binary{BinaryFunction::Multiply}, {scaled, {inputs[1].shape()}}, {scaled});
      weights = compute_call(scale, std::array{weights, inputs[1]}, arithmetic);
    }
    return {convert(weights, computation.outputs[0].dtype, rounding)};
  }
  for (size_t index = 0; index < results.size(); ++index) {
    const TensorSpec& output = computation.outputs[index];
    results[index] = results[index].reshaped(output.shape);
    results[index] = convert(std::move(results[index]), output.dtype, rounding);
  }
  return results;
}

uint64_t fingerprint(const Computation& computation) {
  size_t seed = boost::hash_value(computation.outputs);
  const auto add = [&](const auto&... parts) { (boost::hash_combine(seed, parts), ...); };
  add(computation.work.index());
  if (const auto* work = std::get_if<DeviceWork>(&computation.work)) add(OpHash()(work->call), work->has_64_bits);
  if (const auto* constant = std::get_if<Constant>(&computation.work)) add(fingerprint(constant->array));
  if (const auto* sequence = std::get_if<Sequence>(&computation.work)) add(sequence->start, sequence->step);
  if (const auto* prepare = std::get_if<PrepareConvWeights>(&computation.work)) {
    add(prepare->groups, prepare->transposed, prepare->mirrored);
  }
  return seed;
}

}  // namespace tensim::kernels
