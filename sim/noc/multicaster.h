// Multicasts. The sender reserves the whole tree of links to its receivers, and the data then crosses each link once.
#pragma once

#include <map>

#include "sim/noc/links.h"
#include "sim/noc/packet.h"

namespace tensim::sim {

// A rectangle of the NoC grid, both corners included. Only its live Tensix receive.
struct NocRectangle {
  NocCoord first;
  NocCoord last;
  auto operator<=>(const NocRectangle&) const = default;
};

struct MulticastTree {
  struct Receiver {
    int node;
    Cycles latency;
  };
  std::vector<Receiver> receivers;
  std::vector<int> links;
  int sender_in = 0;   // The link that data leaves the sender by.
  int sender_out = 0;  // The link that acknowledgements come back by.
  Cycles reservation;
  Cycles round_trip;
};

class Multicaster {
 public:
  Multicaster(const Board& board, const Torus& torus, Links& links, EventQueue& events, PacketPool& pool);

  MulticastTree& tree(NocId noc, NocCoord sender, NocRectangle receivers, bool include_sender);

  void advance(Packet& packet);
  void keep_transfers(std::vector<Transfer>& transfers) { transfers_kept_ = &transfers; }

 private:
  struct Sender {
    PacketList queued;  // Behind the packet that is being sent.
    bool sending = false;
    const MulticastTree* holds = nullptr;  // The path that a linked multicast left reserved.
    Cycles free_at;
  };

  bool reserve(Packet& packet);
  void send(Packet& packet, Sender& sender);
  void free_path(const MulticastTree& tree, Cycles time);

  const Board& board_;
  const Torus& torus_;
  Links& links_;
  EventQueue& events_;
  PacketPool& pool_;
  std::map<std::tuple<NocId, NocCoord, NocRectangle, bool>, MulticastTree> trees_;
  std::map<int, Sender> senders_;
  std::vector<Cycles> path_free_at_;  // By link.
  PacketList refused_;                // Waiting for a path that another sender holds.
  std::vector<Transfer>* transfers_kept_ = nullptr;
};

}  // namespace tensim::sim
