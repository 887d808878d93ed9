// ttnn.experimental.indexer_score_dsa.

#include "kernels/attention/indexer_score/op.h"
#include "kernels/core/composition.h"

namespace tensim::kernels {
namespace {

// Unless it is told, the queries are the last of the keys.
Argument bind_indexer(const Arguments& given, Script& script) {
  const TensorSpec& query = given.input()->spec;
  const TensorSpec& key = given.operand(IndexerScore::Key)->spec;
  const IndexerScore params{given["chunk_start_idx"].optional_integer().value_or(key.dim(-2) - query.dim(-2))};
  require(params.first_query >= 0 && params.first_query < key.dim(-2), "the queries must start among the keys");
  if (script.device().mesh.chips() > 1)
    script.approximate("every chip's queries are taken to start where the first's do");
  const MathFidelity usual = usual_fidelity(IndexerScore::kTraits, std::array{query, key}, false, script.board());
  return script.run(params, given.operands(),
                    {{1, 1, query.dim(-2), key.dim(-2)}, DataType::BFloat16, Layout::RowMajor},
                    {.fidelity = given.compute().value_or(ComputeConfig{usual}).fidelity});
}

}  // namespace

std::vector<Signature> signatures(const IndexerScore& /*op*/) {
  return {{"experimental.indexer_score_dsa",
           "",
           {positional("q").of(IndexerScore::Query), positional("k").of(IndexerScore::Key),
            positional("weights").of(IndexerScore::Gates), keyword("chunk_start_idx", None()), compute_config()},
           bind_indexer}};
}

Invocation invocation(const IndexerScore& /*params*/, const Site& site) { refuse_to_generate(site); }

}  // namespace tensim::kernels
