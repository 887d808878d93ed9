// TTNN's layouts and configs. Each mirrors the struct of the kernels that `value()` returns.

class TTNNAttr<string name, string keyword, string struct> : AttrDef<TTNN_Dialect, name> {
  let mnemonic = keyword;
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = struct # " value() const;\n"
      # "static " # name # "Attr of(::mlir::MLIRContext* context, const " # struct # "& value);";
}

def TTNN_CoreRangeAttr : TTNNAttr<"CoreRange", "core_range", "::tensim::CoreRange"> {
  let parameters = (ins "int":$first_x, "int":$first_y, "int":$last_x, "int":$last_y);
  let assemblyFormat = "`<` `(` $first_x `,` $first_y `)` `,` `(` $last_x `,` $last_y `)` `>`";
}

def TTNN_ShardSpecAttr : TTNNAttr<"ShardSpec", "shard_spec", "::tensim::kernels::ShardSpec"> {
  let parameters = (ins ArrayRefParameter<"CoreRangeAttr">:$grid, "int64_t":$height, "int64_t":$width,
                        "bool":$column_major);
  let assemblyFormat = "`<` `[` $grid `]` `,` struct($height, $width, $column_major) `>`";
}

def TTNN_MemoryConfigAttr : TTNNAttr<"MemoryConfig", "memory_config", "::tensim::kernels::MemoryConfig"> {
  let parameters = (ins Enumerator<"::tensim::kernels::BufferType">:$buffer,
                        Enumerator<"::tensim::kernels::MemoryLayout">:$layout,
                        OptionalParameter<"ShardSpecAttr">:$shard);
  let assemblyFormat = "`<` $buffer `,` $layout (`,` $shard^)? `>`";
}

// The encoding of a tensor type. Its value is a TensorSpec without the shape, which the type holds.
def TTNN_LayoutAttr : TTNNAttr<"Layout", "layout", "::tensim::kernels::TensorSpec"> {
  let parameters = (ins Enumerator<"::tensim::kernels::DataType">:$dtype,
                        Enumerator<"::tensim::kernels::Layout">:$layout, "MemoryConfigAttr":$memory);
  let assemblyFormat = "`<` $dtype `,` $layout `,` $memory `>`";
}

def TTNN_ComputeConfigAttr : TTNNAttr<"ComputeConfig", "compute_config", "::tensim::kernels::ComputeConfig"> {
  let parameters = (ins Enumerator<"::tensim::kernels::MathFidelity">:$fidelity, "bool":$fp32_dest_acc,
                        "bool":$packer_l1_acc, "bool":$approximate, "bool":$dst_full_sync);
  let genVerifyDecl = 0;
}

def TTNN_MatmulConfigAttr : TTNNAttr<"MatmulConfig", "matmul_config", "::tensim::kernels::MatmulConfig"> {
  let parameters = (ins Enumerator<"::tensim::kernels::MatmulVariant">:$variant, "int":$grid_x, "int":$grid_y,
                        "int64_t":$in0_block_w, "int64_t":$per_core_m, "int64_t":$per_core_n,
                        "int64_t":$out_block_h, "int64_t":$out_block_w, "int64_t":$out_subblock_h,
                        "int64_t":$out_subblock_w, "bool":$transpose_mcast, "bool":$fuse_batch);
}

def TTNN_WindowAxisAttr : TTNNAttr<"WindowAxis", "window_axis", "::tensim::kernels::WindowAxis"> {
  let parameters = (ins "int64_t":$input, "int64_t":$kernel, "int64_t":$stride, "int64_t":$dilation,
                        "int64_t":$pad_before, "int64_t":$pad_after);
}

def TTNN_ActivationAttr : TTNNAttr<"Activation", "activation", "::tensim::kernels::Activation"> {
  let parameters = (ins Enumerator<"::tensim::kernels::UnaryFunction">:$function,
                        OptionalParameter<"::mlir::DenseF64ArrayAttr">:$arguments);
  let assemblyFormat = "`<` $function (`,` $arguments^)? `>`";
  let genVerifyDecl = 0;
}
