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
