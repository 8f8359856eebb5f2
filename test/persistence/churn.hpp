#pragma once

#include "chance.hpp"
#include "persistence/store.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>

namespace signalbox::persistence {

/// A seeded series of commits to two large tables, and what those should hold after each.
class Churn {
 public:
  static constexpr std::array tables{Table::snapshots, Table::history};
  static constexpr std::uint64_t population = 1500;
  static constexpr std::uint64_t spacing = 10;

  /// The first fills the tables. Each notes its number in `meta`.
  Batch next_commit() {
    Batch batch;
    for (const Table table : tables) {
      if (commits_ == 0) {
        for (std::uint64_t row = 0; row < population; ++row) put(batch, table, {row * spacing});
      }
      for (auto left = chance_.below(50); left > 0; --left) change(batch, table, any_key());
      if (chance_.one_in(4)) change_neighbours(batch, table);
      if (chance_.one_in(4)) change(batch, table, rows_[table].rbegin()->first);
    }
    batch.put(Table::meta, {1}, std::to_string(++commits_));
    return batch;
  }

  /// Catches up with the reader's commit, and compares all that it can be asked.
  bool agrees_with(Reader& reader) {
    const int seen = std::stoi(std::string{reader.get(Table::meta, {1}).value_or("0")});
    while (commits_ < seen) next_commit();
    return commits_ == seen &&
           std::ranges::all_of(tables, [&](Table table) { return agrees_on(table, reader); });
  }

  [[nodiscard]] int commits() const { return commits_; }

 private:
  Key any_key() { return {chance_.below(population) * spacing, chance_.below(2)}; }

  void put(Batch& batch, Table table, Key key) {
    std::string& bytes = rows_[table][key];
    bytes = std::to_string(chance_.number());
    bytes.resize(chance_.one_in(30) ? 5000 : 700 + chance_.below(300), '.');
    batch.put(table, key, bytes);
  }

  void change(Batch& batch, Table table, Key key) {
    auto& rows = rows_[table];
    if (chance_.one_in(15)) {
      batch.erase_all(table, key.first);
      rows.erase(rows.lower_bound({key.first}), rows.lower_bound({key.first + 1}));
      if (chance_.one_in(2)) put(batch, table, key);
    } else if (chance_.one_in(3)) {
      batch.erase(table, key);
      rows.erase(key);
    } else {
      put(batch, table, key);
    }
  }

  void change_neighbours(Batch& batch, Table table) {
    const std::uint64_t first = any_key().first;
    for (std::uint64_t step = 0; step < 12; ++step) {
      change(batch, table, {first + (step / 2 * spacing), step % 2});
    }
  }

  bool agrees_on(Table table, Reader& reader) {
    const auto& rows = rows_[table];
    const auto last = reader.last(table);
    if (last.has_value() == rows.empty()) return false;
    if (last && (last->key != rows.rbegin()->first || last->bytes != rows.rbegin()->second)) {
      return false;
    }
    test::Chance probes{static_cast<std::uint64_t>(commits_)};
    for (int left = 100; left > 0; --left) {
      const Key key{probes.below(population) * spacing, probes.below(2)};
      const auto found = reader.get(table, key);
      if (rows.contains(key) ? found != rows.at(key) : found.has_value()) return false;
    }
    return scan_agrees(table, reader, {}) &&
           scan_agrees(table, reader, {probes.below(population * spacing)});
  }

  bool scan_agrees(Table table, Reader& reader, Key from) {
    const auto& rows = rows_[table];
    Scan scan{reader, table, from};
    const auto comes_next = [&scan](const auto& expected) {
      const auto row = scan.next();
      return row && row->key == expected.first && row->bytes == expected.second;
    };
    return std::all_of(rows.lower_bound(from), rows.end(), comes_next) && !scan.next();
  }

  test::Chance chance_{6};
  int commits_ = 0;
  std::map<Table, std::map<Key, std::string>> rows_;
};

}  // namespace signalbox::persistence
