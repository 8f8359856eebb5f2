#include "routing/filter.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>

namespace signalbox::server {
namespace {

using Test = Filter::Test;

/// Null if the request does not ask for this filter.
Value read_wanted(Input& in, const Filter& filter) {
  const auto read = [&]<class T>(const T& /*type*/) {
    return encode(Dialect::camunda, in.find<T>(filter.parameter));
  };
  switch (filter.test) {
    case Test::among:
    case Test::not_among: {
      Variables values;
      for (const auto& text : in.get<std::vector<std::string>>(filter.parameter))
        values[text] = true;
      return values.empty() ? Value() : Value(std::move(values));
    }
    case Test::number_equal:
    case Test::at_least:
    case Test::at_most: return read(std::int64_t{});
    case Test::at:
    case Test::before:
    case Test::after:
    case Test::until:
    case Test::since: return read(TimePoint{});
    case Test::is_set:
    case Test::is_null: return in.flag(filter.parameter) ? Value(true) : Value();
    default: return read(std::string{});
  }
}

std::u32string characters_of(std::string_view text, bool lower_case) {
  auto all = boost::locale::conv::utf_to_utf<char32_t>(text.data(), text.data() + text.size());
  for (char32_t& next : all) {
    if (lower_case && next >= U'A' && next <= U'Z') next += U'a' - U'A';
  }
  return all;
}

// Both are beyond Unicode.
constexpr char32_t any_text = 0x110000;
constexpr char32_t any_character = 0x110001;

std::u32string with_wildcards(std::u32string_view pattern) {
  std::u32string marked;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    switch (pattern[at]) {
      case U'%': marked += any_text; break;
      case U'_': marked += any_character; break;
      case U'\\': marked += pattern[std::min(++at, pattern.size() - 1)]; break;
      default: marked += pattern[at];
    }
  }
  return marked;
}

bool is_like(std::u32string_view text, std::u32string_view pattern) {
  const auto fits = [](char32_t given, char32_t wanted) {
    return wanted == any_character || given == wanted;
  };
  const std::size_t head = pattern.find(any_text);
  if (head == std::u32string_view::npos) return std::ranges::equal(text, pattern, fits);
  if (!std::ranges::equal(text.substr(0, head), pattern.substr(0, head), fits)) return false;
  text.remove_prefix(head);
  pattern.remove_prefix(head + 1);
  while (pattern.find(any_text) != std::u32string_view::npos) {
    const std::u32string_view piece = pattern.substr(0, pattern.find(any_text));
    const auto found = std::ranges::search(text, piece, fits);
    if (found.size() != piece.size()) return false;
    text = {found.end(), text.end()};
    pattern.remove_prefix(piece.size() + 1);
  }
  return text.size() >= pattern.size() &&
         std::ranges::equal(text.substr(text.size() - pattern.size()), pattern, fits);
}

bool passes(Test test, const Value& value, const Value& wanted) {
  if (value.is_null()) return test == Test::is_null || test == Test::not_among;
  switch (test) {
    case Test::unequal: return value != wanted;
    case Test::like:
    case Test::like_in_any_case: {
      const bool any_case = test == Test::like_in_any_case;
      return is_like(characters_of(value.as_string(), any_case),
                     with_wildcards(characters_of(wanted.as_string(), any_case)));
    }
    case Test::among: return wanted.as_object().contains(value.as_string());
    case Test::not_among: return !wanted.as_object().contains(value.as_string());
    case Test::since:
    case Test::at_least: return std::is_gteq(compare(value, wanted));
    case Test::until:
    case Test::at_most: return std::is_lteq(compare(value, wanted));
    case Test::before: return std::is_lt(compare(value, wanted));
    case Test::after: return std::is_gt(compare(value, wanted));
    case Test::is_set: return value != false;
    case Test::is_null: return value == false;
    default: return same_value(value, wanted);
  }
}

}  // namespace

std::optional<Condition> Condition::read(Input& in, const Filter& filter) {
  Value wanted = read_wanted(in, filter);
  if (wanted.is_null()) return std::nullopt;
  return Condition{filter, std::move(wanted)};
}

bool Condition::holds_for(const Value& item) const {
  return passes(filter.test, item.at(filter.field), wanted);
}

std::partial_ordering compare(const Value& left, const Value& right) {
  if (left.is_string() && right.is_string()) {
    return std::string_view{left.get_string()} <=> std::string_view{right.get_string()};
  }
  if (left.is_number() && right.is_number()) {
    return left.to_number<double>() <=> right.to_number<double>();
  }
  return static_cast<int>(right.is_null()) <=> static_cast<int>(left.is_null());
}

}  // namespace signalbox::server
