// A board as the simulator sees it: its chips' floor plan and constants, after harvesting, and their mesh.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace tensim::sim {

enum class TileKind : uint8_t { Router, Tensix, Dram, Ethernet, Pcie, Management, Security, Cpu };

// What a position of the floor plan does on this board.
enum class TileUse : uint8_t {
  Active,     // A worker in the compute grid, or a live tile of another kind.
  Spare,      // A live Tensix outside a compute grid that was made smaller.
  Dispatch,   // A Tensix that runs fast dispatch.
  Harvested,  // Switched off. It still routes.
};

struct FloorTile {
  TileKind kind = TileKind::Router;
  TileUse use = TileUse::Active;
  std::string label;  // As in the chip file: "T", "D3", "E12".
};

struct DramBank {
  std::array<NocCoord, 2> endpoint;  // By NoC.
  LogicalCore reader;                // The core that DRAM-sharded ops pair with this bank.
};

struct DramConfig {
  std::vector<DramBank> banks;  // Harvested banks are left out.
  Bytes bank_size;
  Bytes alignment;
  double bank_gb_per_s = 0;  // Peak.
  double efficiency = 0;     // The share of the peak that refresh leaves.
  Cycles read_latency;
  Cycles write_latency;
  Cycles read_spacing;  // The least time that a bank spends on one request.
  Cycles write_spacing;
  Cycles partial_write;  // The same for a write shorter than the alignment, which must read first.
  Cycles turnaround;     // Between a read and a write.
  Bytes read_queue;      // Data that can wait between a bank and its NoC endpoint.
  Bytes write_queue;
  bool rows_through_scratch = false;  // Even aligned rows reach a shard by way of a scratch page.
};

struct NocConfig {
  Bytes flit;
  Bytes max_packet;
  BytesPerCycle link_rate;
  BytesPerCycle l1_read_rate;  // At which an L1 answers other cores' reads.
  Cycles hop;
  Cycles interface;        // Into the first router and out of the last.
  Cycles l1_read_spacing;  // The least time that it spends on one.
  Cycles l1_read_latency;
  Cycles l1_write_latency;
  double buffer_flits = 0;             // What a blocked packet can leave in each router.
  int router_requests = 0;             // Read requests that can wait in each router,
  int endpoint_requests = 0;           // and at the memory that they ask.
  double interleaving = 0;             // How much a packet slows one that is already on its link: 0 to 1.
  Cycles channel_handover;             // From one packet letting a channel go to a waiting one taking it.
  Cycles multicast_setup;              // To reserve a multicast's path,
  Cycles multicast_hop;                // and more for each hop to its farthest receiver.
  Cycles multicast_ack;                // To take in each receiver's acknowledgement.
  double multicast_release_share = 0;  // Of a path's cost, paid in letting it go. It slows only a stream of multicasts.
  double linked_ack_share = 0;  // Of the time that its acknowledgements take, what a linked packet adds to its length.
  bool flag_can_overtake = false;  // A semaphore's multicast may pass the data that was issued before it.
};

// Costs of the calls that a data-movement RISC makes.
struct RiscConfig {
  Cycles read_issue;
  Cycles write_issue;
  Cycles multicast_issue;
  Cycles barrier;
  Cycles buffer_call;  // Any of reserve_back, push_back, wait_front and pop_front.
  Cycles semaphore_call;
};

struct ComputeEngineConfig {
  BytesPerCycle unpack_rate;         // One unpacker.
  BytesPerCycle dual_unpack_rate;    // Both together.
  BytesPerCycle matmul_unpack_rate;  // Both, in the order that a matmul needs its tiles.
  BytesPerCycle pack_rate;
  BytesPerCycle accumulating_pack_rate;  // When the packer adds to what is in L1.
  Cycles unpack_overhead;                // Issuing one tile's unpack.
  Cycles pack_overhead;
  Cycles matmul_phase;     // One fidelity phase of a 32x32x32 product.
  Cycles matmul_overhead;  // Swapping source banks after each product.
  Cycles matmul_issue;     // The unpacker's software, for each step along K of a subblock.
  Cycles eltwise_phase;    // One phase of an elementwise op on a tile.
  Cycles math_overhead;    // Issuing any other tile op.
  Cycles reduce_row;       // Transposes that a reduction along rows adds to each tile.
  Cycles transpose;        // A tile's transpose.
  Cycles tilize_unpack;    // For a bfloat16 tile.
  Cycles untilize_pack;    // For a bfloat16 tile,
  Cycles untilize_block;   // and for each block of up to a Dst of tiles.
  Cycles untilize_row;     // To pack a single row of each tile in Dst.
  Cycles tilize_face;      // When pooling.
  Cycles dst_handover;     // To pass half of Dst from math to pack, or back.
  Cycles buffer_call;
  Cycles reconfigure;          // To switch to another kind of tile op.
  Cycles first_use;            // Instruction-cache misses on the first use of each kind.
  int dst_tiles = 0;           // With 16-bit values.
  bool hifi4_erratum = false;  // HiFi4 can give wrong results with a 32-bit Dst.
};

