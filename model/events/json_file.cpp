#include "model/events/json_file.hpp"

#include "model/encoding.hpp"
#include "model/events/secrets.hpp"
#include "model/json.hpp"
#include "model/limits.hpp"

#include <fmt/core.h>

namespace signalbox::model {
namespace {

constexpr std::size_t max_list_size = 10'000;

/// Walks a well-formed text beside the value read from it, noting where each part starts.
/// A repeated name, of which the value holds only the last, can shift the lines after it.
class LineFinder {
 public:
  LineFinder(std::string_view text, std::unordered_map<const Value*, std::size_t>& lines)
      : text_{text}, counter_{text}, lines_{lines} {}

  void visit(const Value& value) {
    lines_[&value] = counter_.line_at(take_token());
    if (const auto* array = value.if_array()) {
      for (const Value& item : *array) visit(item);
    } else if (const auto* object = value.if_object()) {
      for (const auto& member : *object) {
        const std::size_t line_of_name = counter_.line_at(take_token());
        visit(member.value());
        lines_[&member.value()] = line_of_name;
      }
    }
  }

 private:
  /// Passes the next name, scalar or opening bracket, and returns where it starts.
  std::size_t take_token() {
    constexpr std::string_view between = " \t\r\n,:]}";
    const std::size_t start = text_.find_first_not_of(between, next_);
    if (start == std::string_view::npos) return text_.size();
    next_ = start + 1;
    if (text_[start] == '"') {
      while (text_[next_] != '"') next_ += text_[next_] == '\\' ? 2 : 1;
      ++next_;
    } else if (text_[start] != '[' && text_[start] != '{') {
      next_ = text_.find_first_of(between, start);
    }
    return start;
  }

  std::string_view text_;
  LineCounter counter_;
  std::unordered_map<const Value*, std::size_t>& lines_;
  std::size_t next_ = 0;
};

std::string described(const Value* value) {
  if (value == nullptr) return "nothing";
  const std::string text = to_text(*value);
  if (!may_hold_secrets(text)) return excerpt(text);
  if (value->is_string()) return "text";
  return value->is_array() ? "a list" : "an object";
}

}  // namespace

JsonFile::JsonFile(const Resource& resource, CheckReport& report)
    : name_{resource.name}, report_{report}, problems_before_{report.problems.size()} {
  try {
    check_file_size(resource.bytes.size());
    text_ = to_utf8(resource.bytes);
    root_ = read_json(text_);
    if (!root_.is_object()) expected("", "a JSON object");
  } catch (const TextFault& fault) {
    report_.problems.push_back({.file = name_, .line = fault.line(), .message = fault.what()});
  }
}

const Value* JsonFile::find(const std::string& pointer) const {
  boost::json::error_code absent;
  const Value* value = root_.find_pointer(pointer, absent);
  return value == nullptr || value->is_null() ? nullptr : value;
}

std::string JsonFile::text(const std::string& pointer) {
  const Value* value = find(pointer);
  if (value == nullptr) return {};
  if (value->is_string()) return to_text(*value);
  expected(pointer, "text");
  return {};
}

bool JsonFile::flag(const std::string& pointer) {
  const Value* value = find(pointer);
  const std::string written = value == nullptr ? "false" : to_text(*value);
  if (written != "true" && written != "false") expected(pointer, "true or false");
  return written == "true";
}

std::size_t JsonFile::list_size(const std::string& pointer) {
  const Value* value = find(pointer);
  if (value == nullptr) return 0;
  if (value->is_array() && value->get_array().size() <= max_list_size)
    return value->get_array().size();
  expected(pointer, value->is_array() ? fmt::format("at most {} items", max_list_size) : "a list");
  return 0;
}

std::string JsonFile::required_text(const std::string& pointer) {
  const Value* value = find(pointer);
  if (value == nullptr || !value->is_string() || value->get_string().empty()) {
    expected(pointer, "text that is not empty");
  } else if (value->get_string().size() > max_name_size) {
    expected(pointer, fmt::format("a name of at most {} bytes", max_name_size));
  } else {
    return to_text(*value);
  }
  return {};
}

void JsonFile::expected(const std::string& pointer, std::string_view what) {
  const Value* value = find(pointer);
  problem(pointer, fmt::format("expected {}, found {}", what, described(value)));
}

void JsonFile::problem(const std::string& pointer, std::string_view message) {
  report_.problems.push_back(at(pointer, message));
}

void JsonFile::warning(const std::string& pointer, std::string_view message) {
  report_.warnings.push_back(at(pointer, message));
}

Problem JsonFile::at(const std::string& pointer, std::string_view message) {
  if (lines_.empty()) LineFinder{text_, lines_}.visit(root_);
  std::string nearest = pointer;
  while (!nearest.empty() && find(nearest) == nullptr) nearest.resize(nearest.rfind('/'));
  return {.file = name_,
          .line = lines_.at(nearest.empty() ? &root_ : find(nearest)),
          .message = pointer.empty() ? std::string{message}
                                     : fmt::format("{}: {}", pointer.substr(1), message)};
}

}  // namespace signalbox::model

std::size_t signalbox::line_of(const Resource& json, std::string_view pointer) {
  CheckReport report;
  model::JsonFile file{json, report};
  return file.sound() ? file.at(std::string{pointer}, {}).line : report.problems.front().line;
}
