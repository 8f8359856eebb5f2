#include "model/expression/builtin.hpp"

#include "model/expression/evaluation.hpp"
#include "model/expression/feel/type.hpp"
#include "model/expression/text.hpp"

#include <algorithm>

namespace signalbox::model::expression {

const Value& Call::operator[](std::size_t index) const {
  return index < size() ? *arguments_[index] : null_value();
}

std::string_view Call::text(std::size_t index) const {
  const Value& value = (*this)[index];
  if (feel::type_of(value) != feel::Type::string) throw mismatch("text", value);
  budget().spend_on_text(value.get_string().size());
  return value.get_string();
}

const boost::json::array& Call::list(std::size_t index) const {
  const Value& value = (*this)[index];
  if (!value.is_array()) throw mismatch("a list", value);
  budget().spend(value.get_array().size());
  return value.get_array();
}

const boost::json::object& Call::map(std::size_t index) const {
  if (const auto* map = (*this)[index].if_object()) return *map;
  throw mismatch("a map", (*this)[index]);
}

Context& Call::context() const {
  return evaluation_->context();
}

Budget& Call::budget() const {
  return evaluation_->budget();
}

std::string_view take_until(std::string_view& rest, std::string_view separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), taken.size() + separator.size()));
  return taken;
}

bool Builtin::is_named(std::string_view name) const {
  for (std::string_view rest = names; !rest.empty();) {
    if (take_until(rest, "|") == name) return true;
  }
  return false;
}

bool Builtin::takes(std::size_t argument_count) const {
  std::size_t seen = 0;
  for (std::string_view rest = parameters; !rest.empty(); ++seen) {
    const std::string_view parameter = take_until(rest, ", ");
    if (parameter.ends_with('*')) return true;
    if (seen == argument_count) return parameter.ends_with('?');
  }
  return seen == argument_count;
}

const Builtin* find_builtin(std::span<const Builtin> table, std::string_view name,
                            std::size_t argument_count) {
  const auto found = std::ranges::find_if(table, [&](const Builtin& builtin) {
    return builtin.is_named(name) && builtin.takes(argument_count);
  });
  return found == table.end() ? nullptr : &*found;
}

const Value& null_value() {
  static const Value null;
  return null;
}

std::int64_t index_in(const boost::json::array& items, const Value& wanted) {
  const auto* found =
      std::ranges::find_if(items, [&](const Value& item) { return same_value(item, wanted); });
  return found == items.end() ? -1 : found - items.begin();
}

}  // namespace signalbox::model::expression
