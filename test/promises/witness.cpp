#include "witness.hpp"

#include <algorithm>

namespace signalbox::test {
namespace {

using Kind = Blocks::Kind;

std::size_t number(const Variables& variables, std::string_view name) {
  return variables.at(name).to_number<std::size_t>();
}

std::size_t place_of(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(Witness::names, name) - Witness::names.begin());
}

std::vector<InstanceId> receivers(const Receipt& receipt) {
  std::vector<InstanceId> all;
  all.reserve(receipt.delivered.size() + receipt.started.size());
  for (const WaitId wait : receipt.delivered) all.push_back(wait.instance);
  for (const Started& one : receipt.started) all.push_back(one.instance);
  return all;
}

/// A job's instance may have ended or been suspended meanwhile.
bool may_be_refused(const Witness::Command& command, ErrorCode code) {
  if (!command.name.empty()) return code == ErrorCode::no_match;
  return code == ErrorCode::not_found || code == ErrorCode::invalid_state;
}

std::string text_of(const Result<Receipt>& answer) {
  if (!answer) return answer.error().what();
  std::string text = answer->duplicate ? "a duplicate " : "";
  for (const InstanceId id : receivers(answer.value())) text += fmt::format("to {} ", id.value);
  return text + (answer->buffered_until ? "buffered" : answer->unmatched);
}

}  // namespace

Witness::Witness(const Blocks& blocks, Story& story) : blocks_{blocks}, story_{story} {
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    if (blocks[at].kind <= Kind::signal) listening_.at(place_of(blocks[at].name)).set(at);
    instant_[at] = blocks[at].kind == Kind::post || blocks[at].name == "PT0S";
  }
}

std::map<std::string, std::size_t>& Witness::fates() {
  static std::map<std::string, std::size_t> counts;
  return counts;
}

std::optional<TimePoint> Witness::Entry::buffered_until() const {
  if (!answer || !*answer || answer->value().duplicate) return std::nullopt;
  return answer->value().buffered_until;
}

void Witness::expect(bool holds, std::string_view what, std::optional<std::size_t> token) {
  if (holds || !fault_.empty()) return;
  fault_ = fmt::format("expected {}{}", what, token ? fmt::format(": command {}", *token) : "");
  story_.tell([this] { return "! " + fault_; });
}

std::size_t Witness::sent(Command command) {
  entries_.push_back({std::move(command), events_.size() - 1});
  return entries_.size() - 1;
}

void Witness::answered(std::size_t token, const Result<Receipt>& answer) {
  story_.tell([&] { return fmt::format("command {} is answered: {}", token, text_of(answer)); });
  Entry& entry = entries_.at(token);
  expect(!entry.answer, "one answer", token);
  entry.answer.emplace(answer);
  entry.answered = events_.size() - 1;
}

void Witness::note(InstanceId instance, bool Player::* flag) {
  players_.at(instance).*flag = true;
  record(instance, {});
}

Value Witness::begin(InstanceId instance, std::size_t block, const Variables& variables) {
  story_.tell([&] { return fmt::format("  instance {} begins at {}", instance.value, block); });
  if (block == Blocks::echo && !variables.contains("trail")) return ++posts_heard_;
  if (block == Blocks::echo) {
    Event& shout = events_.at(number(variables, "trail"));
    --shout.echoes_owed;
    return record({}, shout.cause);
  }
  expect(!players_.contains(instance), "an instance to begin once");
  Player& player = players_[instance] = {number(variables, "key"), {block}};
  std::optional<std::size_t> cause;
  if (block != 0) {
    const Event& call = events_.at(number(variables, "trail"));
    player.caller = call.instance;
    cause = call.cause;
  } else {
    cause = hear(instance, {}, variables);
    player.by_message = entries_[*cause].command.name == "open";
  }
  for (const auto& [id, other] : players_) {
    expect(!player.by_message || id == instance || !other.by_message || other.key != player.key ||
               !undoubted(other),
           "racing first messages to start one instance", cause);
  }
  blocks_.enter(player.marking, block);
  return player.trail = record(instance, cause);
}

