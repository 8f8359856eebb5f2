#include "field.hpp"

#include <fmt/core.h>

#include <cmath>

namespace signalbox::simulation {

bool is_among(std::string_view name, std::string_view names) {
  return name.find(' ') == std::string_view::npos &&
         fmt::format(" {} ", names).find(fmt::format(" {} ", name)) != std::string::npos;
}

bool Field::is_empty() const {
  return !*this || *value_ == boost::json::array{} || *value_ == Variables{};
}

const Value& Field::raw() const {
  if (value_ == nullptr) refuse("a value");
  return *value_;
}

void Field::refuse(std::string_view expected) const {
  constexpr std::size_t longest = 60;
  if (value_ == nullptr) spot.refuse(expected, "none");
  const std::string found = to_json(*value_);
  if (found.size() <= longest) spot.refuse(expected, found);
  if (value_->is_string()) spot.refuse(expected, "a long text");
  spot.refuse(expected, value_->is_array() ? "a list" : "an object");
}

Field Field::operator[](std::string_view member) const {
  return {object().if_contains(member), spot / member};
}

const Variables& Field::object() const {
  if (value_ == nullptr || !value_->is_object()) refuse("an object");
  return value_->get_object();
}

std::vector<Field> Field::items() const {
  std::vector<Field> all;
  if (is_empty()) return all;
  if (!value_->is_array()) refuse("a list");
  for (const Value& item : value_->get_array()) all.emplace_back(&item, spot / all.size());
  return all;
}

std::vector<std::string> Field::strangers(std::string_view known) const {
  std::vector<std::string> others;
  for (const auto& member : object()) {
    if (!is_among(member.key(), known)) others.emplace_back(member.key());
  }
  return others;
}

std::string Field::text() const {
  if (!*this || !(value_->is_string() || value_->is_number())) refuse("text");
  return to_text(*value_);
}

double Field::number() const {
  const std::optional<double> number = *this ? number_in(*value_) : std::nullopt;
  if (!number) refuse("a number");
  return *number;
}

std::uint32_t Field::count() const {
  const double whole = number();
  if (whole < 0 || whole > std::numeric_limits<std::uint32_t>::max() ||
      whole != std::floor(whole)) {
    refuse("a whole number from 0 to 4294967295");
  }
  return static_cast<std::uint32_t>(whole);
}

bool Field::flag() const {
  if (!*this || !value_->is_bool()) refuse("true or false");
  return value_->get_bool();
}

Seconds Field::seconds() const {
  if (!*this || !value_->is_string() || !text().starts_with('P')) return Seconds{number()};
  try {
    return time_after(TimePoint{}, text()).time_since_epoch();
  } catch (const Error&) {
    refuse("seconds, or an ISO 8601 duration such as PT15M");
  }
}

}  // namespace signalbox::simulation
