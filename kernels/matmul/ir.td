// The program config of the matmuls' plan ops. `value()` gives it as the kernels' struct.

def Plan_MatmulConfigAttr : PlanAttr<"MatmulConfig", "matmul_config"> {
  let parameters = (ins Enumerator<"::tensim::kernels::MatmulVariant">:$variant, "int":$grid_x, "int":$grid_y,
                        "int64_t":$in0_block_w, "int64_t":$per_core_m, "int64_t":$per_core_n,
                        "int64_t":$out_block_h, "int64_t":$out_block_w, "int64_t":$out_subblock_h,
                        "int64_t":$out_subblock_w, "bool":$transpose_mcast, "bool":$fuse_batch);
  let extraClassDeclaration = [{
    ::tensim::kernels::MatmulConfig value() const;
    static MatmulConfigAttr of(::mlir::MLIRContext* context, const ::tensim::kernels::MatmulConfig& value);
  }];
}

defvar MatmulSettings = !con((ins OptionalAttr<Plan_MatmulConfigAttr>:$program_config), Computes);
