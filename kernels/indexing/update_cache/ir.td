// Writes one position for each user into a cache, plain or paged.

let kind = "UpdateCache" in {
  let check = "verify_update_cache(op)", call = "call_of(op, kernels::UpdateCache{.first_user = getBatchOffset()})",
      split = "split_update_cache(op, rule)", decomposed_in = "Attention", decompose = "put_users_in_rows(op, graph)",
      legalize = "update_by_tensor(op, graph, board)" in
  defm UpdateCache : OpPair<"update_cache", "update_cache",
                            (ins Tensor:$cache, Tensor:$input, Tensor:$positions, IntOr<0>:$batch_offset), (ins), InPlace>;

  let check = "verify_cache_write(op)", call = "call_of(op, kernels::UpdateCache{.paged = true})",
      takes_rows = "holds_indices(op, place)", split = "split_paged_write(op, rule, 1, 2)",
      legalize = "update_in_groups(op, graph, board)" in
  defm PagedUpdateCache : OpPair<"paged_update_cache", "experimental.paged_update_cache",
                                 (ins Tensor:$cache, Tensor:$input, Tensor:$positions, Optional<Tensor>:$page_table),
                                 (ins), InPlace>;
}
