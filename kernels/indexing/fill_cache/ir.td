// Fills a cache, plain or paged.

let kind = "FillCache" in {
  // Without `positions` it writes from the first. They do not change its time.
  let check = "verify_fill_cache(op)", call = "call_of(op, kernels::FillCache{.first_user = getBatchOffset()})",
      split = "split_cache_write(op, rule, 0)", decomposed_in = "Attention",
      decompose = "fill_one_user_at_a_time(op, graph)" in
  defm FillCache : OpPair<"fill_cache", "fill_cache",
                          (ins Tensor:$cache, Tensor:$input, Optional<Tensor>:$positions, IntOr<0>:$batch_offset), (ins),
                          InPlace>;

  let check = "verify_cache_write(op)",
      call = "call_of(op, kernels::FillCache{}, {getCache(), getInput(), Value(), getPageTable(), getUsers()})",
      takes_rows = "holds_indices(op, place)", split = "if (!getUsers()) split_paged_write(op, rule, 0, 1)",
      decomposed_in = "Attention", decompose = "fill_pages_by_user(op, graph)" in
  defm PagedFillCache : OpPair<"paged_fill_cache", "experimental.paged_fill_cache",
                               (ins Tensor:$cache, Tensor:$input, Tensor:$page_table, Optional<Tensor>:$users), (ins),
                               InPlace>;
}
