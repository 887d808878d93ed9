// ttnn.embedding.

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/indexing/embedding/op.h"

namespace tensim::kernels {
namespace {

Argument bind_embedding(const Arguments& given, Script& script) {
  const TensorSpec& indices = given.operand(Embedding::Indices)->spec;
  TensorRef table = given.operand(Embedding::Table);
  const Layout layout = given["layout"].layout().value_or(table->spec.layout);
  // Its rows, and so the result, are bfloat16.
  if (is_block_float(table->spec.dtype)) table = script.call("to_layout", {table, Layout::RowMajor});
  const Shape rows = indices.shape.size() < 3 ? indices.shape : Shape{indices.dim(0), indices.dim(-1)};
  const std::string_view type = given["embeddings_type"].symbol();
  if (given["padding_idx"] || (!type.empty() && type != "GENERIC"))
    script.approximate("every row is timed as read from the table, though some are kept in L1");
  return script.run(Embedding(), {given.input(), table},
                    like(table, {looked_up_shape(rows, table->spec.shape), given["dtype"].dtype(), layout,
                                 given.memory().value_or(indices.memory)}));
}

}  // namespace

std::vector<Signature> signatures(const Embedding& /*op*/) {
  return {{"embedding",
           "embedding/embedding.hpp",
           {positional("input_tensor").of(Embedding::Indices), positional("weight").of(Embedding::Table), cpp_filler(),
            keyword("layout", None()), cpp_filler("ttnn::prim::EmbeddingsType::GENERIC"), keyword("dtype", None()),
            memory_config(), python_keyword("padding_idx"), python_keyword("embeddings_type")},
           bind_embedding}};
}

Invocation invocation(const Embedding& /*params*/, const Site& site) {
  return site.with({{"layout", site.output().layout}, {"dtype", site.output().dtype}});
}

}  // namespace tensim::kernels
