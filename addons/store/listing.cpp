#include "listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <system_error>
#include <utility>

namespace signalbox::store {
namespace {

/// One long name shifts its own row, and not the whole table.
constexpr std::size_t widest_column = 40;

/// Such text needs no escapes, and is as wide as it is long.
bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char next) { return next >= ' ' && next <= '~'; });
}

std::string cell_of(const Value& value) {
  if (value.is_null()) return "-";
  if (!value.is_string()) return printable_json(value);
  return value.get_string().empty() ? "-" : printable(value.get_string());
}

}  // namespace

std::string printable(std::string_view text) {
  if (is_plain(text)) return std::string{text};
  std::string quoted = fmt::format("{:?}", text);
  const auto harmless = std::ranges::count(text, '"') + std::ranges::count(text, '\\');
  return std::ssize(quoted) == std::ssize(text) + harmless + 2 ? std::string{text} : quoted;
}

std::string printable_json(const Value& value) {
  std::string json = to_json(value);
  if (is_plain(json)) return json;
  std::string text;
  for (const char byte : json) {
    const auto code = static_cast<unsigned char>(byte);
    const bool is_c1 = code >= 0x80 && code <= 0x9F && text.ends_with('\xC2');
    if (is_c1) text.pop_back();
    if (is_c1 || code == 0x7F) {
      text += fmt::format("\\u{:04x}", code);
    } else {
      text += byte;
    }
  }
  return text;
}

Listing::Listing(std::vector<std::string_view> columns, bool json)
    : columns_{std::move(columns)}, json_{json}, widths_(columns_.size()) {}

void Listing::add(std::span<const Value> rows) {
  if (!json_) return add_to_table(rows);
  for (const Value& row : rows) {
    fmt::print("{}\n{}", std::exchange(begun_, true) ? ',' : '[', printable_json(row));
  }
}

void Listing::finish() {
  if (json_) fmt::print("{}]\n", begun_ ? "\n" : "[");
  if (!json_) add_to_table({});
  if (std::fflush(stdout) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot write the list"};
  }
}

void Listing::add_to_table(std::span<const Value> rows) {
  std::vector<Cells> lines;
  if (!std::exchange(begun_, true)) lines.emplace_back(columns_.begin(), columns_.end());
  for (const Value& row : rows) {
    Cells& cells = lines.emplace_back();
    cells.reserve(columns_.size());
    for (const std::string_view column : columns_) cells.push_back(cell_of(row.at(column)));
  }
  for (const Cells& cells : lines) {
    for (std::size_t at = 0; at < cells.size(); ++at) {
      widths_[at] = std::clamp(cells[at].size(), widths_[at], widest_column);
    }
  }
  for (const Cells& cells : lines) print(cells);
}

void Listing::print(const Cells& cells) const {
  std::string line;
  for (std::size_t at = 0; at + 1 < cells.size(); ++at) {
    const std::string& cell = cells[at];
    if (is_plain(cell)) {
      line.append(cell).append(widths_[at] - std::min(cell.size(), widths_[at]) + 2, ' ');
    } else {
      line += fmt::format("{:{}}  ", cell, widths_[at]);
    }
  }
  fmt::print("{}{}\n", line, cells.back());
}

}  // namespace signalbox::store
