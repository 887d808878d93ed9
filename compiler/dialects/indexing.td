// Ops that read or write at positions given by a tensor.

defm Embedding : OpPair<"embedding", "embedding", (ins Tensor:$indices, Tensor:$table), "verify_embedding(op)",
                       "call_of(op, kernels::Embedding{})">;
defm GatherDim : OpPair<"gather_dim", "gather", (ins Tensor:$input, Tensor:$indices, Int:$dim),
                       "verify_gather_dim(op, getDim())", "call_of(op, kernels::Gather{input_axis(op, getDim())})">;
// Without `reduce` the source overwrites the input.
defm Scatter : OpPair<"scatter", "scatter",
                     (ins Tensor:$input, Tensor:$indices, Tensor:$source, Int:$dim, OptionalAttr<StrAttr>:$reduce),
                     "verify_scatter(op, getDim())", "call_of(op, kernels::Scatter{input_axis(op, getDim())})">;

// StableHLO's gather and scatter. Both use the names of gather's dimension numbers.
defvar DimensionNumbers = (ins Ints:$offset_dims, Ints:$collapsed_slice_dims, Ints:$operand_batching_dims,
                               Ints:$start_indices_batching_dims, Ints:$start_index_map, Int:$index_vector_dim);
def TTIR_GatherOp : TTIROp<"gather", !con((ins Tensor:$input, Tensor:$indices, Ints:$slice_sizes), DimensionNumbers),
                           "describe_slices(op)">;
def TTIR_ScatterSlicesOp : TTIROp<"scatter_slices",
    !con((ins Tensor:$input, Tensor:$indices, Tensor:$updates, OptionalAttr<StrAttr>:$reduce), DimensionNumbers),
    "describe_slices(op)">;

// NumPy's and PyTorch's x[i, :, j], with a tensor of indices for each of `dims`. Along those in `from_end`, a negative
// index counts from the end. wrap_indices does just that. The importer writes all three out.
defvar IndexList = (ins Variadic<Tensor>:$indices, Ints:$dims, OptionalAttr<Ints>:$from_end);
def TTIR_IndexTensorOp : TTIROp<"index_tensor", !con((ins Tensor:$input), IndexList), "describe_indexing(op)">;
def TTIR_IndexPutOp : TTIROp<"index_put",
    !con((ins Tensor:$input, Tensor:$values), IndexList, (ins OptionalAttr<StrAttr>:$reduce)), "describe_indexing(op)">;
def TTIR_WrapIndicesOp : TTIROp<"wrap_indices", (ins Tensor:$input, Int:$size), "verify_same_shape(op)">;

defvar CacheWrite = (ins Tensor:$cache, Tensor:$input);
defm UpdateCache : OpPair<"update_cache", "update_cache",
                         !con(CacheWrite, (ins Tensor:$positions, IntOr<0>:$batch_offset)),
                         "verify_update_cache(op)", "call_of(op, kernels::UpdateCache{})", (ins), InPlace>;
// Without `positions` it writes from the first. They do not change its time.
defm FillCache : OpPair<"fill_cache", "fill_cache",
                       !con(CacheWrite, (ins Optional<Tensor>:$positions, IntOr<0>:$batch_offset)),
                       "verify_fill_cache(op, getBatchOffset())", "call_of(op, kernels::FillCache{}, 2)", (ins),
                       InPlace>;
defm PagedUpdateCache : OpPair<"paged_update_cache", "experimental.paged_update_cache",
                              !con(CacheWrite, (ins Tensor:$positions, Optional<Tensor>:$page_table)),
                              "verify_cache(op)", "call_of(op, kernels::UpdateCache{true}, 3)", (ins), InPlace>;
defm PagedFillCache : OpPair<"paged_fill_cache", "experimental.paged_fill_cache",
                            !con(CacheWrite, (ins Tensor:$page_table, Optional<Tensor>:$users)),
                            "verify_cache(op)", "paged_fill_call(op)", (ins), InPlace>;
