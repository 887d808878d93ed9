#include "sim/fabric/fabric_packet.h"

namespace tensim::sim {

void Mailbox::send(DataMover& sender, const FabricPacket& packet, TokenQueue* credits) {
  while (!under_way_.empty() && under_way_.front().opened) under_way_.pop_front();
  Envelope& envelope = under_way_.emplace_back(*this, Letter{packet, credits, sender.position()});
  sender.noc_async_write(NocAddress::in_l1(at_), packet.payload() + header_, &envelope);
}

void Mailbox::Envelope::arrive(Cycles time) {
  opened = true;
  to->put(letter, time);
}

void Mailbox::put(const Letter& letter, Cycles time) {
  letters_.push_back(letter);
  arrived_.post(1, time);
}

Mailbox::Letter Mailbox::take() {
  const Letter letter = letters_.front();
  letters_.pop_front();
  return letter;
}

Kernel Connection::send(DataMover& core, FabricPacket packet) {
  co_await core.take_credit(credits_);
  core.spend(each_);
  to_->send(core, packet, &credits_);
}

}  // namespace tensim::sim
