// RUN: tensim-opt %s | FileCheck %s --implicit-check-not=func.func --implicit-check-not=mesh_shard

// CHECK: func.func @main(%arg0: tensor<4xf32> {ttcore.novelty = #ttcore<novelty size = tensor<4xf32>>})
// CHECK-NEXT: %[[WEIGHT:.*]] = "ttir.constant"() <{value = dense_resource<left_out>
// CHECK-NEXT: %[[ONCE:.*]] = "ttir.multiply"(%arg0, %[[WEIGHT]])
// CHECK-NEXT: %[[TWICE:.*]] = "ttir.multiply"(%[[ONCE]], %[[WEIGHT]])
// CHECK-NEXT: return %[[TWICE]]
module @model attributes {ttcore.meshes = #ttcore.meshes<[<"mesh" = 1x2>]>} {
  ttcore.device_module {
    builtin.module @model {
      ttcore.device @default_device = <workerGrid = #ttcore.grid<8x8>, chipIds = [0]>
      func.func private @scale(%x: tensor<4xf32>, %w: tensor<4xf32>) -> tensor<4xf32> {
        %y = "ttir.multiply"(%x, %w) {xla.hint = #other.hint<"any">} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
        return %y : tensor<4xf32>
      }
      func.func @main(%x: tensor<4xf32> {ttcore.novelty = #ttcore<novelty size = tensor<4xf32>>}) -> tensor<4xf32> {
        %local = "ttir.mesh_shard"(%x) <{shard_type = #ttcore.shard_type<identity>}>
            : (tensor<4xf32>) -> tensor<4xf32, #ttcore.tensor_mesh<"mesh">>
        %w = "ttir.constant"() <{value = dense_resource<left_out> : tensor<4xf32>}> : () -> tensor<4xf32>
        %same = "ttir.identity"(%local) : (tensor<4xf32, #ttcore.tensor_mesh<"mesh">>) -> tensor<4xf32>
        %once = call @scale(%same, %w) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
        %twice = call @scale(%once, %w) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
        return %twice : tensor<4xf32>
      }
    }
  }
  ttcore.cpu_module {
    builtin.module {
      func.func @on_the_host() {
        "ttir.unheard_of"() : () -> ()
        return
      }
    }
  }
}