Value Witness::pass(InstanceId instance, std::size_t block, const Variables& variables) {
  story_.tell([&] { return fmt::format("  instance {} passes {}", instance.value, block); });
  Player& player = players_.at(instance);
  expect(number(variables, "trail") == player.trail, "an instance to remember its last step");
  expect(player.marking.open[block], "an instance to pass only where it waits");
  expect(!player.cancelled, "a cancelled instance to stand still");
  const Kind kind = blocks_[block].kind;
  std::optional<std::size_t> cause;
  if (kind <= Kind::signal || kind == Kind::job) {
    cause = hear(instance, blocks_[block].name, variables);
  } else if (kind == Kind::shout) {
    cause = events_.at(player.trail).cause;
  } else if (kind == Kind::call) {
    const Event& result = events_.at(number(variables, "result"));
    const Player& callee = players_.at(result.instance);
    expect(callee.marking.finished && callee.caller == instance, "a call to end with its callee");
    // A result for a suspended caller is kept until it resumes.
    if (!player.suspended) cause = result.cause;
  }
  blocks_.leave(player.marking, block);
  player.trail = record(instance, cause);
  events_.back().echoes_owed = kind == Kind::shout ? 1 : 0;
  return player.trail;
}

std::size_t Witness::hear(InstanceId instance, std::string_view name, const Variables& variables) {
  const std::size_t token = number(variables, "token");
  story_.tell([&] { return fmt::format("    with command {}", token); });
  Entry& entry = entries_.at(token);
  expect(entry.command.key == players_.at(instance).key &&
             (name.empty() || name == entry.command.name),
         "a receiver with the right name and key", token);
  entry.heard_by.push_back(instance);
  return token;
}

Witness::Moment Witness::record(InstanceId instance, std::optional<std::size_t> cause) {
  const Moment now = events_.size();
  Event event{instance, cause};
  for (const auto& [id, player] : players_) {
    if (player.marking.finished || player.cancelled) continue;
    const bool sure = undoubted(player);
    for (std::size_t name = 0; name < names.size(); ++name) {
      const std::size_t open = (player.marking.open & listening_[name]).count();
      event.waits[player.key][name].most += open;
      if (sure) event.waits[player.key][name].least += open;
    }
  }
  events_.push_back(event);
  if (cause) {
    Entry& entry = entries_.at(*cause);
    if (entry.first_step == 0) entry.first_step = now;
    entry.last_step = now;
  }
  return now;
}

bool Witness::awaited(const Player& player) const {
  return players_.at(player.caller).marking.open[blocks_[player.marking.top].parent];
}

bool Witness::alive(const Player& player) const {
  return !player.marking.finished && !player.cancelled &&
         (!player.caller || (awaited(player) && alive(players_.at(player.caller))));
}

/// Whether it runs, whatever is under way.
bool Witness::undoubted(const Player& player) const {
  return !player.marking.finished && !player.suspended && !player.condemned &&
         (!player.caller || (awaited(player) && undoubted(players_.at(player.caller))));
}

Witness::Count Witness::waits_for(const Command& command, Moment moment) const {
  return events_.at(moment).waits.at(command.key).at(place_of(command.name));
}

void Witness::rest(TimePoint now) {
  for (std::size_t token = 0; token < entries_.size(); ++token) {
    const Entry& entry = entries_[token];
    expect(entry.answer.has_value(), "an answer before the engine is idle", token);
    if (entry.buffered_until() <= now || !entry.heard_by.empty()) continue;
    expect(waits_for(entry.command, events_.size() - 1).least == 0,
           "no message to stay buffered beside a wait for it", token);
  }
  for (const auto& [id, player] : players_) {
    expect(!undoubted(player) || (player.marking.open & instant_).none(),
           "an idle engine to have no throw under way, and no timer due");
  }
  if (!fault_.empty()) throw std::runtime_error{fault_};
}

