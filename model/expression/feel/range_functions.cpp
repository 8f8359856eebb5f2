#include "model/expression/feel/feel.hpp"

#include <array>

namespace signalbox::model::expression::feel {
namespace {

/// An end of a range. One that is not included lies just inside its value.
struct Bound {
  const Value* value;
  int nudge;

  std::partial_ordering operator<=>(const Bound& other) const {
    const std::partial_ordering order = compare(*value, *other.value);
    return std::is_eq(order) ? std::partial_ordering{nudge <=> other.nudge} : order;
  }
  bool operator==(const Bound& other) const { return std::is_eq(*this <=> other); }
};

struct Span {
  Bound start;
  Bound end;
};

Span span_of(const Value& value) {
  const Range range = range_of(value);
  return {{range.start, range.start_included ? 0 : 1}, {range.end, range.end_included ? 0 : -1}};
}

bool before(Span a, Span b) {
  return a.end < b.start;
}

bool meets(Span a, Span b) {
  return a.end == b.start;
}

bool overlaps(Span a, Span b) {
  return !before(a, b) && !before(b, a);
}

bool overlaps_before(Span a, Span b) {
  return a.start < b.start && a.end >= b.start && a.end <= b.end;
}

bool during(Span a, Span b) {
  return a.start >= b.start && a.end <= b.end;
}

bool starts(Span a, Span b) {
  return a.start == b.start && a.end <= b.end;
}

bool finishes(Span a, Span b) {
  return a.end == b.end && a.start >= b.start;
}

bool coincides(Span a, Span b) {
  return a.start == b.start && a.end == b.end;
}

enum class Order : std::uint8_t { as_given, swapped };

template <bool (*relation)(Span, Span), Order order = Order::as_given>
Value relate(const Call& call) {
  const Span first = span_of(call[0]);
  const Span second = span_of(call[1]);
  if ((first.start <=> second.start) == std::partial_ordering::unordered) return nullptr;
  return order == Order::swapped ? relation(second, first) : relation(first, second);
}

constexpr std::string_view ranges = "range1, range2";
constexpr std::string_view points = "point1, point2";
constexpr std::string_view point_first = "point, range";
constexpr std::string_view range_first = "range, point";

/// Rows of one name differ only in what their arguments may be called.
constexpr auto table = std::to_array<Builtin>({
    {"before", ranges, relate<before>},
    {"before", points, relate<before>},
    {"before", point_first, relate<before>},
    {"after", ranges, relate<before, Order::swapped>},
    {"after", points, relate<before, Order::swapped>},
    {"after", point_first, relate<before, Order::swapped>},
    {"meets", ranges, relate<meets>},
    {"met by", ranges, relate<meets, Order::swapped>},
    {"overlaps", ranges, relate<overlaps>},
    {"overlaps before", ranges, relate<overlaps_before>},
    {"overlaps after", ranges, relate<overlaps_before, Order::swapped>},
    {"during", ranges, relate<during>},
    {"during", point_first, relate<during>},
    {"includes", ranges, relate<during, Order::swapped>},
    {"includes", range_first, relate<during, Order::swapped>},
    {"starts", ranges, relate<starts>},
    {"starts", point_first, relate<starts>},
    {"started by", ranges, relate<starts, Order::swapped>},
    {"started by", range_first, relate<starts, Order::swapped>},
    {"finishes", ranges, relate<finishes>},
    {"finishes", point_first, relate<finishes>},
    {"finished by", ranges, relate<finishes, Order::swapped>},
    {"finished by", range_first, relate<finishes, Order::swapped>},
    {"coincides", ranges, relate<coincides>},
    {"coincides", points, relate<coincides>},
});

}  // namespace

std::span<const Builtin> range_functions() {
  return table;
}

}  // namespace signalbox::model::expression::feel
