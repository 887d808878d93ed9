// RUN: tensim-opt --fuse-projections %s | FileCheck %s

#parameter = #ttcore.argument_type<parameter>
!x = tensor<32x2048xbf16>
!narrow = tensor<32x512xbf16>

// CHECK-LABEL: @qkv_of_one_input
// CHECK: "ttir.linear"{{.*}} -> tensor<32x2048xbf16>
// CHECK-NEXT: "ttir.slice_static"
// CHECK-NEXT: "ttir.slice_static"
// CHECK-NEXT: "ttir.slice_static"
// CHECK-NEXT: return
func.func @qkv_of_one_input(
    %x: !x,
    %wq: tensor<2048x1024xbf16> {ttcore.argument_type = #parameter},
    %wk: tensor<2048x512xbf16> {ttcore.argument_type = #parameter},
    %wv: tensor<2048x512xbf16> {ttcore.argument_type = #parameter},
    %bias: tensor<512xbf16> {ttcore.argument_type = #parameter}) -> (tensor<32x1024xbf16>, !narrow, !narrow) {
  %q = "ttir.matmul"(%x, %wq) : (!x, tensor<2048x1024xbf16>) -> tensor<32x1024xbf16>
  %k = "ttir.linear"(%x, %wk, %bias) : (!x, tensor<2048x512xbf16>, tensor<512xbf16>) -> !narrow
  %v = "ttir.matmul"(%x, %wv) : (!x, tensor<2048x512xbf16>) -> !narrow
  return %q, %k, %v : tensor<32x1024xbf16>, !narrow, !narrow
}
