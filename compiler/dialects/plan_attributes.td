// The layouts and configs that many ops have. An op's own config is in its ir.td.

// It prints as a struct. Its `verify` is defined beside the op.
class PlanAttr<string name, string keyword> : AttrDef<Plan_Dialect, name> {
  let mnemonic = keyword;
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

// It mirrors the struct of the kernels that `value()` returns.
class MirrorAttr<string name, string keyword, string struct> : PlanAttr<name, keyword> {
  let extraClassDeclaration = struct # " value() const;\n"
      # "static " # name # "Attr of(::mlir::MLIRContext* context, const " # struct # "& value);";
}

def Plan_CoreRangeAttr : MirrorAttr<"CoreRange", "core_range", "::tensim::CoreRange"> {
  let parameters = (ins "int":$first_x, "int":$first_y, "int":$last_x, "int":$last_y);
  let assemblyFormat = "`<` `(` $first_x `,` $first_y `)` `,` `(` $last_x `,` $last_y `)` `>`";
}

def Plan_ShardSpecAttr : MirrorAttr<"ShardSpec", "shard_spec", "::tensim::kernels::ShardSpec"> {
  let parameters = (ins ArrayRefParameter<"CoreRangeAttr">:$grid, "int64_t":$height, "int64_t":$width,
                        "bool":$column_major);
  let assemblyFormat = "`<` `[` $grid `]` `,` struct($height, $width, $column_major) `>`";
}

def Plan_MemoryConfigAttr : MirrorAttr<"MemoryConfig", "memory_config", "::tensim::kernels::MemoryConfig"> {
  let parameters = (ins Enumerator<"::tensim::kernels::BufferType">:$buffer,
                        Enumerator<"::tensim::kernels::MemoryLayout">:$layout,
                        OptionalParameter<"ShardSpecAttr">:$shard);
  let assemblyFormat = "`<` $buffer `,` $layout (`,` $shard^)? `>`";
}

// The encoding of a tensor type. Its value is a TensorSpec without the shape, which the type holds.
def Plan_LayoutAttr : MirrorAttr<"Layout", "layout", "::tensim::kernels::TensorSpec"> {
  let parameters = (ins Enumerator<"::tensim::kernels::DataType">:$dtype,
                        Enumerator<"::tensim::kernels::Layout">:$layout, "MemoryConfigAttr":$memory);
  let assemblyFormat = "`<` $dtype `,` $layout `,` $memory `>`";
}

def Plan_ComputeConfigAttr : MirrorAttr<"ComputeConfig", "compute_config", "::tensim::kernels::ComputeConfig"> {
  let parameters = (ins Enumerator<"::tensim::kernels::MathFidelity">:$fidelity, "bool":$fp32_dest_acc,
                        "bool":$packer_l1_acc, "bool":$approximate, "bool":$dst_full_sync);
  let genVerifyDecl = 0;
}

def Plan_WindowAxisAttr : MirrorAttr<"WindowAxis", "window_axis", "::tensim::kernels::WindowAxis"> {
  let parameters = (ins "int64_t":$input, "int64_t":$kernel, "int64_t":$stride, "int64_t":$dilation,
                        "int64_t":$pad_before, "int64_t":$pad_after);
}

def Plan_ActivationAttr : MirrorAttr<"Activation", "activation", "::tensim::kernels::Activation"> {
  let parameters = (ins Enumerator<"::tensim::kernels::UnaryFunction">:$function,
                        OptionalParameter<"::mlir::DenseF64ArrayAttr">:$arguments);
  let assemblyFormat = "`<` $function (`,` $arguments^)? `>`";
  let genVerifyDecl = 0;
}
