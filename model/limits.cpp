#include "model/limits.hpp"

#include "model/encoding.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace signalbox::model {

std::size_t size_of(const Value& value) {
  std::size_t size = size_of_a_value;
  if (const auto* text = value.if_string()) {
    size += text->size();
  } else if (const auto* items = value.if_array()) {
    for (const Value& item : *items) size += size_of(item);
  } else if (const auto* members = value.if_object()) {
    size += size_of(*members);
  }
  return size;
}

std::size_t size_of(const Variables& variables) {
  std::size_t size = 0;
  for (const auto& variable : variables) size += variable.key().size() + size_of(variable.value());
  return size;
}

void check_name_size(std::string_view what, std::string_view name) {
  if (name.size() <= max_name_size) return;
  throw refusal(ErrorCode::limit_exceeded, "expected {} of at most {} bytes, found {} bytes: {}",
                what, max_name_size, name.size(), excerpt(name));
}

void check_depth(std::string_view name, const Value& value, std::size_t limit) {
  if (value.is_primitive()) return;
  std::vector<std::pair<const Value*, std::size_t>> open{{&value, 1}};
  while (!open.empty()) {
    const auto [container, depth] = open.back();
    open.pop_back();
    if (depth > limit) {
      throw refusal(ErrorCode::limit_exceeded,
                    "expected '{}' to nest at most {} lists or objects deep, found more", name,
                    limit);
    }
    const auto look_into = [&open, below = depth + 1](const Value& part) {
      if (part.is_structured()) open.emplace_back(&part, below);
    };
    if (const auto* list = container->if_array()) {
      std::ranges::for_each(*list, look_into);
    } else {
      for (const auto& field : container->get_object()) look_into(field.value());
    }
  }
}

void check_variable(std::string_view name, const Value& value) {
  check_name_size("a variable's name", name);
  check_depth(name, value, max_variable_depth);
  if (const std::size_t size = size_of(value); size > max_variable_size) {
    throw refusal(ErrorCode::limit_exceeded,
                  "expected '{}' to hold at most {} MiB, found {} bytes: keep large data outside "
                  "the engine, and a reference to it in the variable",
                  name, max_variable_size >> 20U, size);
  }
}

void Meter::stop(const Error& reason) {
  left_ = 0;
  if (!overrun_) overrun_ = reason;
}

void Meter::run_out() {
  if (overrun_) return;
  stop(refusal(ErrorCode::limit_exceeded,
               "expected the instance to wait or end within {} units of work, found more to do",
               limit_));
}

}  // namespace signalbox::model
