// RUN: tensim-opt --fuse-activations %s | FileCheck %s

!x = tensor<64x128xbf16>

// CHECK-LABEL: @gelu_from_erf
// CHECK-NEXT: "ttir.gelu"(%arg0) :
// CHECK-NEXT: return
func.func @gelu_from_erf(%x: !x) -> !x {
  %root = "ttir.full"() {fill_value = 0.70703125} : () -> !x
  %one = "ttir.full"() {fill_value = 1.0} : () -> !x
  %half = "ttir.full"() {fill_value = 0.5} : () -> !x
  %scaled = "ttir.multiply"(%x, %root) : (!x, !x) -> !x
  %erf = "ttir.erf"(%scaled) : (!x) -> !x
  %sum = "ttir.add"(%erf, %one) : (!x, !x) -> !x
  %halved = "ttir.multiply"(%half, %x) : (!x, !x) -> !x
  %y = "ttir.multiply"(%sum, %halved) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @gelu_from_tanh
// CHECK-NEXT: "ttir.gelu"(%arg0) <{approximate = "tanh"}>
// CHECK-NEXT: return
func.func @gelu_from_tanh(%x: !x) -> !x {
  %a = "ttir.full"() {fill_value = 0.044715} : () -> !x
  %b = "ttir.full"() {fill_value = 0.7978846} : () -> !x
  %one = "ttir.full"() {fill_value = 1.0} : () -> !x
  %half = "ttir.full"() {fill_value = 0.5} : () -> !x
  %square = "ttir.multiply"(%x, %x) : (!x, !x) -> !x
  %cube = "ttir.multiply"(%square, %x) : (!x, !x) -> !x
  %small = "ttir.multiply"(%cube, %a) : (!x, !x) -> !x
  %inner = "ttir.add"(%x, %small) : (!x, !x) -> !x
  %scaled = "ttir.multiply"(%inner, %b) : (!x, !x) -> !x
  %tanh = "ttir.tanh"(%scaled) : (!x) -> !x
  %sum = "ttir.add"(%one, %tanh) : (!x, !x) -> !x
  %cdf = "ttir.multiply"(%sum, %half) : (!x, !x) -> !x
  %y = "ttir.multiply"(%x, %cdf) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @keeps_quick_gelu
// CHECK-NOT: ttir.gelu
// CHECK-NOT: ttir.silu
func.func @keeps_quick_gelu(%x: !x) -> !x {
  %factor = "ttir.full"() {fill_value = 1.702} : () -> !x
  %scaled = "ttir.multiply"(%x, %factor) : (!x, !x) -> !x
  %gate = "ttir.sigmoid"(%scaled) : (!x) -> !x
  %y = "ttir.multiply"(%x, %gate) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @silu_from_sigmoid
// CHECK-NEXT: "ttir.silu"(%arg0)
// CHECK-NEXT: return
func.func @silu_from_sigmoid(%x: !x) -> !x {
  %gate = "ttir.sigmoid"(%x) : (!x) -> !x
  %y = "ttir.multiply"(%gate, %x) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @relu_from_maximum
// CHECK-NEXT: "ttir.relu"(%arg0)
// CHECK-NEXT: return
func.func @relu_from_maximum(%x: !x) -> !x {
  %zero = "ttir.full"() {fill_value = 0.0} : () -> !x
  %y = "ttir.maximum"(%zero, %x) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @relu6_from_bounds
// CHECK-NEXT: "ttir.relu6"(%arg0)
// CHECK-NEXT: return
func.func @relu6_from_bounds(%x: !x) -> !x {
  %six = "ttir.full"() {fill_value = 6.0} : () -> !x
  %positive = "ttir.relu"(%x) : (!x) -> !x
  %y = "ttir.minimum"(%six, %positive) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @hardsigmoid_from_relu6
// CHECK-NEXT: "ttir.hardsigmoid"(%arg0)
// CHECK-NEXT: return
func.func @hardsigmoid_from_relu6(%x: !x) -> !x {
  %three = "ttir.full"() {fill_value = 3.0} : () -> !x
  %six = "ttir.full"() {fill_value = 6.0} : () -> !x
  %shifted = "ttir.add"(%x, %three) : (!x, !x) -> !x
  %bounded = "ttir.relu6"(%shifted) : (!x) -> !x
  %y = "ttir.div"(%bounded, %six) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @mish_from_logarithm
// CHECK-NEXT: "ttir.mish"(%arg0)
// CHECK-NEXT: return
func.func @mish_from_logarithm(%x: !x) -> !x {
  %exp = "ttir.exp"(%x) : (!x) -> !x
  %softplus = "ttir.log1p"(%exp) : (!x) -> !x
  %gate = "ttir.tanh"(%softplus) : (!x) -> !x
  %y = "ttir.multiply"(%gate, %x) : (!x, !x) -> !x
  return %y : !x
}
