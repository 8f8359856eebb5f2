#include "model/expression/feel/feel.hpp"
#include "model/expression/feel/number.hpp"
#include "model/expression/text.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <optional>

namespace signalbox::model::expression::feel {
namespace {

std::vector<const Builtin*> overloads_of(std::string_view name) {
  std::vector<const Builtin*> overloads;
  for (const auto table : {text_functions(), number_functions(), list_functions(),
                           context_functions(), time_functions(), range_functions()}) {
    for (const Builtin& builtin : table) {
      if (builtin.is_named(name)) overloads.push_back(&builtin);
    }
  }
  return overloads;
}

/// For each parameter up to the last one given, the index of its label, which is past the labels if
/// it is left out. Empty if the labels do not fit the function.
std::optional<std::vector<std::size_t>> order_of(const Builtin& builtin,
                                                 std::span<const std::string> labels) {
  std::vector<std::size_t> order;
  std::size_t used = 0;
  for (std::string_view rest = builtin.parameters; !rest.empty();) {
    const std::string_view parameter = take_until(rest, ", ");
    const std::string_view name = parameter.substr(0, parameter.find_first_of("?*"));
    const auto label = std::ranges::find(labels, name);
    if (label == labels.end() && name == parameter) return std::nullopt;
    if (used < labels.size()) order.push_back(static_cast<std::size_t>(label - labels.begin()));
    if (label != labels.end()) ++used;
  }
  return used == labels.size() ? std::optional{order} : std::nullopt;
}

}  // namespace

bool is_function_name(std::string_view name) {
  return !overloads_of(name).empty();
}

Node call_builtin(const std::string& name, std::vector<Node> arguments,
                  std::span<const std::string> labels) {
  Node call{.form = Form::feel_builtin, .name = name};
  std::string signatures;
  for (const Builtin* builtin : overloads_of(name)) {
    call.builtin = builtin;
    if (labels.empty() && builtin->takes(arguments.size())) {
      for (Node& argument : arguments) adopt(call, std::move(argument));
      return call;
    }
    if (const auto order = labels.empty() ? std::nullopt : order_of(*builtin, labels)) {
      for (const std::size_t i : *order) {
        adopt(call, i < arguments.size() ? std::move(arguments[i]) : Node{});
      }
      return call;
    }
    signatures +=
        fmt::format("{}{}({})", signatures.empty() ? "" : " or ", name, builtin->parameters);
  }
  throw refusal(ErrorCode::invalid_model, "expected {}, found {}", signatures,
                labels.empty() ? fmt::format("{} argument(s)", arguments.size()) : "other names");
}

std::int64_t whole_argument(const Call& call, std::size_t index) {
  if (call[index].is_number()) {
    const auto whole = number::as_whole(number::round(call[index], 0, number::Rounding::down));
    if (whole) return *whole;
  }
  throw mismatch("a number that fits 64 bits", call[index]);
}

std::size_t index_of_position(std::int64_t position, std::size_t size) {
  return static_cast<std::size_t>(position) + (position < 0 ? size : std::size_t{0} - 1);
}

}  // namespace signalbox::model::expression::feel
