// RUN: tensim-opt --remove-padding %s | FileCheck %s

#parameter = #ttcore.argument_type<parameter>
!x = tensor<32x1x256xbf16>

// CHECK-LABEL: @unit_dims_between_rows
// CHECK: "ttir.matmul"{{.*}} -> tensor<1x32x256xbf16>
// CHECK: "ttir.add"{{.*}} -> tensor<1x32x256xbf16>
func.func @unit_dims_between_rows(%x: !x, %weight: tensor<256x256xbf16> {ttcore.argument_type = #parameter}) -> !x {
  %product = "ttir.matmul"(%x, %weight) : (!x, tensor<256x256xbf16>) -> !x
  %y = "ttir.add"(%product, %x) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @unit_dims_of_the_last_position
// CHECK-NOT: ttir.reshape
// CHECK: "ttir.slice_static"{{.*}}step = array<i64: 18, 1>
func.func @unit_dims_of_the_last_position(%x: tensor<72x256xbf16>) -> (tensor<4x18x256xbf16>, tensor<4x1x256xbf16>) {
  %logits = "ttir.exp"(%x) : (tensor<72x256xbf16>) -> tensor<72x256xbf16>
  %sequences = "ttir.reshape"(%logits) : (tensor<72x256xbf16>) -> tensor<4x18x256xbf16>
  %last = "ttir.slice_static"(%sequences) {begins = [0, 17, 0], ends = [4, 18, 256], step = [1, 1, 1]}
      : (tensor<4x18x256xbf16>) -> tensor<4x1x256xbf16>
  return %sequences, %last : tensor<4x18x256xbf16>, tensor<4x1x256xbf16>
}
