// Each collective, on whole tiles and on parts of them.
!t = tensor<128x256xbf16>
!s = tensor<8x20xbf16>
func.func @main(%x: tensor<256x1024xbf16> {ttir.sharding = array<i64: 0, 1>}, %small: !s)
    -> (tensor<256x256xbf16>, !t, tensor<128x64xbf16>, tensor<32x1024xbf16>, !t, tensor<64x256xbf16>, !s, tensor<8x80xbf16>)
    attributes {ttir.mesh = array<i64: 2, 4>} {
  %own = "ttir.to_local"(%x) <{sharding = array<i64: 0, 1>}> : (tensor<256x1024xbf16>) -> !t
  %0 = "ttir.all_gather"(%own) <{all_gather_dim = 0, cluster_axis = 0}> : (!t) -> tensor<256x256xbf16>
  %1 = "ttir.all_reduce"(%own) <{cluster_axis = 1}> : (!t) -> !t
  %2 = "ttir.reduce_scatter"(%own) <{cluster_axis = 1, scatter_dim = 1}> : (!t) -> tensor<128x64xbf16>
  %3 = "ttir.all_to_all"(%own) <{split_dim = 0, concat_dim = 1, cluster_axis = 1}> : (!t) -> tensor<32x1024xbf16>
  %4 = "ttir.collective_permute"(%own) <{source_target_pairs = array<i64: 1, 0, 0, 3>}> : (!t) -> !t
  %5 = "ttir.mesh_partition"(%own) <{dim = 0, cluster_axis = 0}> : (!t) -> tensor<64x256xbf16>
  %6 = "ttir.all_reduce"(%small) <{cluster_axis = 1}> : (!s) -> !s
  %7 = "ttir.all_gather"(%small) <{all_gather_dim = 1, cluster_axis = 1}> : (!s) -> tensor<8x80xbf16>
  return %0, %1, %2, %3, %4, %5, %6, %7
      : tensor<256x256xbf16>, !t, tensor<128x64xbf16>, tensor<32x1024xbf16>, !t, tensor<64x256xbf16>, !s, tensor<8x80xbf16>
}
