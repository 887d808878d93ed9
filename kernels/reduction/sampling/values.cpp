// The host's generator draws the tokens, so they are not those that a card would draw.

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "kernels/reduction/sampling/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {
namespace {

// The place of one of the `count` best scores, among the fewest of those whose chances add up to more than `chance`.
int64_t draw_place(std::span<const float> scores, int64_t count, double chance, double scale, double uniform) {
  std::vector<int64_t> places(scores.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, [&](int64_t a, int64_t b) {
    return is_greater(scores[a], scores[b]) || (!is_greater(scores[b], scores[a]) && a < b);
  });
  std::vector<double> totals;
  for (const int64_t place : std::span(places).first(count))
    totals.push_back((totals.empty() ? 0 : totals.back()) + std::exp((scores[place] - scores[places[0]]) * scale));
  const auto first_above = [&](double total) { return std::upper_bound(totals.begin(), totals.end() - 1, total); };
  const double kept = chance > 0 ? *first_above(chance * totals.back()) : totals.back();
  return places[first_above(uniform * kept) - totals.begin()];
}

}  // namespace

Values compute(const Sampling& params, const Evaluation& call) {
  const Values& scores = call.input();
  const int64_t width = scores.dim(-1);
  // Without a seed, the scores give one, so that the steps of a decoder do not all draw the same numbers.
  const std::span<const float> all(scores.words(), scores.size());
  std::mt19937_64 generator(params.seed != 0 ? params.seed : boost::hash_range(all.begin(), all.end()));
  Values tokens = call.blank();
  for (int64_t user = 0; user < tokens.size(); ++user) {
    const int64_t place =
        draw_place(std::span(scores.words() + user * width, width),
                   std::clamp<int64_t>(call.input(Sampling::Counts).integer(user), 1, kTileSide),
                   call.input(Sampling::Chances).number(user), call.input(Sampling::Scales).number(user),
                   std::ldexp(static_cast<double>(generator() >> 11), -53));
    tokens.words()[user] = integer_word(call.input(Sampling::Tokens).integer(user * width + place), tokens.dtype());
  }
  return tokens;
}

}  // namespace tensim::kernels
