// RUN: split-file %s %t
// RUN: tensim-opt %t/sharded.mlir -o %t/printed.mlir && tensim-opt %t/printed.mlir | FileCheck %s
// RUN: not tensim-opt %t/no_shards.mlir 2>&1 | FileCheck %s --check-prefix=SHARDS
// RUN: not tensim-opt %t/block_rows.mlir 2>&1 | FileCheck %s --check-prefix=ROWS

// Whatever the pipeline prints can be read back.
// RUN: tensim-opt --level-0 %S/../graphs/language_ops.mlir -o %t/language.mlir
// RUN: tensim-opt %t/language.mlir | diff - %t/language.mlir
// RUN: tensim-opt --level-0 %S/../graphs/vision_ops.mlir -o %t/vision.mlir
// RUN: tensim-opt %t/vision.mlir | diff - %t/vision.mlir

//--- sharded.mlir
// CHECK: #plan.layout<Bfp8, Tile, <L1, WidthSharded, <[<(0, 0), (7, 0)>], height = 32, width = 64, column_major = false>>>
// CHECK: "plan.exp"
#shards = #plan.layout<Bfp8, Tile, <L1, WidthSharded, <[<(0, 0), (7, 0)>], height = 32, width = 64, column_major = false>>>
func.func @sharded(%x: tensor<32x512xbf16, #shards>) -> tensor<32x512xbf16, #shards> {
  %y = "plan.exp"(%x) : (tensor<32x512xbf16, #shards>) -> tensor<32x512xbf16, #shards>
  return %y : tensor<32x512xbf16, #shards>
}

//--- no_shards.mlir
// SHARDS: a memory config has a shard spec if and only if it is sharded
#layout = #plan.layout<BFloat16, Tile, <L1, HeightSharded>>

//--- block_rows.mlir
// ROWS: bfp8 exists only in tiles
#layout = #plan.layout<Bfp8, RowMajor, <Dram, Interleaved>>
