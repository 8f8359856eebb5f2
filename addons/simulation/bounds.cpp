#include "bounds.hpp"

#include "chance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace signalbox::simulation {
namespace {

std::string figure(double number) {
  return fmt::format("{:g}", number);
}

void check_histogram(const Distribution& of, const Spot& at) {
  if (of.cdf.empty() || of.cdf.size() != of.midpoints.size()) {
    at.refuse("as many bin_midpoints as values in cdf, and one or more",
              fmt::format("{} and {}", of.midpoints.size(), of.cdf.size()));
  }
  if (of.cdf.front() < 0 || !std::ranges::is_sorted(of.cdf)) {
    (at / "cdf").refuse("values that rise from 0", "one that falls");
  }
  check_sum(of.cdf.back(), at / "cdf");
}

void check_shape(const Distribution& of, const Spot& at) {
  using enum Distribution::Shape;
  if (of.shape == histogram) return check_histogram(of, at / "histogram_data");
  const Spot values = at / "distribution_params";
  if (!std::isfinite(of.mean + of.spread + of.min + (of.shape == uniform ? of.max : 0))) {
    values.refuse("finite numbers", "one that is not");
  }
  if (of.spread < 0) values.refuse("a spread of 0 or more", figure(of.spread));
  if (of.mean < 0 && (of.shape == lognorm || of.shape == gamma)) {
    values.refuse("a mean of 0 or more", figure(of.mean));
  }
  if (!(of.min <= of.max)) {
    // Older files for Prosimos have the values of SciPy, and are still about.
    values.refuse(of.shape == expon
                      ? "a minimum no greater than the maximum (the values are mean, min and max, "
                        "not SciPy's loc and scale)"
                      : "a minimum no greater than the maximum",
                  fmt::format("{:g} and {:g}", of.min, of.max));
  }
}

void check_options(const std::vector<Attribute::Option>& options, const Spot& at) {
  double sum = 0;
  for_each_at(options, at, [&](const Attribute::Option& option, const Spot& place) {
    check_probability(option.probability, place / "value");
    sum += option.probability;
  });
  check_sum(sum, at);
}

void check_mishap(const Mishap& mishap, const Spot& at) {
  check_probability(mishap.probability, at / "probability");
  check_duration(mishap.by, at / "by");
}

void check_occasion(const Stream& stream, const Spot& at) {
  const auto occasions = std::ranges::count(
      std::array{!stream.reached.empty(), !stream.left.empty(), !stream.follows.empty(),
                 stream.every.has_value(), stream.starts_case},
      true);
  if (occasions > 1) {
    at.refuse("at most one of reached, left, follows, every and starts_case",
              std::to_string(occasions));
  }
  if (stream.every) {
    check_duration(*stream.every, at / "every");
    if (greatest(*stream.every) == Duration::zero()) {
      (at / "every").refuse("a millisecond or more between two", "less");
    }
  }
  if (stream.early.probability > 0 && occasions > 0) {
    (at / "early").refuse("this only on a stream that is timed from its case's arrival", "another");
  }
  if (stream.out_of_order > 0 && stream.follows.empty() && stream.parts < 2) {
    (at / "out_of_order").refuse("follows, or parts, to say what the order is", "neither");
  }
}

}  // namespace

void check_probability(double probability, const Spot& at) {
  const bool within = probability >= 0 && probability <= 1;
  if (!within) at.refuse("a probability from 0 to 1", figure(probability));
}

void check_sum(double probabilities, const Spot& at) {
  constexpr double rounding = 1e-5;
  if (std::abs(probabilities - 1) > rounding) {
    at.refuse("probabilities that sum to 1", figure(probabilities));
  }
}

void check_time(Seconds time, const Spot& at) {
  if (time < Seconds::zero()) at.refuse("no negative duration", figure(time.count()));
  if (!(time <= longest_duration))
    at.refuse("at most 100 years", figure(time.count()) + " seconds");
}

