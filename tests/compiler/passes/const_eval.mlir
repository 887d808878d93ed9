// RUN: tensim-opt --convert-to-ttnn --const-eval %s | FileCheck %s
// RUN: tensim-opt --convert-to-ttnn --const-eval --no-const-eval %s | FileCheck %s --check-prefix=OFF

// OFF-NOT: evaluated_once

// CHECK-LABEL: @roles
// CHECK-NEXT: "plan.add"(%arg1, %arg2) {plan.evaluated_once}
// CHECK-NEXT: "plan.exp"(%0) {plan.evaluated_once}
// CHECK-NOT: evaluated_once
func.func @roles(
    %bare: tensor<4xbf16>,
    %parameter: tensor<4xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %constant: tensor<4xbf16> {ttcore.argument_type = #ttcore.argument_type<constant>}
) -> tensor<4xbf16> {
  %0 = "ttir.add"(%parameter, %constant) : (tensor<4xbf16>, tensor<4xbf16>) -> tensor<4xbf16>
  %1 = "ttir.exp"(%0) : (tensor<4xbf16>) -> tensor<4xbf16>
  %2 = "ttir.add"(%1, %bare) : (tensor<4xbf16>, tensor<4xbf16>) -> tensor<4xbf16>
  return %2 : tensor<4xbf16>
}

// CHECK-LABEL: @state_is_never_constant
// CHECK-NOT: evaluated_once
func.func @state_is_never_constant(
    %cache: tensor<1x1x64x32xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %new: tensor<1x1x32x32xbf16> {ttcore.argument_type = #ttcore.argument_type<constant>}
) -> (tensor<1x1x64x32xbf16>, tensor<1x1x64x32xbf16>) {
  %read = "ttir.exp"(%cache) : (tensor<1x1x64x32xbf16>) -> tensor<1x1x64x32xbf16>
  %filled = "ttir.fill_cache"(%cache, %new)
      : (tensor<1x1x64x32xbf16>, tensor<1x1x32x32xbf16>) -> tensor<1x1x64x32xbf16>
  return %read, %filled : tensor<1x1x64x32xbf16>, tensor<1x1x64x32xbf16>
}
