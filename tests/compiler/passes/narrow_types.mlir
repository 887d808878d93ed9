// RUN: split-file %s %t
// RUN: tensim-opt --narrow-types --fold-splats %t/fits.mlir | FileCheck %s
// RUN: not tensim-opt --narrow-types %t/too_large.mlir 2>&1 | FileCheck %s --check-prefix=ERROR

//--- fits.mlir
// CHECK: @types(%arg0: tensor<4xf32>, %arg1: tensor<4xi32>, %arg2: tensor<4xui32>, %arg3: tensor<4xbf16> {ttir.holds_truth}, %arg4: tensor<4xbf16>)
func.func @types(
    %a: tensor<4xf64>, %b: tensor<4xi64>, %c: tensor<4xui64>, %d: tensor<4xi1>, %e: tensor<4xf16>
) -> tensor<4xf64> {
  return %a : tensor<4xf64>
}

// CHECK-LABEL: @truth_values
// CHECK: %[[TRUTH:.*]] = "ttir.ne"(%arg0, {{.*}} -> tensor<4xbf16>
// CHECK: "ttir.logical_not"(%[[TRUTH]])
func.func @truth_values(%x: tensor<4xf32>) -> tensor<4xi1> {
  %truth = "ttir.typecast"(%x) : (tensor<4xf32>) -> tensor<4xi1>
  %not = "ttir.bitwise_not"(%truth) : (tensor<4xi1>) -> tensor<4xi1>
  return %not : tensor<4xi1>
}

// CHECK-LABEL: @extremes_stay_extremes
// CHECK: fill_value = 0xC1E0000000000000
// CHECK: fill_value = -3.4028234663852886E+38
func.func @extremes_stay_extremes() -> (tensor<4xi64>, tensor<4xf64>) {
  %integer = "ttir.constant"() <{value = dense<-9223372036854775808> : tensor<4xi64>}> : () -> tensor<4xi64>
  %real = "ttir.constant"() <{value = dense<-1.7976931348623157E+308> : tensor<4xf64>}> : () -> tensor<4xf64>
  return %integer, %real : tensor<4xi64>, tensor<4xf64>
}

//--- too_large.mlir
// ERROR: too_large.mlir:4: 'ttir.constant' op holds 5000000000, but the device's integers have 32 bits
// ERROR: 'ttir.constant' op holds 4294967296
func.func @too_large() -> (tensor<2xi64>, tensor<1xi64>) {
  %listed = "ttir.constant"() <{value = dense<[1, 5000000000]> : tensor<2xi64>}> : () -> tensor<2xi64>
  %stored = "ttir.constant"() <{value = dense_resource<blob> : tensor<1xi64>}> : () -> tensor<1xi64>
  return %listed, %stored : tensor<2xi64>, tensor<1xi64>
}
{-# dialect_resources: {builtin: {blob: "0x080000000000000001000000"}} #-}
