#include <signalbox/value.hpp>

#include "model/encoding.hpp"
#include "model/events/secrets.hpp"
#include "model/json.hpp"
#include "model/refusal.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>

namespace signalbox {
namespace {

namespace json = boost::json;

/// Builds a value as Boost.JSON's own handler does, but reads each double from its text, since
/// Boost.JSON rounds inexactly.
class ExactHandler {
 public:
  using Text = json::string_view;
  using Fault = json::error_code;

  static constexpr std::size_t max_object_size = json::object::max_size();
  static constexpr std::size_t max_array_size = json::array::max_size();
  static constexpr std::size_t max_key_size = json::string::max_size();
  static constexpr std::size_t max_string_size = json::string::max_size();

  Value release() { return stack_.release(); }

  bool on_document_begin(Fault& /*fault*/) { return stack_.reset(), true; }
  static bool on_document_end(Fault& /*fault*/) { return true; }
  static bool on_object_begin(Fault& /*fault*/) { return true; }
  bool on_object_end(std::size_t size, Fault& /*fault*/) { return stack_.push_object(size), true; }
  static bool on_array_begin(Fault& /*fault*/) { return true; }
  bool on_array_end(std::size_t size, Fault& /*fault*/) { return stack_.push_array(size), true; }
  bool on_key_part(Text part, std::size_t /*size*/, Fault& /*fault*/) {
    return stack_.push_chars(part), true;
  }
  bool on_key(Text rest, std::size_t /*size*/, Fault& /*fault*/) {
    return stack_.push_key(rest), true;
  }
  bool on_string_part(Text part, std::size_t /*size*/, Fault& /*fault*/) {
    return stack_.push_chars(part), true;
  }
  bool on_string(Text rest, std::size_t /*size*/, Fault& /*fault*/) {
    return stack_.push_string(rest), true;
  }
  // Numbers come in parts only when the input does.
  static bool on_number_part(Text /*part*/, Fault& /*fault*/) { return true; }
  bool on_int64(std::int64_t number, Text /*text*/, Fault& /*fault*/) {
    return stack_.push_int64(number), true;
  }
  bool on_uint64(std::uint64_t number, Text /*text*/, Fault& /*fault*/) {
    return stack_.push_uint64(number), true;
  }
  bool on_double(double rough, Text text, Fault& fault) {
    double exact = 0;
    const bool out_of_range = std::from_chars(text.begin(), text.end(), exact).ec != std::errc{};
    if (out_of_range && std::abs(rough) > 1) {
      fault = json::error::exponent_overflow;
      return false;
    }
    return stack_.push_double(exact), true;
  }
  bool on_bool(bool truth, Fault& /*fault*/) { return stack_.push_bool(truth), true; }
  bool on_null(Fault& /*fault*/) { return stack_.push_null(), true; }
  static bool on_comment_part(Text /*part*/, Fault& /*fault*/) { return true; }
  static bool on_comment(Text /*rest*/, Fault& /*fault*/) { return true; }

 private:
  std::array<unsigned char, 1024> room_{};
  json::value_stack stack_{{}, room_.data(), room_.size()};
};

struct TooDeep : model::TextFault {
  using TextFault::TextFault;
};

/// Empty unless it is one of the slips that people make when they edit JSON.
std::string_view slip_between(std::string_view before, std::string_view rest) {
  if (rest.starts_with("//") || rest.starts_with("/*")) return "JSON has no comments";
  if (rest.starts_with('\'') || rest.starts_with("“")) return "JSON needs plain double quotes";
  const bool closes = rest.starts_with('}') || rest.starts_with(']');
  return closes && model::trimmed(before).ends_with(',') ? "remove the comma before it" : "";
}

[[noreturn]] void refuse_json(std::string_view text, std::size_t offset, json::error_code fault) {
  const std::size_t line = model::LineCounter{text}.line_at(offset);
  if (fault == json::error::too_deep) {
    throw TooDeep{line,
                  fmt::format("expected JSON nested within the limit of {} levels, found more",
                              model::max_json_depth)};
  }
  model::check_utf8(text);
  if (model::trimmed(text).empty()) throw model::TextFault{1, "expected JSON, found an empty text"};
  if (fault == json::error::incomplete) {
    throw model::TextFault{line, "expected more JSON, found the end of the text"};
  }
  const std::string_view rest = text.substr(offset);
  const std::string_view slip = slip_between(text.substr(0, offset), rest);
  const std::size_t line_start = text.substr(0, offset).find_last_of("\r\n") + 1;
  const std::string found =
      model::may_hold_secrets(text)
          ? fmt::format("something else in column {}", offset - line_start + 1)
          : model::excerpt(rest.substr(0, rest.find_first_of("\r\n")));
  throw model::TextFault{line, fmt::format("expected JSON, found {} ({})", found,
                                           slip.empty() ? fault.message() : std::string{slip})};
}

template <class Number, class... Format>
void append_number(std::string& out, Number number, Format... format) {
  std::array<char, 32> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, format...).ptr);
}