struct LaunchConfig {
  Cycles skew;         // Between the first and the last core of the grid seeing "go".
  Cycles late_start;   // Of some cores, if the op follows the last with no pause.
  Cycles brisc_start;  // From "go" to a kernel's first useful instruction.
  Cycles ncrisc_start;
  Cycles compute_start;
  Cycles finish;  // From a kernel's last useful instruction to its end.
};

enum class DispatchCores : uint8_t { Row, Column, Ethernet };

struct DispatchConfig {
  double kernel_gap_ns = 0;                 // Between kernels, when the next is already queued.
  double prepare_ns = 0;                    // The dispatcher's time to send an op's kernels and buffers,
  double prepare_per_core_ns = 0;           // and each core's own arguments.
  int64_t ops_ahead = 0;                    // How many ops it can send before their turn.
  double host_enqueue_ns = 0;               // The host's time for one op without trace.
  double trace_start_ns = 0;                // The host's time to start a trace.
  std::vector<DispatchCores> core_choices;  // What TTNN can be asked to dispatch on.
};

struct PcieConfig {
  double to_device_gb_per_s = 0;
  double from_device_gb_per_s = 0;
  double latency_ns = 0;
};

// The links between chips, and the fabric: the routers that run on their Ethernet tiles.
struct EthernetConfig {
  std::vector<NocCoord> tiles;  // By channel. Empty if the board's file does not describe its Ethernet.
  double gb_per_s = 0;          // Of one link, each way.
  Bytes frame;                  // The most data in one frame,
  Bytes frame_overhead;         // and what each adds on the wire.
  Cycles latency;               // From the end of a packet on the wire until the far router sees it.
  Bytes payload;                // The most data in one packet of the fabric,
  Bytes header;                 // and what each adds.
  int processors = 0;           // With one, a router's sending and receiving take turns.
  int sender_slots = 0;         // Packets that a router holds for its client,
  int receiver_slots = 0;       // and from its link.
  Cycles send;                  // A router's time for each packet,
  Cycles receive;
  Cycles forward;  // more for one that goes on,
  Cycles ring;     // and what keeping a ring free of deadlock adds to each of those.
  Cycles client;   // A kernel's time to hand a packet over.
  Cycles mux;      // The same for a core that merges several workers' packets.
  Cycles connect;  // To open a connection, or to close it.
};

struct MeshConfig {
  MeshShape shape;
  int links = 0;                // Between neighbours, less those that dispatch keeps.
  std::array<bool, 2> wraps{};  // By axis: its last chip is cabled to its first.
  int host_chips = 1;           // Those with PCIe.
};

// Cycle costs that kernels look up by name.
using CostTable = std::map<std::string, Cycles, std::less<>>;

struct Board {
  std::string name;
  std::string description;
  std::string architecture;  // As device profiles spell it: "wormhole_b0" or "blackhole".
  double clock_mhz = 0;
  std::string config;  // Its file, merged over those that it extends. parse_board makes the board again from it.

  GridSize noc_size;
  std::vector<FloorTile> tiles;  // Row by row.
  GridSize grid;                 // The cores that ops may use.
  GridSize largest_grid;
  std::vector<int> worker_columns;  // NoC x of each logical x.
  std::vector<int> worker_rows;

  Bytes l1_size;
  Bytes l1_reserved;
  Bytes l1_alignment;
  int max_circular_buffers = 0;

  NocConfig noc;
  DramConfig dram;
  RiscConfig risc;
  ComputeEngineConfig compute;
  LaunchConfig launch;
  DispatchConfig dispatch;
  PcieConfig pcie;
  EthernetConfig ethernet;
  MeshConfig mesh;
  CostTable sfpu;   // For one tile, by function.
  CostTable steps;  // Steps of kernels' software, such as working out a page's address.

  [[nodiscard]] const FloorTile& tile(NocCoord at) const { return tiles.at(at.y * noc_size.x + at.x); }
  [[nodiscard]] NocCoord position(LogicalCore core) const { return {worker_columns[core.x], worker_rows[core.y]}; }
  [[nodiscard]] double to_ns(Cycles time) const { return time.count * 1000 / clock_mhz; }
  [[nodiscard]] Bytes l1_free() const { return l1_size - l1_reserved; }
  [[nodiscard]] Bytes dram_size() const { return dram.bank_size * std::ssize(dram.banks); }
  [[nodiscard]] double dram_gb_per_s() const { return dram.bank_gb_per_s * static_cast<double>(dram.banks.size()); }

  // The same board with ops confined to the first `smaller` cores. Throws if the board has too few.
  [[nodiscard]] Board with_grid(GridSize smaller) const;
};

// The built-in boards.
std::vector<std::string> board_names();

// A built-in board's name, or the path of a JSON file. Throws an Error that names the file and the field at fault.
Board load_board(std::string_view name_or_path);
Board parse_board(std::string_view config, const std::string& origin);

}  // namespace tensim::sim
