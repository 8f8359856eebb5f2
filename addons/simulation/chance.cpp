#include "chance.hpp"

// Unlike the standard's, these distributions give the same numbers with every compiler.
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace signalbox::simulation {

Chance::Chance(std::uint64_t seed, std::string_view purpose, std::string_view subject)
    : state_{seed} {
  for (const std::string_view text : {purpose, subject}) {
    state_ = (*this)();
    for (const unsigned char letter : text) state_ = (*this)() ^ letter;
  }
}

Chance::result_type Chance::operator()() {
  std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15U;
  mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
  return mixed ^ (mixed >> 31U);
}

double Chance::share() {
  return static_cast<double>((*this)() >> 11U) * 0x1.0p-53;
}

std::size_t Chance::pick(std::span<const double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (total <= 0) return (*this)() % weights.size();
  double rest = share() * total;
  std::size_t picked = 0;
  for (std::size_t at = 0; at < weights.size() && rest >= 0; ++at) {
    if (weights[at] > 0) picked = at;
    rest -= weights[at];
  }
  return picked;
}

double Chance::unbounded(const Distribution& distribution) {
  using enum Distribution::Shape;
  const bool certain =
      distribution.spread == 0 || (distribution.shape != norm && distribution.mean == 0);
  switch (distribution.shape) {
    case fix: return distribution.mean;
    case uniform: return distribution.min + (share() * (distribution.max - distribution.min));
    case expon: {
      // Prosimos takes a mean below the minimum as the mean of what is added to it.
      const double scale = distribution.mean < distribution.min
                               ? distribution.mean
                               : distribution.mean - distribution.min;
      return distribution.min + (scale * boost::random::exponential_distribution<>{}(*this));
    }
    case norm:
      return distribution.mean +
             (distribution.spread * boost::random::normal_distribution<>{}(*this));
    case lognorm: {
      if (certain) return distribution.mean;
      const double variance =
          std::log1p(distribution.spread / (distribution.mean * distribution.mean));
      const double deviation = std::sqrt(variance) * boost::random::normal_distribution<>{}(*this);
      return distribution.mean * std::exp(deviation - (variance / 2));
    }
    case gamma:
      if (certain) return distribution.mean;
      return boost::random::gamma_distribution<>{
          distribution.mean * distribution.mean / distribution.spread,
          distribution.spread / distribution.mean}(*this);
    case histogram: break;
  }
  const auto bin = std::lower_bound(distribution.cdf.begin(), distribution.cdf.end() - 1, share());
  return distribution.midpoints[static_cast<std::size_t>(bin - distribution.cdf.begin())];
}

double Chance::number(const Distribution& distribution) {
  if (distribution.shape == Distribution::Shape::fix) return distribution.mean;
  const auto fits = [&](double drawn) {
    return drawn >= distribution.min && drawn <= distribution.max;
  };
  constexpr int most_draws = 100;
  for (int draw = 0; draw < most_draws; ++draw) {
    if (const double drawn = unbounded(distribution); fits(drawn)) return drawn;
  }
  if (fits(distribution.mean)) return distribution.mean;
  return std::isinf(distribution.max) ? distribution.min
                                      : std::midpoint(distribution.min, distribution.max);
}

Duration Chance::time(const Distribution& distribution) {
  return rounded(Seconds{number(distribution)});
}

Duration greatest(const Distribution& distribution) {
  constexpr double far_tail = 20;
  const auto& [shape, mean, spread, min, max, cdf, midpoints] = distribution;
  if (shape == Distribution::Shape::fix) return rounded(Seconds{mean});
  if (shape == Distribution::Shape::uniform) return rounded(Seconds{max});
  if (!midpoints.empty()) return rounded(Seconds{std::ranges::max(midpoints)});
  const double deviation = shape == Distribution::Shape::norm ? spread : std::sqrt(spread);
  return rounded(Seconds{std::min(max, min + (far_tail * (mean + deviation)))});
}

const Value& Chance::option(const std::vector<Attribute::Option>& options) {
  double rest = share();
  for (const Attribute::Option& one : options) {
    rest -= one.probability;
    if (rest < 0) return one.value;
  }
  return std::ranges::max_element(options, {}, &Attribute::Option::probability)->value;
}

Value Chance::value(const Attribute& attribute, std::uint64_t sequence, const Value* present) {
  switch (attribute.type) {
    case Attribute::Type::discrete: return option(attribute.options);
    case Attribute::Type::continuous: return number(attribute.distribution);
    case Attribute::Type::sequence: return static_cast<std::int64_t>(sequence);
    case Attribute::Type::markov: break;
  }
  if (present == nullptr) return {};
  const auto from = attribute.transitions.find(to_text(*present));
  return from != attribute.transitions.end() ? option(from->second) : *present;
}

}  // namespace signalbox::simulation
