// The functions of two tensors. A row's name is also that of its BinaryFunction.

// In a plan the second operand may be a number.
multiclass Binary<string ttir, string ttnn = ttir, string function = NAME, string logical_shift = "false"> {
  let kind = "Binary", shape = "kernels::joint_shape(operand_shapes(op))" in {
    def TTIR_#NAME#Op : TTIRDirectOp<ttir, ttnn, (ins Tensor:$lhs, Tensor:$rhs), Pointwise>;

    let check = "verify_elementwise(op, getScalar() ? 1 : 2)",
        call = "binary_call(op, {.function = kernels::BinaryFunction::" # function #
               ", .scalar = getScalar(), .logical_shift = " # logical_shift # "})",
        // With a fixed exponent, pow is a unary op.
        traits_method = Method<"const kernels::Traits& $cppClass::traits()",
                               !if(!eq(function, "Power"), "return call().traits()",
                                   "return kernels::Binary::kTraits")>.text in
    def Plan_#NAME#Op : PlanOp<ttnn, (ins Tensor:$lhs, Optional<Tensor>:$rhs, OptionalAttr<Real>:$scalar), Pointwise>;
  }
}

defm Add : Binary<"add">;
defm Atan2 : Binary<"atan2">;
defm BitwiseAnd : Binary<"bitwise_and">;
defm BitwiseOr : Binary<"bitwise_or">;
defm BitwiseXor : Binary<"bitwise_xor">;
defm Divide : Binary<"div", "divide">;
defm Equal : Binary<"eq">;
defm Fmod : Binary<"fmod">;
defm Greater : Binary<"gt">;
defm GreaterEqual : Binary<"ge">;
defm Less : Binary<"lt">;
defm LessEqual : Binary<"le">;
defm LogicalAnd : Binary<"logical_and">;
defm LogicalOr : Binary<"logical_or">;
defm LogicalShiftRight : Binary<"logical_right_shift", "logical_right_shift", "ShiftRight", "true">;
defm LogicalXor : Binary<"logical_xor">;
defm Maximum : Binary<"maximum">;
defm Minimum : Binary<"minimum">;
defm Multiply : Binary<"multiply">;
defm NotEqual : Binary<"ne">;
defm Power : Binary<"pow">;
defm Remainder : Binary<"remainder">;
defm ShiftLeft : Binary<"logical_left_shift">;
defm ShiftRight : Binary<"right_shift", "bitwise_right_shift">;
defm Subtract : Binary<"subtract">;
