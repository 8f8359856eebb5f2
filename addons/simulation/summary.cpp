// Combines replications and writes summary.json, both by walking the members of `Summary`.

#include "json_text.hpp"
#include "replication.hpp"

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>

#include <array>
#include <cmath>

namespace signalbox::simulation {

BOOST_DESCRIBE_STRUCT(Spread, (), (mean, min, median, p90, p99, max))
BOOST_DESCRIBE_STRUCT(CaseCounts, (),
                      (arrived, completed, cancelled, stuck, never_started, unfinished))
BOOST_DESCRIBE_STRUCT(ElementFigures, (),
                      (name, type, completed, interrupted, failures, duration, waiting,
                       longest_wait, working, cost))
BOOST_DESCRIBE_STRUCT(ModelFigures, (),
                      (key, name, version, version_tag, started, completed, cycle_time, elements,
                       flows))
BOOST_DESCRIBE_STRUCT(ResourceFigures, (),
                      (name, pool, amount, utilisation, tasks, worked, available, cost))
BOOST_DESCRIBE_STRUCT(StreamFigures, (),
                      (kind, name, thrown, sent, delivered, started, buffered, expired, duplicate,
                       unmatched, lost, repeated, out_of_order, receivers, strays,
                       unmatched_because))
BOOST_DESCRIBE_STRUCT(Stuck, (), (model, element, name, why, instances))
BOOST_DESCRIBE_STRUCT(Mark, (), (at, what))
BOOST_DESCRIBE_STRUCT(Summary, (),
                      (title, parameters, seeds, interrupted, start, span, cases, cycle_time,
                       waiting, working, cost, models, resources, streams, stuck, timeline, notes,
                       charts))

namespace {

template <class T>
concept Described = boost::describe::has_describe_members<T>::value;
template <class T>
concept Keyed = requires { typename T::mapped_type; };

template <class T, class Visit>
void for_each_member(Visit visit) {
  boost::mp11::mp_for_each<boost::describe::describe_members<T, boost::describe::mod_public>>(
      visit);
}

/// Student's t at 97.5%: from a table, and beyond it from its expansion about the normal value.
double student(std::size_t freedom) {
  constexpr std::array few{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228};
  if (freedom <= few.size()) return few.at(freedom - 1);
  const auto n = static_cast<double>(freedom);
  return 1.959964 + (2.372272 / n) + (2.822499 / (n * n)) + (2.555849 / (n * n * n));
}

Estimate estimate_from(const std::vector<const Estimate*>& samples) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const Estimate* sample : samples) {
    if (std::isnan(sample->value)) continue;
    const double step = sample->value - mean;
    mean += step / ++count;
    squares += step * (sample->value - mean);
  }
  if (count == 0) return *samples.front();
  Estimate estimate{mean};
  if (count > 1) {
    estimate.margin =
        student(static_cast<std::size_t>(count) - 1) * std::sqrt(squares / (count - 1) / count);
  }
  return estimate;
}

template <class T>
T combined(const std::vector<const T*>& samples);

/// A count that a replication lacks is 0 there. A version that it never deployed says nothing.
template <Keyed Map>
Map combined_by_key(const std::vector<const Map*>& samples) {
  using Item = typename Map::mapped_type;
  const Item absent{};
  Map all;
  for (const Map* sample : samples) {
    for (const auto& [key, first] : *sample) {
      if (all.contains(key)) continue;
      std::vector<const Item*> items;
      for (const Map* other : samples) {
        if (const auto found = other->find(key); found != other->end())
          items.push_back(&found->second);
      }
      if constexpr (!std::is_same_v<Item, ModelFigures>) items.resize(samples.size(), &absent);
      all[key] = combined(items);
    }
  }
  return all;
}

template <class T>
T combined(const std::vector<const T*>& samples) {
  if constexpr (std::is_same_v<T, Estimate>) {
    return estimate_from(samples);
  } else if constexpr (Keyed<T>) {
    return combined_by_key(samples);
  } else if constexpr (Described<T>) {
    T all;
    for_each_member<T>([&](auto member) {
      std::vector<const std::remove_reference_t<decltype(all.*member.pointer)>*> parts;
      parts.reserve(samples.size());
      for (const T* sample : samples) parts.push_back(&(sample->*member.pointer));
      all.*member.pointer = combined(parts);
    });
    return all;
  } else {
    return *samples.front();
  }
}

Value json_number(double number) {
  if (!std::isfinite(number)) return {};
  const double rounded = std::round(number * 1e6) / 1e6;
  const bool whole = rounded == std::floor(rounded) && std::abs(rounded) < 1e15;
  return whole ? Value(static_cast<std::int64_t>(rounded)) : Value(rounded);
}

template <class T>
Value json_of(const T& part) {
  if constexpr (std::is_same_v<T, Estimate> || std::is_same_v<T, double>) {
    return json_number(part);
  } else if constexpr (Described<T>) {
    Variables object;
    for_each_member<T>([&](auto member) {
      const auto& value = part.*member.pointer;
      object[member.name] = json_of(value);
      if constexpr (requires { value.margin; }) {
        if (!std::isnan(value.margin))
          object[std::string{member.name} + "_margin"] = json_number(value.margin);
      }
    });
    return object;
  } else if constexpr (Keyed<T>) {
    Variables object;
    for (const auto& [key, value] : part) object[key] = json_of(value);
    return object;
  } else if constexpr (std::is_constructible_v<Value, T>) {
    return Value(part);
  } else {
    boost::json::array list;
    for (const auto& item : part) list.push_back(json_of(item));
    return list;
  }
}

}  // namespace

Summary combine(const std::vector<Summary>& replications) {
  std::vector<const Summary*> samples;
  samples.reserve(replications.size());
  for (const Summary& one : replications) samples.push_back(&one);
  return combined(samples);
}

std::string summary_json(const Summary& summary) {
  return pretty_json(json_of(summary));
}

}  // namespace signalbox::simulation
