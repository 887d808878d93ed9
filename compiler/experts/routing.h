// How many experts a router is expected to touch, for timing without its values.
#pragma once

#include <cstdint>
#include <string>

namespace tensim::compiler::experts {

// Each token picks `chosen` of the experts at random, apart from the other tokens.
struct Routing {
  int64_t tokens = 1;
  int64_t chosen = 1;
  int64_t experts = 1;
  int64_t parts = 1;  // So many chips have an equal number of the experts each.
  double skew = 1;    // How many times its even share of the tokens the most popular expert gets.
};

// The mean number of experts with a token, on whichever chip has most.
double busiest_touched(const Routing& routing);

// "even", or "skewed 2.5 times".
std::string skew_text(const Routing& routing);

}  // namespace tensim::compiler::experts
