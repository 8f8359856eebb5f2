#include "arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace signalbox::scenario {
namespace {

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream stream{std::string{text}};
  return {std::istream_iterator<std::string>{stream}, {}};
}

}  // namespace

Failure::Failure(std::string_view expected, std::string_view found)
    : std::runtime_error{fmt::format("expected {}, found {}", expected, found)} {}

std::string joined(const std::vector<std::string>& words) {
  std::string text;
  for (const auto& word : words) text += (text.empty() ? "" : ", ") + word;
  return text;
}

Arguments::Arguments(std::string_view name, const Value& value, std::string_view keys)
    : name_{name}, object_{value.if_object()} {
  if (object_ == nullptr) throw Failure{fmt::format("an object for {}", name), to_json(value)};
  const auto known = words_of(keys);
  for (const auto& member : *object_) {
    const std::string key = member.key();
    if (std::ranges::find(known, key) != known.end()) continue;
    throw Failure{fmt::format("a key of {} ({})", name, known.empty() ? "none" : joined(known)),
                  '"' + key + '"'};
  }
}

const Value& Arguments::required(std::string_view key) const {
  if (!has(key)) throw Failure{fmt::format("\"{}\" in {}", key, name_), "none"};
  return object_->at(key);
}

std::string Arguments::required_text(std::string_view key) const {
  const Value& value = required(key);
  if (!value.is_string() && !value.is_number()) refuse(key, "text");
  return to_text(value);
}

std::string_view Arguments::one_of(std::initializer_list<std::string_view> keys) const {
  const auto given = [this](std::string_view key) { return has(key); };
  const auto count = std::ranges::count_if(keys, given);
  if (count == 1) return *std::ranges::find_if(keys, given);
  throw Failure{fmt::format("one of {} in {}", joined({keys.begin(), keys.end()}), name_),
                count == 0 ? "none" : "several"};
}

std::string Arguments::text(std::string_view key) const {
  return has(key) ? required_text(key) : std::string{};
}

std::vector<std::string> Arguments::texts(std::string_view key) const {
  if (!has(key)) return {};
  const Value& value = required(key);
  if (value.is_string()) return {to_text(value)};
  if (!value.is_array() || !std::ranges::all_of(value.get_array(), &Value::is_string)) {
    refuse(key, "a list of texts");
  }
  std::vector<std::string> texts;
  std::ranges::transform(value.get_array(), std::back_inserter(texts), to_text);
  return texts;
}

Variables Arguments::object(std::string_view key) const {
  if (!has(key)) return {};
  if (!required(key).is_object()) refuse(key, "an object");
  return required(key).get_object();
}

std::optional<bool> Arguments::flag(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  if (!required(key).is_bool()) refuse(key, "true or false");
  return required(key).get_bool();
}

std::size_t Arguments::count(std::string_view key) const {
  boost::json::error_code error;
  const auto number = required(key).to_number<std::size_t>(error);
  if (error) refuse(key, "a count");
  return number;
}

void Arguments::refuse(std::string_view key, std::string_view expected) const {
  throw Failure{fmt::format("{} for \"{}\" in {}", expected, key, name_), to_json(required(key))};
}

}  // namespace signalbox::scenario
