#include "persistence/snapshot.hpp"

#include "persistence/checksum.hpp"
#include "persistence/state_edits.hpp"

#include <algorithm>

namespace signalbox::persistence {
namespace {

/// What a row costs besides its bytes: its key, its checksum and LMDB's bookkeeping.
constexpr std::uint64_t row_overhead = 32;

void count_delta(std::string_view row, Footprint& footprint) {
  ++footprint.deltas;
  footprint.delta_bytes += row.size() + row_overhead;
}

/// False if the deltas would outweigh the base. So each rewriting is paid for by the steps before.
bool save_delta(const model::State& state, Footprint& footprint, Batch& batch) {
  const auto spent = std::min(footprint.delta_bytes, footprint.base_bytes);
  const auto row = encode_changes(state, footprint.held, footprint.base_bytes - spent);
  if (!row) return false;
  count_delta(*row, footprint);
  batch.put(Table::snapshots, {state.header.id.value, footprint.deltas}, *row);
  return true;
}

void save_whole(const model::State& state, Footprint& footprint, Batch& batch) {
  const std::string_view row = encode_whole(state);
  if (footprint.deltas != 0) erase(state.header.id, footprint, batch);
  batch.put(Table::snapshots, {state.header.id.value}, row);
  footprint = {.base_bytes = row.size()};
}

Footprint load_rows(Reader& reader, const Row& base, Detail detail, model::State& state) {
  state.clear();
  apply_edits(base.bytes, detail, state);
  Footprint footprint{.base_bytes = base.bytes.size()};
  if (footprint.large()) {
    reader.scan(Table::snapshots, {base.key.first, 1}, [&](Key key, std::string_view row) {
      if (key.first != base.key.first) return false;
      apply_edits(row, detail, state);
      count_delta(row, footprint);
      return true;
    });
  }
  footprint.held = state.header.held.size();
  state.settle();
  return footprint;
}

}  // namespace

void save(const model::State& state, Footprint& footprint, Batch& batch) {
  if (!footprint.large() || !save_delta(state, footprint, batch))
    save_whole(state, footprint, batch);
  footprint.held = state.header.held.size();
}

void erase(InstanceId id, const Footprint& footprint, Batch& batch) {
  if (footprint.deltas != 0) {
    batch.erase_all(Table::snapshots, id.value);
  } else if (footprint.stored()) {
    batch.erase(Table::snapshots, {id.value});
  }
}

bool load(Reader& reader, InstanceId id, model::State& state, Footprint& footprint) {
  const Key key{id.value};
  const auto base = reader.get(Table::snapshots, key);
  if (base) footprint = load_rows(reader, {key, *base}, Detail::whole, state);
  return base.has_value();
}

std::string_view saved_row(const Batch& batch) {
  const auto& changes = batch.changes();
  const auto last = std::find_if(changes.rbegin(), changes.rend(), [](const Batch::Change& change) {
    return change.table == Table::snapshots && change.kind == Batch::Change::Kind::put;
  });
  const std::string_view sealed = batch.sealed(*last);
  return sealed.substr(0, sealed.size() - Checksum{}.size());
}

void restore(std::string_view row, model::State& state, Footprint& footprint) {
  state.clear();
  apply_edits(row, Detail::whole, state);
  footprint = {.base_bytes = row.size(), .held = state.header.held.size()};
  state.settle();
}

void scan_instances(Reader& reader, InstanceId from, Detail detail, model::State& state,
                    const std::function<bool(const Footprint&)>& visit) {
  reader.scan(Table::snapshots, {from.value}, [&](Key key, std::string_view row) {
    const bool is_delta = key.second != 0;
    return is_delta || visit(load_rows(reader, {key, row}, detail, state));
  });
}

}  // namespace signalbox::persistence
