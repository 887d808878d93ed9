// RUN: tensim-opt --convert-to-ttnn --set-compute-configs --device=n150 %s | FileCheck %s -DFIDELITY=HiFi3 -DWIDE=true
// RUN: tensim-opt --convert-to-ttnn --set-compute-configs --device=p150 %s | FileCheck %s -DFIDELITY=HiFi4 -DWIDE=true
// RUN: tensim-opt --convert-to-ttnn --set-compute-configs --math-fidelity=LoFi --fp32-dest-acc=off %s \
// RUN:   | FileCheck %s -DFIDELITY=LoFi -DWIDE=false

// CHECK: "plan.matmul"{{.*}}<fidelity = [[FIDELITY]], fp32_dest_acc = [[WIDE]], packer_l1_acc = true,
// CHECK: "plan.softmax"{{.*}}<fidelity = [[FIDELITY]], fp32_dest_acc = [[WIDE]], packer_l1_acc = false,
// CHECK: "plan.exp"(%1) :
func.func @arithmetic(%x: tensor<32x32xbf16>) -> tensor<32x32xbf16> {
  %0 = "ttir.matmul"(%x, %x) : (tensor<32x32xbf16>, tensor<32x32xbf16>) -> tensor<32x32xbf16>
  %1 = "ttir.softmax"(%0) <{dimension = 1 : si32}> : (tensor<32x32xbf16>) -> tensor<32x32xbf16>
  %2 = "ttir.exp"(%1) : (tensor<32x32xbf16>) -> tensor<32x32xbf16>
  return %2 : tensor<32x32xbf16>
}
