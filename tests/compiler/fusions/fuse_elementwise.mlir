// RUN: tensim-opt --level-1 %s | FileCheck %s

#parameter = #ttcore.argument_type<parameter>
!x = tensor<256x256xbf16>

// CHECK-LABEL: @activation_inside_a_product
// CHECK-NEXT: "plan.matmul"{{.*}}Relu
// CHECK-NEXT: return
func.func @activation_inside_a_product(
    %x: !x,
    %weight: tensor<256x256xbf16> {ttcore.argument_type = #parameter}) -> !x {
  %product = "ttir.matmul"(%x, %weight) : (!x, tensor<256x256xbf16>) -> !x
  %y = "ttir.relu"(%product) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @elementwise_chain_around_a_sum
// CHECK-NEXT: "plan.add"(%arg0, %arg1)
// CHECK-NEXT: return
func.func @elementwise_chain_around_a_sum(%x: !x, %other: !x) -> !x {
  %size = "ttir.abs"(%x) : (!x) -> !x
  %sum = "ttir.add"(%size, %other) : (!x, !x) -> !x
  %small = "ttir.tanh"(%sum) : (!x) -> !x
  %y = "ttir.neg"(%small) : (!x) -> !x
  return %y : !x
}
