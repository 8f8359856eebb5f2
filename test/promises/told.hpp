#pragma once

#include <signalbox/commands.hpp>

#include <boost/core/type_name.hpp>
#include <boost/pfr/core.hpp>

#include <sstream>

namespace signalbox::test {

template <class Field>
void tell_field(std::ostream& out, const Field& field) {
  if constexpr (std::same_as<Field, Variables>) {
    if (!field.empty()) out << to_text(field).substr(0, 80);
  } else if constexpr (std::same_as<Field, std::optional<Duration>>) {
    if (field) out << field->count() << " ms";
  } else if constexpr (std::same_as<Field, std::vector<std::string>>) {
    for (const std::string& item : field) out << item << ' ';
  } else if constexpr (std::is_enum_v<Field>) {
    out << static_cast<int>(field);
  } else if constexpr (requires { out << field; }) {
    out << field;
  }
}

/// A command's type, and its fields in the order of their declaration.
template <class Command>
std::string told(const Command& command) {
  std::ostringstream out;
  out << std::boolalpha << boost::core::type_name<Command>() << '{';
  boost::pfr::for_each_field(command, [&](const auto& field) {
    tell_field(out, field);
    out << ',';
  });
  out << '}';
  return out.str();
}

}  // namespace signalbox::test