/// Whole numbers in the range of integers look like integers, so that equal numbers have one text.
void append_double(std::string& out, double number) {
  if (!std::isfinite(number)) {
    out += "null";
  } else if (number == std::trunc(number) && std::abs(number) < 0x1p64) {
    append_number(out, number == 0 ? 0.0 : number, std::chars_format::fixed);
  } else {
    append_number(out, number);
  }
}

void append_quoted(std::string& out, std::string_view text) {
  constexpr std::string_view special = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  out += '"';
  for (const char next : text) {
    if (static_cast<unsigned char>(next) >= ' ' && next != '"' && next != '\\') {
      out += next;
    } else if (const auto index = special.find(next); index != std::string_view::npos) {
      out += {'\\', letters[index]};
    } else {
      out += fmt::format("\\u{:04x}", static_cast<int>(next));
    }
  }
  out += '"';
}

void append_json(std::string& out, const Value& value);

void append_json(std::string& out, const json::key_value_pair& member) {
  append_quoted(out, member.key());
  out += ':';
  append_json(out, member.value());
}

template <class Container>
void append_all(std::string& out, char open, const Container& items, char close) {
  out += open;
  for (const auto& item : items) {
    if (&item != items.begin()) out += ',';
    append_json(out, item);
  }
  out += close;
}

void append_json(std::string& out, const Value& value) {
  switch (value.kind()) {
    case json::kind::null: out += "null"; break;
    case json::kind::bool_: out += value.get_bool() ? "true" : "false"; break;
    case json::kind::int64: append_number(out, value.get_int64()); break;
    case json::kind::uint64: append_number(out, value.get_uint64()); break;
    case json::kind::double_: append_double(out, value.get_double()); break;
    case json::kind::string: append_quoted(out, value.get_string()); break;
    case json::kind::array: append_all(out, '[', value.get_array(), ']'); break;
    case json::kind::object: append_all(out, '{', value.get_object(), '}'); break;
  }
}

/// Compares without rounding the integer to a double.
bool equals_integer(double real, const Value& integer) {
  if (real != std::trunc(real) || real < -0x1p63 || real >= 0x1p64) return false;
  return integer == (real < 0 ? Value(static_cast<std::int64_t>(real))
                              : Value(static_cast<std::uint64_t>(real)));
}

bool same_members(const Variables& left, const Variables& right) {
  return left.size() == right.size() && std::ranges::all_of(left, [&](const auto& member) {
           const Value* other = right.if_contains(member.key());
           return other != nullptr && same_value(member.value(), *other);
         });
}

}  // namespace

Value model::read_json(std::string_view text) {
  json::parse_options options;
  options.max_depth = max_json_depth;
  json::basic_parser<ExactHandler> parser{options};
  json::error_code fault;
  const std::size_t used = parser.write_some(false, text.data(), text.size(), fault);
  if (!fault && used < text.size()) fault = json::error::extra_data;
  if (fault) refuse_json(text, used, fault);
  return parser.handler().release();
}

void model::append_text(std::string& out, const Value& value) {
  if (value.is_string()) {
    out += std::string_view{value.get_string()};
  } else {
    append_json(out, value);
  }
}

bool same_value(const Value& left, const Value& right) {
  if (left.is_double() != right.is_double()) {
    return left.is_double() ? equals_integer(left.get_double(), right)
                            : equals_integer(right.get_double(), left);
  }
  if (left.is_array() && right.is_array()) {
    return std::ranges::equal(left.get_array(), right.get_array(), same_value);
  }
  if (left.is_object() && right.is_object()) {
    return same_members(left.get_object(), right.get_object());
  }
  return left == right;
}

std::string to_text(const Value& value) {
  std::string text;
  model::append_text(text, value);
  return text;
}

std::string to_json(const Value& value) {
  std::string text;
  append_json(text, value);
  return text;
}

Value parse_json(std::string_view text) {
  const auto located = [](ErrorCode code, const model::TextFault& fault) {
    return refusal(code, "line {}: {}", fault.line(), fault.what());
  };
  try {
    return model::read_json(model::to_utf8(text));
  } catch (const TooDeep& fault) {
    throw located(ErrorCode::limit_exceeded, fault);
  } catch (const model::TextFault& fault) {
    throw located(ErrorCode::invalid_argument, fault);
  }
}

}  // namespace signalbox
