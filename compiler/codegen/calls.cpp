#include "compiler/codegen/calls.h"

#include "base/error.h"
#include "kernels/choices/operand_rules.h"

namespace tensim::compiler::codegen {
namespace {

template <typename... Params>
bool is_one_of(const Site& site) {
  return (std::holds_alternative<Params>(site.op.params) || ...);
}

}  // namespace

Code spell(const Site& site) {
  using namespace kernels;
  if (const std::optional<std::string> rule = broken_operand_rule(site.op)) throw Error("{}", *rule);
  if (group_of(site.op) != nullptr) return spell_collective(site);
  if (is_one_of<Unary, Binary, Where>(site)) return spell_elementwise(site);
  if (is_one_of<Reshape, Permute, Concat, Repeat, Pad, Slice, ToMemory, Tilize, Untilize, Embedding, Gather, Scatter>(
          site))
    return spell_movement(site);
  if (is_one_of<Sdpa, SdpaDecode, CreateHeads, ConcatHeads, RotaryEmbedding, UpdateCache, FillCache>(site))
    return spell_attention(site);
  return is_one_of<Conv2d, Pool2d, Upsample>(site) ? spell_window(site) : spell_layer(site);
}

}  // namespace tensim::compiler::codegen
