// The entry points of the ops that several chips run together.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/workload.h"

namespace tensim::kernels {

void expand(const AllGather& params, Expansion& expansion);
void build(const AllGather& params, Workload& workload);
Description describe(const AllGather& params, const OpSpec& op);

void expand(const ReduceScatter& params, Expansion& expansion);
void build(const ReduceScatter& params, Workload& workload);
Description describe(const ReduceScatter& params, const OpSpec& op);

void build(const AllToAll& params, Workload& workload);
Description describe(const AllToAll& params, const OpSpec& op);

void expand(const PointToPoint& params, Expansion& expansion);
void build(const PointToPoint& params, Workload& workload);
Description describe(const PointToPoint& params, const OpSpec& op);

void build(const RingAttention& params, Workload& workload);
Description describe(const RingAttention& params, const OpSpec& op);

void expand(const AllReduce& params, Expansion& expansion);
Description describe(const AllReduce& params, const OpSpec& op);

void expand(const MeshPartition& params, Expansion& expansion);
Description describe(const MeshPartition& params, const OpSpec& op);

}  // namespace tensim::kernels
