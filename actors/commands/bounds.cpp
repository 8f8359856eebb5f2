#include "actors/commands/bounds.hpp"

#include "model/json.hpp"
#include "model/limits.hpp"
#include "model/refusal.hpp"

namespace signalbox::actors {
namespace {

constexpr std::size_t max_command_bytes = std::size_t{16} << 20U;
constexpr std::size_t bytes_per_place = std::size_t{64} << 10U;

}  // namespace

void Bounds::name(std::string_view text, std::string_view what) {
  model::check_name_size(what, text);
  add(text.size());
}

void Bounds::text(std::string_view text) {
  add(text.size());
}

void Bounds::variables(const Variables& variables) {
  for (const auto& [key, value] : variables) {
    name(key, "a variable's name");
    model::check_depth(key, value, model::max_json_depth);
    add(model::size_of(value));
  }
}

std::uint32_t Bounds::places() const {
  return static_cast<std::uint32_t>(1 + (bytes_ / bytes_per_place));
}

void Bounds::add(std::size_t bytes) {
  bytes_ += bytes;
  if (bytes_ > max_command_bytes) {
    throw refusal(ErrorCode::limit_exceeded,
                  "expected at most {} MiB of variables and text in one command, found more: keep "
                  "large data elsewhere, and pass a reference",
                  max_command_bytes >> 20U);
  }
}

}  // namespace signalbox::actors
