// RUN: tensim-opt --level-0 %s | FileCheck %s --check-prefixes=CHECK,ZERO
// RUN: tensim-opt --level-0 --math-fidelity=ttnn_default %s | FileCheck %s --check-prefixes=CHECK,TTNN
// RUN: tensim-opt --level-1 --no-fusion=all %s | FileCheck %s --check-prefixes=CHECK,RAW

!x = tensor<64x64xbf16>

// CHECK-LABEL: @layer
// ZERO-NEXT: "ttnn.linear"{{.*}}Silu
// ZERO-NEXT: "ttnn.abs"
// ZERO-NEXT: "ttnn.neg"
// TTNN-NEXT: "ttnn.linear"{{.*}}fidelity = HiFi2
// RAW-NEXT: "ttnn.matmul"
// RAW-NEXT: "ttnn.add"
// RAW-NEXT: "ttnn.sigmoid"
// RAW-NEXT: "ttnn.multiply"
func.func @layer(%x: !x, %weight: !x, %bias: tensor<64xbf16>) -> !x {
  %product = "ttir.matmul"(%x, %weight) : (!x, !x) -> !x
  %sum = "ttir.add"(%product, %bias) : (!x, tensor<64xbf16>) -> !x
  %gate = "ttir.sigmoid"(%sum) : (!x) -> !x
  %gated = "ttir.multiply"(%sum, %gate) : (!x, !x) -> !x
  %size = "ttir.abs"(%gated) : (!x) -> !x
  %y = "ttir.neg"(%size) : (!x) -> !x
  return %y : !x
}
