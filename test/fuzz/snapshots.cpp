#include "persistence/records.hpp"
#include "persistence/state_edits.hpp"
#include "targets.hpp"
#include "walk.hpp"

#include <array>

// The first byte of an input says what the rest is: the rows of a snapshot, or a kind of record.

namespace signalbox::fuzz {
namespace {

using namespace persistence;
using model::State;

constexpr std::string_view between_rows = "\xFF\xFFrow";

void check_tree(const State& state) {
  std::size_t waits = 0;
  for (const model::Scope* scope : State::subtree(state.root())) {
    require(state.find(scope->number) == scope, "a scope is found by its number");
    waits += scope->waits.size();
  }
  require(waits == state.waits().size(), "each wait hangs from the root");
  for (const model::OpenWait& wait : state.waits()) {
    require(state.find(wait.number) == &wait, "a wait is found by its number");
    std::ignore = to_string(wait.kind);
  }
  std::ignore = to_string(state.header.state);
}

template <Detail detail>
void feed_rows(std::string_view rows) {
  State state;
  while (!rows.empty()) {
    const std::string_view row = rows.substr(0, rows.find(between_rows));
    if (!accepted([&] { apply_edits(row, detail, state); })) return;
    rows.remove_prefix(std::min(rows.size(), row.size() + between_rows.size()));
  }
  state.settle();
  check_tree(state);

  const std::string whole{encode_whole(state)};
  State again;
  apply_edits(whole, Detail::whole, again);
  require(encode_whole(again) == whole, "a state is loaded as it was saved");

  state.open_wait(state.open_scope(state.root(), 1), {});
  check_tree(state);
  state.close_scope(state.root());
}

template <class Record>
void feed_record(std::string_view bytes) {
  Record record;
  if (!accepted([&] { record = read<Record>(bytes); })) return;
  Batch batch;
  put(batch, Table::meta, {1}, record);
}

constexpr std::array readers{
    feed_rows<Detail::whole>,        feed_rows<Detail::scalars>,    feed_record<OutboxRecord>,
    feed_record<Counters>,           feed_record<DeploymentRecord>, feed_record<BufferedRecord>,
    feed_record<UnmatchedRecord>,    feed_record<ReceiptRecord>,    feed_record<ExpiryRecord>,
    feed_record<CohortRecord>,       feed_record<RunRecord>,        feed_record<QueuedRecord>,
    feed_record<SubscriptionRecord>, feed_record<OutboundRecord>,   feed_record<HistoryRecord>,
    feed_record<PassagesRecord>,     feed_record<StartTimerRecord>, feed_record<PartitionRecord>,
    feed_record<JobLockRecord>,      feed_record<SourceRecord>};

void feed_stored(std::string_view input) {
  if (input.empty()) return;
  readers.at(static_cast<std::uint8_t>(input.front()) % readers.size())(input.substr(1));
}

/// The base and deltas of an instance of each model, and rows of zeros, which are empty records.
std::vector<std::string> stored_seeds() {
  constexpr std::size_t longest = 2048;
  std::vector<std::string> seeds;
  for (const std::string& file : model_files()) {
    walk(read_file(file), [&](const State& state) {
      if (state.changes().settled_number == 0) {
        seeds.push_back('\0' + std::string{encode_whole(state)});
      } else if (const auto delta = encode_changes(state, 0, longest); delta && !state.ended()) {
        seeds.back().append(between_rows).append(*delta);
      }
    });
  }
  std::erase_if(seeds, [](const std::string& seed) { return seed.size() > longest; });
  for (std::size_t reader = 0; reader < readers.size(); ++reader) {
    for (std::size_t zeros = 0; zeros < 20; ++zeros) {
      seeds.push_back(static_cast<char>(reader) + std::string(zeros, '\0'));
    }
  }
  return seeds;
}

}  // namespace

const Target snapshots{feed_stored, stored_seeds};

}  // namespace signalbox::fuzz