void Witness::judge(TimePoint now, const std::vector<std::size_t>& buffered) {
  std::map<std::string, Moment> lane_busy_until;
  for (std::size_t token = 0; token < entries_.size(); ++token) {
    const Entry& entry = entries_[token];
    Moment& busy_until = lane_busy_until[entry.command.lane];
    expect(entry.first_step == 0 || entry.first_step > busy_until,
           "a command to take effect after all that the one before it set off", token);
    const bool kept = std::ranges::count(buffered, token) > 0;
    ++fates()[fate_of(token, std::max(entry.sent, busy_until), now, kept)];
    if (entry.buffered_until()) continue;
    expect(entry.last_step <= entry.answered, "the answer after the consequences", token);
    busy_until = std::max(busy_until, entry.last_step);
  }
  judge_ids();
  std::size_t posts = 0;
  for (const auto& [id, player] : players_) posts += player.marking.posts;
  expect(posts == posts_heard_, "each thrown message to arrive once");
  for (const Event& event : events_)
    expect(event.echoes_owed == 0, "each thrown signal to arrive once");
  rest(now);
}

/// The command could take effect from `turn` until its answer. Some moment of those must justify
/// it.
std::string Witness::fate_of(std::size_t token, Moment turn, TimePoint now, bool kept) {
  const Entry& entry = entries_[token];
  const Result<Receipt>& answer = entry.answer.value();
  const auto expect_waits = [&](std::size_t least, std::size_t most, std::string_view what) {
    bool seen = entry.command.name.empty();
    for (Moment moment = turn; moment <= entry.answered && !seen; ++moment) {
      const Count waits = waits_for(entry.command, moment);
      seen = waits.most >= least && waits.least <= most;
    }
    expect(seen, what, token);
  };
  expect(!kept || entry.buffered_until(), "a receipt for what is buffered", token);
  if (!answer || answer->duplicate)
    expect(entry.heard_by.empty(), "no effect of a refusal or a duplicate", token);
  if (answer && answer->duplicate) return "duplicate";
  if (!answer && answer.error().code() == ErrorCode::ambiguous) {
    expect_waits(2, SIZE_MAX, "several waits for an ambiguous message");
    return "ambiguous";
  }
  if (!answer || answer->delivered.empty()) expect_waits(0, 0, "a delivery to the open wait");
  if (!answer) {
    const ErrorCode code = answer.error().code();
    expect(may_be_refused(entry.command, code), "no such refusal", token);
    return std::string{to_string(code)};
  }
  if (answer->buffered_until) {
    expect(entry.heard_by.size() + (kept ? 1 : 0) <= 1, "a buffered message to go once", token);
    if (!entry.heard_by.empty()) return "delivered from the buffer";
    expect(kept == (now < *answer->buffered_until), "a message to be kept until it expires", token);
    return kept ? "buffered" : "expired";
  }
  expect(std::ranges::is_permutation(entry.heard_by, receivers(answer.value())),
         "the receivers that the receipt names", token);
  expect(entry.heard_by.empty() != answer->unmatched.empty(), "receivers or a reason", token);
  if (entry.heard_by.empty()) return "unmatched";
  return answer->started.empty() ? "delivered" : "started";
}

void Witness::judge_ids() {
  std::map<std::string, Receipt> originals;
  for (const bool duplicates : {false, true}) {
    for (std::size_t token = 0; token < entries_.size(); ++token) {
      const Result<Receipt>& answer = entries_[token].answer.value();
      const std::string& id = entries_[token].command.id;
      if (!answer || answer->duplicate != duplicates || (id.empty() && !duplicates)) continue;
      const auto [original, first] = originals.emplace(id, answer.value());
      expect(first != duplicates && receivers(original->second) == receivers(answer.value()),
             "one effect for each id, and its receipt for each repeat", token);
    }
  }
}

}  // namespace signalbox::test
