// One Instruction as a call of TTNN. Each family of ops has a file.
#pragma once

#include "compiler/codegen/configs.h"
#include "compiler/executable.h"
#include "sim/board/board.h"

namespace tensim::compiler::codegen {

struct Site {
  const std::string& ttnn_op;
  const kernels::OpSpec& op;
  const kernels::CallDetails& details;
  std::vector<Code> inputs;
  const sim::Board& board;
  Configs& configs;

  [[nodiscard]] const kernels::TensorSpec& output() const { return op.outputs[0]; }
  [[nodiscard]] Code function() const { return name(ttnn_op); }
  // These are keywords.
  [[nodiscard]] Code input_if(const std::string& word, std::optional<size_t> place) const {
    return place ? keyword(word, inputs.at(*place)) : unset();
  }
  [[nodiscard]] Code memory() const { return keyword("memory_config", configs.memory(output().memory)); }
  [[nodiscard]] Code format() const { return keyword("dtype", dtype(output().dtype)); }
  [[nodiscard]] Code compute(const std::string& word = "compute_kernel_config") const {
    return keyword(word, configs.compute(op.compute));
  }
};

// Each throws an Error for a call that TTNN does not have. The first finds the family.
Code spell(const Site& site);
Code spell_elementwise(const Site& site);
Code spell_movement(const Site& site);
Code spell_layer(const Site& site);
Code spell_attention(const Site& site);
Code spell_window(const Site& site);
Code spell_collective(const Site& site);

// TTNN prepares a convolution's weights and bias for the call that will use them.
Code prepare_weights(const Site& conv, const kernels::PrepareConvWeights& how, const Code& host_weights);
Code prepare_bias(const Site& conv, const Code& host_bias);

}  // namespace tensim::compiler::codegen
