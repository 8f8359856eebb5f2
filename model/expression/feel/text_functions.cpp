#include "model/expression/feel/feel.hpp"
#include "model/expression/feel/number.hpp"
#include "model/expression/pattern.hpp"
#include "model/expression/text.hpp"

#include <algorithm>
#include <array>

namespace signalbox::model::expression::feel {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

std::string_view text_or_nothing(const Call& call, std::size_t index) {
  return call[index].is_null() ? std::string_view{} : call.text(index);
}

Value substring(const Call& call) {
  const std::string_view text = call.text(0);
  const std::size_t size = character_count(text);
  const std::int64_t position = std::max(whole_argument(call, 1), -static_cast<std::int64_t>(size));
  const std::size_t length =
      call.size() > 2 ? static_cast<std::size_t>(std::max<std::int64_t>(whole_argument(call, 2), 0))
                      : nowhere;
  return Value(characters(text, position == 0 ? 0 : index_of_position(position, size), length));
}

Value substring_before(const Call& call) {
  const std::size_t at = find_text(call.text(0), call.text(1));
  return Value(call.text(0).substr(0, at == nowhere ? 0 : at));
}

Value substring_after(const Call& call) {
  const std::size_t at = find_text(call.text(0), call.text(1));
  return at == nowhere ? Value("") : Value(call.text(0).substr(at + call.text(1).size()));
}

Pattern pattern(const Call& call, std::size_t flags) {
  return {call.text(1), text_or_nothing(call, flags), call.budget()};
}

Value join(const Call& call) {
  const std::string_view delimiter = text_or_nothing(call, 1);
  std::string joined{text_or_nothing(call, 2)};
  bool first = true;
  for (const Value& item : call.list(0)) {
    if (item.is_null()) continue;
    if (type_of(item) != Type::string) return nullptr;
    call.budget().spend_on_text(delimiter.size() + item.get_string().size());
    joined.append(std::exchange(first, false) ? "" : delimiter).append(item.get_string());
  }
  return Value(joined.append(text_or_nothing(call, 3)));
}

Value to_number(const Call& call) {
  if (call[0].is_number() && call.size() == 1) return call[0];
  const std::string_view grouping = text_or_nothing(call, 1);
  const std::string_view point = text_or_nothing(call, 2);
  if (grouping.size() > 1 || point.size() > 1 || (!point.empty() && point == grouping))
    return nullptr;
  std::string text{call.text(0)};
  if (!grouping.empty()) std::erase(text, grouping[0]);
  if (!point.empty()) std::ranges::replace(text, point[0], '.');
  const auto read = read_number(text);
  return read ? number::add(*read, 0) : Value();
}

Value to_string_or_null(const Call& call) {
  call.budget().spend_on(call[0]);
  return call[0].is_null() ? Value() : Value(to_string(call[0]));
}

Value decoded(const Call& call) {
  const auto bytes = from_base64(call.text(0));
  return bytes ? Value(narrowed(widened(*bytes))) : Value();
}

constexpr auto table = std::to_array<Builtin>({
    {"string", "from", to_string_or_null},
    {"number", "from, grouping separator?, decimal separator?", to_number},
    {"to json", "value", [](const Call& c) { return Value(to_json(to_plain(c[0]))); }},
    {"from json", "value", [](const Call& c) { return parse_json(c.text(0)); }},
    {"to base64", "value", [](const Call& c) { return Value(to_base64(c.text(0))); }},
    {"from base64", "value", decoded},
    {"substring", "string, start position, length?", substring},
    {"substring before", "string, match", substring_before},
    {"substring after", "string, match", substring_after},
    {"string length", "string",
     [](const Call& c) { return Value(static_cast<std::int64_t>(character_count(c.text(0)))); }},
    {"upper case", "string", [](const Call& c) { return Value(upper_case(c.text(0))); }},
    {"lower case", "string", [](const Call& c) { return Value(lower_case(c.text(0))); }},
    {"trim", "string", [](const Call& c) { return Value(trimmed(c.text(0))); }},
    {"is blank", "string", [](const Call& c) { return Value(trimmed(c.text(0)).empty()); }},
    {"contains", "string, match",
     [](const Call& c) { return Value(find_text(c.text(0), c.text(1)) != nowhere); }},
    {"starts with", "string, match",
     [](const Call& c) { return Value(c.text(0).starts_with(c.text(1))); }},
    {"ends with", "string, match",
     [](const Call& c) { return Value(c.text(0).ends_with(c.text(1))); }},
    {"matches", "input, pattern, flags?",
     [](const Call& c) { return Value(pattern(c, 2).occurs_in(c.text(0))); }},
    {"replace", "input, pattern, replacement, flags?",
     [](const Call& c) { return Value(pattern(c, 3).replace(c.text(0), c.text(2))); }},
    {"split", "string, delimiter",
     [](const Call& c) { return Value(pattern(c, 2).split(c.text(0))); }},
    {"extract", "string, pattern",
     [](const Call& c) { return Value(pattern(c, 2).extract(c.text(0))); }},
    {"string join", "list, delimiter?, prefix?, suffix?", join},
});

}  // namespace

std::span<const Builtin> text_functions() {
  return table;
}

}  // namespace signalbox::model::expression::feel
