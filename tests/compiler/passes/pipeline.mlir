// RUN: tensim-opt --level-0 %s | FileCheck %s --check-prefixes=CHECK,ZERO
// RUN: tensim-opt --level-0 --math-fidelity=ttnn_default %s | FileCheck %s --check-prefixes=CHECK,TTNN
// RUN: tensim-opt --level-1 --no-fusion=all %s | FileCheck %s --check-prefixes=CHECK,RAW

!x = tensor<64x64xbf16>

// CHECK-LABEL: @layer
// ZERO-NEXT: "plan.linear"{{.*}}Silu
// ZERO-NEXT: "plan.abs"
// ZERO-NEXT: "plan.neg"
// TTNN-NEXT: "plan.linear"{{.*}}fidelity = HiFi2
// RAW-NEXT: "plan.matmul"
// RAW-NEXT: "plan.add"
// RAW-NEXT: "plan.sigmoid"
// RAW-NEXT: "plan.multiply"
func.func @layer(%x: !x, %weight: !x, %bias: tensor<64xbf16>) -> !x {
  %product = "ttir.matmul"(%x, %weight) : (!x, !x) -> !x
  %sum = "ttir.add"(%product, %bias) : (!x, tensor<64xbf16>) -> !x
  %gate = "ttir.sigmoid"(%sum) : (!x) -> !x
  %gated = "ttir.multiply"(%sum, %gate) : (!x, !x) -> !x
  %size = "ttir.abs"(%gated) : (!x) -> !x
  %y = "ttir.neg"(%size) : (!x) -> !x
  return %y : !x
}
