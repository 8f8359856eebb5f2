#include "model/events/registry.hpp"

#include "model/encoding.hpp"
#include "model/refusal.hpp"
#include "model/xml/document.hpp"
#include "model/xml/text.hpp"
#include "model/xml/xpath.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace signalbox::model {
namespace {

using Type = EventField::Type;

template <class Number>
std::optional<Number> read_number(std::string_view text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

/// A number as it is, or the number that a text spells.
std::optional<Value> as_number(const Value& value) {
  if (value.is_number()) return value;
  if (!value.is_string()) return std::nullopt;
  std::string_view text = trimmed(value.get_string());
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (const auto whole = read_number<std::int64_t>(text)) return Value(*whole);
  const auto real = read_number<double>(text);
  if (real && std::isfinite(*real)) return Value(*real);
  return std::nullopt;
}

std::optional<Value> as_integer(const Value& value) {
  auto number = as_number(value);
  if (!number || number->is_int64()) return number;
  // From here up, a double may be the rounding of another whole number.
  if (number->is_double() && std::abs(number->get_double()) >= 0x1p53) return std::nullopt;
  boost::json::error_code inexact;
  const auto whole = number->to_number<std::int64_t>(inexact);
  if (inexact) return std::nullopt;
  return Value(whole);
}

std::optional<Value> as_real(const Value& value) {
  const auto number = as_number(value);
  if (!number) return std::nullopt;
  Value real(number->to_number<double>());
  if (!same_value(real, *number)) return std::nullopt;
  return real;
}

std::optional<Value> as_boolean(const Value& value) {
  if (value.is_bool()) return value;
  if (!value.is_string()) return std::nullopt;
  const std::string_view text = trimmed(value.get_string());
  if (boost::iequals(text, "true")) return Value(true);
  if (boost::iequals(text, "false")) return Value(false);
  return std::nullopt;
}

Value in_declared_type(const Value& value, const EventField& field, std::string_view event) {
  if (value.is_null()) return value;
  const auto required = [&](std::optional<Value> converted, std::string_view expected) {
    if (converted) return *std::move(converted);
    throw refusal(ErrorCode::invalid_argument,
                  "event '{}': expected {} in the field '{}', found {}", event, expected,
                  field.name, excerpt(to_text(value)));
  };
  switch (field.type) {
    case Type::string: return value.is_string() ? value : Value(to_text(value));
    case Type::integer:
    case Type::long_integer: return required(as_integer(value), "a whole number");
    case Type::real: return required(as_real(value), "a number that a double can hold");
    case Type::boolean: return required(as_boolean(value), "true or false");
    case Type::json: break;
  }
  return value;
}

/// The first child of each name: its text, or its own children if it has some.
Variables fields_of(const xml::Element& element) {
  Variables fields;
  for (const xml::Element& child : element.children) {
    fields.emplace(child.name,
                   child.children.empty() ? Value(child.text) : Value(fields_of(child)));
  }
  return fields;
}

Value read_xml_body(std::string_view body) {
  xml::Malformed fault;
  if (const auto document = xml::parse(body, fault)) return fields_of(document->root);
  throw refusal(ErrorCode::invalid_argument, "line {}: {}", fault.line, fault.message);
}

Value read_json_body(std::string_view body) {
  Value value = parse_json(body);
  if (value.is_object()) return value;
  throw refusal(ErrorCode::invalid_argument, "expected a JSON object, found {}",
                excerpt(trimmed(body)));
}

/// Empty if the body has none.
std::string detect_key(const ChannelDefinition& channel, std::string_view body, const Value& read) {
  using Detection = ChannelDefinition::Detection;
  const std::string& argument = channel.detection_argument;
  if (channel.detection == Detection::fixed) return argument;
  if (channel.detection == Detection::xpath) return xml::xpath_text(body, argument);
  boost::json::error_code absent;
  const Value* key = channel.detection == Detection::field ? read.get_object().if_contains(argument)
                                                           : read.find_pointer(argument, absent);
  return key == nullptr || key->is_null() || key->is_structured() ? "" : to_text(*key);
}

std::string_view xml_name(std::string_view name) {
  if (xml::is_name(name)) return name;
  throw refusal(ErrorCode::invalid_argument,
                "expected an event key or field name that can name an XML element, found {}",
                excerpt(name));
}

std::string xml_body(std::string_view root, const Variables& fields) {
  std::string children;
  for (const auto& [name, value] : fields) {
    if (value.is_null()) continue;
    children += fmt::format("<{0}>{1}</{0}>", xml_name(name), xml::escaped(to_text(value)));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?><{0}>{1}</{0}>)", xml_name(root),
                     children);
}

}  // namespace

const EventField* EventDefinition::field(std::string_view wanted) const {
  const auto found = std::ranges::find(fields, wanted, &EventField::name);
  return found == fields.end() ? nullptr : &*found;
}

Variables EventDefinition::typed(const Variables& payload, const Variables& headers) const {
  Variables result;
  result.reserve(std::min(fields.size(), payload.size() + headers.size()));
  for (const EventField& declared : fields) {
    if (declared.full_payload) {
      result.emplace(declared.name, payload);
      continue;
    }
    const Value* value =
        declared.header || declared.meta ? headers.if_contains(declared.name) : nullptr;
    if (value == nullptr) value = payload.if_contains(declared.name);
    if (value != nullptr) result.emplace(declared.name, in_declared_type(*value, declared, key));
  }
  return result;
}

Variables EventDefinition::correlation(const Variables& payload) const {
  Variables result;
  for (const EventField& declared : fields) {
    if (!declared.correlates) continue;
    if (const Value* value = payload.if_contains(declared.name))
      result.emplace(declared.name, *value);
  }
  return result;
}

DecodedEvent ChannelDefinition::decode(std::string_view body) const {
  try {
    Value read = format == Format::xml ? read_xml_body(body) : read_json_body(body);
    std::string event_key = detect_key(*this, body, read);
    if (event_key.empty()) {
      throw refusal(ErrorCode::invalid_argument, "expected an event key at '{}', found none",
                    detection_argument);
    }
    return {std::move(event_key), std::move(read.get_object())};
  } catch (const Error& error) {
    throw refusal(error.code(), "the body on channel '{}': {}", key, error.message());
  }
}

WireEvent ChannelDefinition::encode(const EventDefinition& event, const Variables& payload) const {
  WireEvent wire;
  Variables body;
  for (const EventField& declared : event.fields) {
    const Value* value = payload.if_contains(declared.name);
    if (value == nullptr || declared.meta || declared.full_payload) continue;
    (declared.header ? wire.headers : body).emplace(declared.name, *value);
  }
  wire.body = format == Format::xml ? xml_body(event.key, body) : to_json(std::move(body));
  return wire;
}

}  // namespace signalbox::model
