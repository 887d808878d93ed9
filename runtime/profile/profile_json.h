// The fields of a Profile, listed so that it can pass between processes and be saved.
#pragma once

#include "runtime/profile/op_json.h"
#include "runtime/profile/profile.h"
#include "runtime/profile/run_stats_json.h"

namespace tensim::compiler {
BOOST_DESCRIBE_STRUCT(Source, (), (name, location, origins, labels))
BOOST_DESCRIBE_STRUCT(HostOp, (), (ttnn_op, source))
BOOST_DESCRIBE_STRUCT(GraphText, (), (name, text, generated))
BOOST_DESCRIBE_STRUCT(Override, (),
                      (match, memory, sharding, grid, variant, config, dtype, weight_dtype, fidelity, fp32_dest_acc,
                       kernel_file, kernel))
BOOST_DESCRIBE_STRUCT(CompileOptions, (),
                      (const_eval, weight_dtype, fidelity, fp32_dest_acc, level, dtype, disabled_fusions, overrides,
                       mesh, rings, ttnn_fidelity, kv_dtype, expert_skew))
}  // namespace tensim::compiler

namespace tensim::runtime {
BOOST_DESCRIBE_STRUCT(BoardSummary, (), (name, architecture, grid, clock_mhz, dram_size, config, chips))
BOOST_DESCRIBE_STRUCT(Simulation, (), (spec, name, detail, checked_against_silicon, kernel_ns, stats))
BOOST_DESCRIBE_STRUCT(ProfiledOp, (),
                      (simulation, ttnn_op, source, start_ns, gap_ns, bound, id, reads, fusions, l1_scratch,
                       approximation))
BOOST_DESCRIBE_STRUCT(HeldTensor, (), (name, address, size, first, last))
BOOST_DESCRIBE_STRUCT(HostTransfer, (), (size, ns))
BOOST_DESCRIBE_STRUCT(FirstIteration, (), (upload, const_eval_ns, device_ops, host_ops))
BOOST_DESCRIBE_STRUCT(Profile, (),
                      (model, author, board, mesh, options, traced, total_ns, kernel_ns, inputs, outputs, batch,
                       ops_evaluated_once, dram_peak, planned_l1_peak, pcc, first_iteration, simulations, ops, host_ops,
                       l1_tensors, graph, dram_weights, dram_state, notes))
}  // namespace tensim::runtime