void check_duration(const Distribution& distribution, const Spot& at) {
  check_time(Seconds{distribution.mean}, at / "distribution_params");
  check_time(Seconds{distribution.min}, at / "distribution_params");
  check_shape(distribution, at);
  for_each_at(distribution.midpoints, at / "histogram_data" / "bin_midpoints",
              [](double seconds, const Spot& place) { check_time(Seconds{seconds}, place); });
}

void check_attributes(const std::vector<Attribute>& attributes, const Spot& at) {
  for_each_at(attributes, at, [](const Attribute& attribute, const Spot& place) {
    if (attribute.name.empty()) (place / "name").refuse("a name", "none");
    const Spot values = place / "values";
    if (attribute.type == Attribute::Type::discrete) check_options(attribute.options, values);
    if (attribute.type == Attribute::Type::continuous) check_shape(attribute.distribution, values);
    for (const auto& [from, options] : attribute.transitions) check_options(options, values / from);
  });
}

void check_hours(const std::vector<Period>& periods, const Spot& at) {
  for_each_at(periods, at, [](const Period& period, const Spot& place) {
    const bool fits = period.from.ok() && period.to.ok() &&
                      std::min(period.begin, period.end) >= Duration::zero() &&
                      std::max(period.begin, period.end) <= std::chrono::days{1};
    if (!fits) place.refuse("days of the week and times of day", "others");
  });
  const auto has_hours = [](const Period& one) {
    return one.begin != one.end && one.begin - one.end != std::chrono::days{1};
  };
  if (std::ranges::none_of(periods, has_hours)) {
    at.refuse("a calendar with some hours (for round the clock, name no calendar)", "no hours");
  }
}

void check_rule(const Rule& rule, const Spot& at) {
  for_each_at(rule, at / "rules", [](const std::vector<Comparison>& all, const Spot& list) {
    for_each_at(all, list, [](const Comparison& one, const Spot& place) {
      constexpr std::array known{"=", "==", "!=", "<", "<=", ">", ">=", "in"};
      if (std::ranges::count(known, one.comparison) == 0) {
        (place / "comparison").refuse("one of =, !=, <, <=, >, >= and in", one.comparison);
      }
      const auto* range = one.value.if_array();
      const bool is_range = range != nullptr && range->size() == 2 && number_in(range->front()) &&
                            number_in(range->back());
      if (one.comparison == "in" && !is_range) {
        (place / "value").refuse("[minimum, maximum]", to_json(one.value));
      }
    });
  });
}

void check_stream(const Stream& stream, const Spot& at) {
  constexpr std::uint32_t most_parts = 10'000;
  if (stream.name.empty()) at.refuse("the name of a message, signal or event", "none");
  if (stream.parts < 1 || stream.parts > most_parts) {
    (at / "parts").refuse("1 to 10000", std::to_string(stream.parts));
  }
  check_occasion(stream, at);
  check_probability(stream.probability, at / "probability");
  check_probability(stream.lost, at / "lost");
  check_probability(stream.out_of_order, at / "out_of_order");
  check_duration(stream.delay, at / "delay");
  check_mishap(stream.late, at / "late");
  check_mishap(stream.early, at / "early");
  check_mishap(stream.twice, at / "twice");
  check_attributes(stream.attributes, at / "attributes");
  if (stream.time_to_live) check_time(*stream.time_to_live, at / "time_to_live");
  if (stream.time_to_live && stream.kind == WaitKind::signal) {
    (at / "time_to_live").refuse("none, since a signal is never buffered", "one");
  }
  const bool filters = !stream.business_key.empty() || !stream.correlation_key.empty() ||
                       !stream.variables_equal.empty() || !stream.version_tag.empty() || stream.all;
  if (filters && stream.kind != WaitKind::message) {
    at.refuse(
        "keys, filters and tags on a message only: a signal goes by its name, and an event by its "
        "variables",
        fmt::format("some on a {}", to_string(stream.kind)));
  }
}

}  // namespace signalbox::simulation
