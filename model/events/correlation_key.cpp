#include "model/events/correlation_key.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <charconv>

namespace signalbox::model {
namespace {

constexpr char null_mark = '-';

void append_part(std::string& key, std::string_view text) {
  key += std::to_string(text.size());
  key += ':';
  key += text;
}

void append_parameter(std::string& key, std::string_view name, const Value& value) {
  append_part(key, name);
  if (value.is_string()) {
    append_part(key, value.get_string());
  } else if (value.is_null()) {
    key += null_mark;
  } else {
    append_part(key, to_text(value));
  }
}

std::string_view take_part(std::string_view& key) {
  std::size_t length = 0;
  const char* const colon = std::from_chars(key.begin(), key.end(), length).ptr;
  const std::string_view rest{std::min(colon + 1, key.end()), key.end()};
  key = rest.substr(std::min(length, rest.size()));
  return rest.substr(0, length);
}

}  // namespace

std::string correlation_key(const Variables& values) {
  boost::container::small_vector<const Variables::value_type*, 8> sorted;
  for (const auto& member : values) sorted.push_back(&member);
  std::ranges::sort(sorted, {}, [](const auto* member) { return std::string_view{member->key()}; });
  std::string key;
  for (const auto* member : sorted) append_parameter(key, member->key(), member->value());
  return key;
}

bool correlation_key(const Variables& values, std::span<const std::string> sorted_names,
                     std::string& out) {
  out.clear();
  for (const std::string& name : sorted_names) {
    const Value* value = values.if_contains(name);
    if (value == nullptr) return false;
    append_parameter(out, name, *value);
  }
  return true;
}

std::vector<std::string> parameter_names(std::string_view key) {
  std::vector<std::string> names;
  while (!key.empty()) {
    names.emplace_back(take_part(key));
    take_part(key);
  }
  return names;
}

Variables parameters(std::string_view key) {
  Variables values;
  while (!key.empty()) {
    Value& value = values[take_part(key)];
    const bool is_null = key.starts_with(null_mark);
    const std::string_view text = take_part(key);
    if (!is_null) value = text;
  }
  return values;
}

}  // namespace signalbox::model
