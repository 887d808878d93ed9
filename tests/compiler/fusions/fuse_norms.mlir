// RUN: tensim-opt --fuse-norms %s | FileCheck %s

#parameter = #ttcore.argument_type<parameter>
!x = tensor<64x128xbf16>
!wide = tensor<64x128xf32>
!column = tensor<64x1xf32>

// CHECK-LABEL: @rms_norm_cast_before_its_weight
// CHECK-NOT: ttir.mean
// CHECK: "ttir.rms_norm"(%{{.*}}, %arg1)
// CHECK-NOT: ttir.multiply
func.func @rms_norm_cast_before_its_weight(
    %x: !x,
    %weight: tensor<128xbf16> {ttcore.argument_type = #parameter}) -> !x {
  %wide = "ttir.typecast"(%x) : (!x) -> !wide
  %epsilon = "ttir.full"() {fill_value = 1.0e-5} : () -> !column
  %square = "ttir.multiply"(%wide, %wide) : (!wide, !wide) -> !wide
  %variance = "ttir.mean"(%square) {dim_arg = [1], keep_dim = true} : (!wide) -> !column
  %sum = "ttir.add"(%variance, %epsilon) : (!column, !column) -> !column
  %scale = "ttir.rsqrt"(%sum) : (!column) -> !column
  %normed = "ttir.multiply"(%wide, %scale) : (!wide, !column) -> !wide
  %narrow = "ttir.typecast"(%normed) : (!wide) -> !x
  %y = "ttir.multiply"(%weight, %narrow) : (tensor<128xbf16>, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @rms_norm_cast_after_its_weight
// CHECK-NOT: ttir.mean
// CHECK: "ttir.rms_norm"(%{{.*}}, %arg1)
// CHECK-NOT: ttir.multiply
func.func @rms_norm_cast_after_its_weight(%x: !x, %weight: tensor<128xf32> {ttcore.argument_type = #parameter}) -> !x {
  %wide = "ttir.typecast"(%x) : (!x) -> !wide
  %epsilon = "ttir.full"() {fill_value = 1.0e-5} : () -> !column
  %square = "ttir.multiply"(%wide, %wide) : (!wide, !wide) -> !wide
  %variance = "ttir.mean"(%square) {dim_arg = [1], keep_dim = true} : (!wide) -> !column
  %sum = "ttir.add"(%variance, %epsilon) : (!column, !column) -> !column
  %scale = "ttir.rsqrt"(%sum) : (!column) -> !column
  %normed = "ttir.multiply"(%wide, %scale) : (!wide, !column) -> !wide
  %weighted = "ttir.multiply"(%normed, %weight) : (!wide, tensor<128xf32>) -> !wide
  %y = "ttir.typecast"(%weighted) : (!wide) -> !x
  return %y : !x
}

// CHECK-LABEL: @layer_norm_with_weight_and_bias
// CHECK-NEXT: "ttir.layer_norm"(%arg0, %arg1, %arg2)
// CHECK-NEXT: return
func.func @layer_norm_with_weight_and_bias(
    %x: !wide,
    %weight: tensor<128xf32> {ttcore.argument_type = #parameter},
    %bias: tensor<128xf32> {ttcore.argument_type = #parameter}) -> !wide {
  %mean = "ttir.mean"(%x) {dim_arg = [1], keep_dim = true} : (!wide) -> !column
  %centred = "ttir.subtract"(%x, %mean) : (!wide, !column) -> !wide
  %epsilon = "ttir.full"() {fill_value = 1.0e-5} : () -> !column
  %square = "ttir.multiply"(%centred, %centred) : (!wide, !wide) -> !wide
  %variance = "ttir.mean"(%square) {dim_arg = [1], keep_dim = true} : (!wide) -> !column
  %sum = "ttir.add"(%variance, %epsilon) : (!column, !column) -> !column
  %scale = "ttir.rsqrt"(%sum) : (!column) -> !column
  %normed = "ttir.multiply"(%centred, %scale) : (!wide, !column) -> !wide
  %weighted = "ttir.multiply"(%normed, %weight) : (!wide, tensor<128xf32>) -> !wide
  %y = "ttir.add"(%weighted, %bias) : (!wide, tensor<128xf32>) -> !wide
  return %y : !wide
}

// CHECK-LABEL: @layer_norm_as_flax_writes_it
// CHECK: %[[NORM:.*]] = "ttir.layer_norm"(%arg0, %{{[^,]*}})
// CHECK-NEXT: return %[[NORM]]
func.func @layer_norm_as_flax_writes_it(%x: tensor<32x64xf32>, %w: tensor<1x64xf32>) -> tensor<32x64xf32> {
  %epsilon = "ttir.full"() {fill_value = 1.0e-6} : () -> tensor<1x1xf32>
  %mean = "ttir.mean"(%x) {dim_arg = [1], keep_dim = true} : (tensor<32x64xf32>) -> tensor<32x1xf32>
  %squares = "ttir.square"(%x) : (tensor<32x64xf32>) -> tensor<32x64xf32>
  %second = "ttir.mean"(%squares) {dim_arg = [1], keep_dim = true} : (tensor<32x64xf32>) -> tensor<32x1xf32>
  %squared = "ttir.square"(%mean) : (tensor<32x1xf32>) -> tensor<32x1xf32>
  %difference = "ttir.subtract"(%second, %squared) : (tensor<32x1xf32>, tensor<32x1xf32>) -> tensor<32x1xf32>
  %variance = "ttir.relu"(%difference) : (tensor<32x1xf32>) -> tensor<32x1xf32>
  %safe = "ttir.add"(%variance, %epsilon) : (tensor<32x1xf32>, tensor<1x1xf32>) -> tensor<32x1xf32>
  %inverse = "ttir.rsqrt"(%safe) : (tensor<32x1xf32>) -> tensor<32x1xf32>
  %factor = "ttir.multiply"(%inverse, %w) : (tensor<32x1xf32>, tensor<1x64xf32>) -> tensor<32x64xf32>
  %centred = "ttir.subtract"(%x, %mean) : (tensor<32x64xf32>, tensor<32x1xf32>) -> tensor<32x64xf32>
  %y = "ttir.multiply"(%centred, %factor) : (tensor<32x64xf32>, tensor<32x64xf32>) -> tensor<32x64xf32>
  return %y : tensor<32x64xf32>
}

// CHECK-LABEL: @group_norm_between_reshapes
// CHECK: "ttir.group_norm"(%{{[^,]*}}, %{{[^,]*}}, %{{[^,]*}})
// CHECK-NOT: ttir.add
func.func @group_norm_between_reshapes(%x: tensor<1x64x16x16xbf16>,
    %w: tensor<1x64x1x1xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<1x64x16x16xbf16> {
  %f = "ttir.typecast"(%x) : (tensor<1x64x16x16xbf16>) -> tensor<1x64x16x16xf32>
  %g = "ttir.reshape"(%f) : (tensor<1x64x16x16xf32>) -> tensor<1x32x2x256xf32>
  %mean = "ttir.mean"(%g) {dim_arg = [2, 3], keep_dim = true}
      : (tensor<1x32x2x256xf32>) -> tensor<1x32x1x1xf32>
  %c = "ttir.subtract"(%g, %mean) : (tensor<1x32x2x256xf32>, tensor<1x32x1x1xf32>) -> tensor<1x32x2x256xf32>
  %square = "ttir.multiply"(%c, %c) : (tensor<1x32x2x256xf32>, tensor<1x32x2x256xf32>) -> tensor<1x32x2x256xf32>
  %sum = "ttir.sum"(%square) {dim_arg = [2, 3], keep_dim = true}
      : (tensor<1x32x2x256xf32>) -> tensor<1x32x1x1xf32>
  %count = "ttir.full"() {fill_value = 512.0 : f32}
      : () -> tensor<1x32x1x1xf32>
  %variance = "ttir.div"(%sum, %count) : (tensor<1x32x1x1xf32>, tensor<1x32x1x1xf32>) -> tensor<1x32x1x1xf32>
  %epsilon = "ttir.full"() {fill_value = 1.0e-5 : f32}
      : () -> tensor<1x32x1x1xf32>
  %v = "ttir.add"(%variance, %epsilon) : (tensor<1x32x1x1xf32>, tensor<1x32x1x1xf32>) -> tensor<1x32x1x1xf32>
  %r = "ttir.rsqrt"(%v) : (tensor<1x32x1x1xf32>) -> tensor<1x32x1x1xf32>
  %n = "ttir.multiply"(%c, %r) : (tensor<1x32x2x256xf32>, tensor<1x32x1x1xf32>) -> tensor<1x32x2x256xf32>
  %image = "ttir.reshape"(%n) : (tensor<1x32x2x256xf32>) -> tensor<1x64x16x16xf32>
  %row = "ttir.typecast"(%w) : (tensor<1x64x1x1xbf16>) -> tensor<1x64x1x1xf32>
  %scaled = "ttir.multiply"(%image, %row) : (tensor<1x64x16x16xf32>, tensor<1x64x1x1xf32>) -> tensor<1x64x16x16xf32>
  %shifted = "ttir.add"(%scaled, %row) : (tensor<1x64x16x16xf32>, tensor<1x64x1x1xf32>) -> tensor<1x64x16x16xf32>
  %y = "ttir.typecast"(%shifted) : (tensor<1x64x16x16xf32>) -> tensor<1x64x16x16xbf16>
  return %y : tensor<1x64x16x16xbf16>
}

// CHECK-LABEL: @keeps_groups_over_one_less
// CHECK-NOT: ttir.group_norm
func.func @keeps_groups_over_one_less(%x: tensor<1x64x16x16xbf16>,
    %w: tensor<1x64x1x1xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<1x64x16x16xbf16> {
  %f = "ttir.typecast"(%x) : (tensor<1x64x16x16xbf16>) -> tensor<1x64x16x16xf32>
  %g = "ttir.reshape"(%f) : (tensor<1x64x16x16xf32>) -> tensor<1x32x2x256xf32>
  %mean = "ttir.mean"(%g) {dim_arg = [2, 3], keep_dim = true}
      : (tensor<1x32x2x256xf32>) -> tensor<1x32x1x1xf32>
  %c = "ttir.subtract"(%g, %mean) : (tensor<1x32x2x256xf32>, tensor<1x32x1x1xf32>) -> tensor<1x32x2x256xf32>
  %square = "ttir.multiply"(%c, %c) : (tensor<1x32x2x256xf32>, tensor<1x32x2x256xf32>) -> tensor<1x32x2x256xf32>
  %sum = "ttir.sum"(%square) {dim_arg = [2, 3], keep_dim = true}
      : (tensor<1x32x2x256xf32>) -> tensor<1x32x1x1xf32>
  %count = "ttir.full"() {fill_value = 511.0 : f32}
      : () -> tensor<1x32x1x1xf32>
  %variance = "ttir.div"(%sum, %count) : (tensor<1x32x1x1xf32>, tensor<1x32x1x1xf32>) -> tensor<1x32x1x1xf32>
  %epsilon = "ttir.full"() {fill_value = 1.0e-5 : f32}
      : () -> tensor<1x32x1x1xf32>
  %v = "ttir.add"(%variance, %epsilon) : (tensor<1x32x1x1xf32>, tensor<1x32x1x1xf32>) -> tensor<1x32x1x1xf32>
  %r = "ttir.rsqrt"(%v) : (tensor<1x32x1x1xf32>) -> tensor<1x32x1x1xf32>
  %n = "ttir.multiply"(%c, %r) : (tensor<1x32x2x256xf32>, tensor<1x32x1x1xf32>) -> tensor<1x32x2x256xf32>
  %image = "ttir.reshape"(%n) : (tensor<1x32x2x256xf32>) -> tensor<1x64x16x16xf32>
  %row = "ttir.typecast"(%w) : (tensor<1x64x1x1xbf16>) -> tensor<1x64x1x1xf32>
  %scaled = "ttir.multiply"(%image, %row) : (tensor<1x64x16x16xf32>, tensor<1x64x1x1xf32>) -> tensor<1x64x16x16xf32>
  %shifted = "ttir.add"(%scaled, %row) : (tensor<1x64x16x16xf32>, tensor<1x64x1x1xf32>) -> tensor<1x64x16x16xf32>
  %y = "ttir.typecast"(%shifted) : (tensor<1x64x16x16xf32>) -> tensor<1x64x16x16xbf16>
  return %y : tensor<1x64x16x16xbf16>
}
