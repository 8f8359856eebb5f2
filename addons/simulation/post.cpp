#include "post.hpp"

#include "patterns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace signalbox::simulation {
namespace {

void count(Estimate& figure, std::size_t more = 1) {
  figure.value += static_cast<double>(more);
}

std::string_view why_unmatched(const Post::Letter& letter, const Stream& stream) {
  if (!letter.owner) return "nothing was waiting for it";
  const Case& owner = *letter.owner;
  if (stream.starts_case && !owner.first) return "no start event took it";
  if (!owner.first) return "its case had not started";
  if (owner.closed) return "its case had ended";
  const auto wait =
      std::ranges::find(owner.listening, letter.content.name, &std::pair<std::string, int>::first);
  if (wait == owner.listening.end()) return "its case was not waiting for it yet";
  if (wait->second == 0) return "its case was no longer waiting for it";
  return "its case was waiting, but its key, filter or tag did not match";
}

/// `Signal_dynamic_17` as `Signal_dynamic_*`.
std::string without_numbers(std::string_view name) {
  std::string general;
  for (const char letter : name) {
    const bool digit = std::isdigit(static_cast<unsigned char>(letter)) != 0;
    if (!digit || !general.ends_with('*')) general += digit ? '*' : letter;
  }
  return general;
}

/// What every case has, besides its attributes.
Value fact_of(const Case* owner, std::string_view name) {
  if (owner == nullptr) return {};
  if (name == "case") return static_cast<std::int64_t>(owner->id);
  if (name == "businessKey") return Value(owner->business_key);
  return name == "versionTag" ? Value(owner->version_tag) : Value{};
}

}  // namespace

Variables starting_variables(const Case& arrived, const Variables& globals) {
  Variables all = arrived.attributes;
  for (const auto& [name, value] : globals) all[name] = value;
  return all;
}

Post::Post(World& world) : world_{world}, streams_{world.plan.given.streams} {
  for (const Stream& stream : streams_) {
    const std::size_t index = chances_.size();
    Chance& chance = chances_.emplace_back(world.seed, "stream", world.plan.stream_ids[index]);
    figures_.push_back({std::string{to_string(stream.kind)}, stream.name});
    if (stream.every) {
      world.agenda.add(world.now + chance.time(*stream.every), Agenda::Kind::recur, index);
    }
  }
}

void Post::recur(std::size_t stream) {
  write(stream, nullptr, world_.now);
  const Duration pause = chances_[stream].time(*streams_[stream].every);
  world_.agenda.add(world_.now + pause, Agenda::Kind::recur, stream);
}

CorrelateMessage Post::compose(std::size_t stream, const Case* owner, std::uint32_t part) {
  const Stream& of = streams_[stream];
  CorrelateMessage content{.all = of.all};
  Variables& payload = content.variables;
  if (of.starts_case) payload = starting_variables(*owner, world_.globals);
  for (const Attribute& one : of.attributes) {
    const auto sequence = static_cast<std::uint64_t>(figures_[stream].sent.value);
    payload[one.name] = chances_[stream].value(one, owner != nullptr ? owner->id : sequence);
  }
  const auto look_up = [&](std::string_view name) -> Value {
    if (const Value* drawn = payload.if_contains(name)) return *drawn;
    if (const Value* known = world_.attribute(owner, name)) return *known;
    if (name == "part") return part;
    return fact_of(owner, name);
  };
  const auto text = [&](const std::string& pattern) { return to_text(fill_in(pattern, look_up)); };
  const auto fill = [&](const Variables& patterns, Variables& into) {
    for (const auto& [name, value] : patterns) {
      Value filled = fill_in_all(value, look_up);
      into[name] = std::move(filled);
    }
  };
  content.name = text(of.name);
  content.business_key = text(of.business_key);
  content.correlation_key = text(of.correlation_key);
  content.version_tag = text(of.version_tag);
  fill(of.variables_equal, content.variables_equal);
  fill(of.variables, payload);
  const bool addressed = !of.correlation_key.empty() || !of.variables_equal.empty();
  if (owner != nullptr && of.business_key.empty() && (!addressed || of.starts_case)) {
    content.business_key = owner->business_key;
  }
  if (of.starts_case && of.version_tag.empty()) content.version_tag = owner->version_tag;
  if (of.time_to_live) content.time_to_live = rounded(*of.time_to_live);
  if (of.deduplicate) content.message_id = std::to_string(++serial_);
  return content;
}

// A stream follows only an earlier one, so this ends.
void Post::draft(std::size_t stream, const CasePointer& owner, TimePoint anchor,
                 std::optional<std::size_t> leader, std::vector<Letter>& drafts) {
  const Stream& of = streams_[stream];
  Chance& chance = chances_[stream];
  if (!chance.happens(of.probability)) return;
  for (std::uint32_t part = 1; part <= of.parts; ++part) {
    anchor += chance.time(of.delay);
    Letter letter{stream, owner, compose(stream, owner.get(), part), anchor, anchor, leader};
    if (chance.happens(of.early.probability)) {
      letter.sent = std::max(world_.now, owner->arrival - chance.time(of.early.by));
      letter.arrives = letter.sent;
    }
    if (chance.happens(of.late.probability)) letter.arrives += chance.time(of.late.by);
    letter.lost = chance.happens(of.lost);
    if (leader && chance.happens(of.out_of_order) && letter.arrives >= drafts[*leader].arrives) {
      std::swap(letter.arrives, drafts[*leader].arrives);
      drafts[*leader].arrives = std::max(drafts[*leader].arrives, letter.arrives + Duration{1});
      letter.sent = std::min(letter.sent, letter.arrives);
    }
    leader = drafts.size();
    drafts.push_back(std::move(letter));
  }
  for (const std::size_t follower : world_.plan.followers[stream]) {
    draft(follower, owner, anchor, leader, drafts);
  }
}

void Post::write(std::size_t stream, const CasePointer& owner, TimePoint anchor) {
  std::vector<Letter> drafts;
  draft(stream, owner, anchor, {}, drafts);
  for (const Letter& letter : drafts) {
    if (letter.lost) {
      count(figures_[letter.stream].lost);
      record(letter, "lost", {});
      continue;
    }
    const Letter* leader = letter.leader ? &drafts[*letter.leader] : nullptr;
    if (leader != nullptr && !leader->lost && letter.arrives < leader->arrives) {
      count(figures_[letter.stream].out_of_order);
    }
    dispatch(letter);
    const Mishap& twice = streams_[letter.stream].twice;
    if (!chances_[letter.stream].happens(twice.probability)) continue;
    Letter again = letter;
    again.repeat = true;
    again.arrives += chances_[letter.stream].time(twice.by);
    dispatch(std::move(again));
  }
}

void Post::dispatch(Letter letter) {
  if (letter.owner) {
    ++letter.owner->letters;
    under_way_ += letter.owner->counts ? 1 : 0;
  }
  world_.agenda.add(letter.arrives, Agenda::Kind::letter, ++serial_);
  letters_.emplace_hint(letters_.end(), serial_, std::move(letter));
}

const CasePointer& Post::owner_of(std::uint64_t letter) const {
  return letters_.at(letter).owner;
}

Receipt Post::hand_over(const Letter& letter, const Executor& engine) const {
  const CorrelateMessage& content = letter.content;
  const WaitKind kind = streams_[letter.stream].kind;
  if (kind == WaitKind::message) return engine.execute(content);
  if (kind == WaitKind::signal) {
    return engine.execute(SendSignal{content.name, content.variables, content.message_id});
  }
  return engine.execute(ReceiveEvent{.key = content.name,
                                     .payload = content.variables,
                                     .time_to_live = content.time_to_live,
                                     .request_id = content.message_id});
}

void Post::send(std::uint64_t letter, const Executor& engine) {
  const Letter& sent = letters_.at(letter);
  StreamFigures& figures = figures_[sent.stream];
  count(figures.sent);
  count(figures.repeated, sent.repeat ? 1 : 0);
  Receipt receipt;
  std::string_view refusal;
  sending_ = &sent;
  try {
    receipt = hand_over(sent, engine);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::ambiguous) {
      refusal = "it matched several waits";
    } else if (error.code() == ErrorCode::limit_exceeded && sent.content.time_to_live) {
      refusal = "the buffer was full";
    } else if (error.code() != ErrorCode::no_match) {
      throw Error{ErrorCode::invalid_argument,
                  (world_.plan.file / "streams" / sent.stream).say(error.message())};
    }
  }
  sending_ = nullptr;
  if (receipt.duplicate) return settle(letter, &StreamFigures::duplicate, "duplicate");
  count(figures.receivers, receipt.delivered.size() + receipt.started.size());
  if (!receipt.delivered.empty()) return settle(letter, &StreamFigures::delivered, "delivered");
  if (!receipt.started.empty()) return settle(letter, &StreamFigures::started, "started");
  if (!receipt.buffered_until) {
    return settle_unmatched(letter,
                            refusal.empty() ? why_unmatched(sent, streams_[sent.stream]) : refusal);
  }
  buffered_.insert(letter);
  if (sent.owner) sent.owner->buffered.push_back(letter);
  world_.agenda.add(*receipt.buffered_until, Agenda::Kind::expiry, letter);
}

void Post::expire(std::uint64_t letter) {
  if (!keeps(letter)) return;
  const Letter& expired = letters_.at(letter);
  settle(letter, &StreamFigures::expired, "expired",
         why_unmatched(expired, streams_[expired.stream]));
}

void Post::settle_unmatched(std::uint64_t id, std::string_view reason) {
  count(figures_[letters_.at(id).stream].unmatched_because[std::string{reason}]);
  settle(id, &StreamFigures::unmatched, "unmatched", reason);
}

void Post::settle(std::uint64_t id, Estimate StreamFigures::* fate, std::string_view word,
                  std::string_view detail) {
  const auto node = letters_.extract(id);
  const Letter& letter = node.mapped();
  count(figures_[letter.stream].*fate);
  record(letter, word, detail);
  buffered_.erase(id);
  if (!letter.owner) return;
  std::erase(letter.owner->buffered, id);
  --letter.owner->letters;
  under_way_ -= letter.owner->counts ? 1 : 0;
  world_.touched.push_back(letter.owner);
}

void Post::record(const Letter& letter, std::string_view fate, std::string_view detail) {
  world_.logs.write_message(
      {.stream = world_.plan.stream_ids[letter.stream],
       .kind = figures_[letter.stream].kind,
       .name = letter.content.name,
       .case_id = letter.owner ? std::optional{letter.owner->id} : std::nullopt,
       .sent = letter.sent,
       .arrived = letter.lost ? std::nullopt : std::optional{letter.arrives},
       .fate = fate,
       .settled = letter.lost ? letter.sent : world_.now,
       .detail = detail});
}

void Post::hear_wait(Case& owner, std::string_view name, int change) const {
  if (streams_.empty()) return;
  const auto known = std::ranges::find(owner.listening, name, &std::pair<std::string, int>::first);
  (known != owner.listening.end() ? *known : owner.listening.emplace_back(name, 0)).second +=
      change;
}

void Post::hear_throw(WaitKind kind, std::string_view name, const Case& thrower) {
  throws_.push_back({kind, std::string{name}, thrower.id});
}

/// Of several with one name, the first that has reached nothing yet.
Post::Throw* Post::thrown(WaitKind kind, std::string_view name) {
  Throw* found = nullptr;
  for (Throw& one : throws_) {
    if (one.kind != kind || one.name != name) continue;
    if (one.receivers + one.starts == 0) return &one;
    if (kind != WaitKind::message) found = &one;
  }
  return found;
}

void Post::hear_start(WaitKind kind, std::string_view name) {
  if (Throw* cause = thrown(kind, name)) ++cause->starts;
}

/// The engine converts an event's fields, and drops those that it does not declare.
bool Post::is_the_one(const Letter& letter, WaitKind kind, std::string_view name,
                      const Variables& payload) const {
  return streams_[letter.stream].kind == kind && letter.content.name == name &&
         std::ranges::all_of(payload, [&](const auto& field) {
           const Value* own = letter.content.variables.if_contains(field.key());
           return own == nullptr || to_text(*own) == to_text(field.value());
         });
}

void Post::hear_delivery(WaitKind kind, std::string_view name, const Variables& payload,
                         Case& receiver) {
  if (Throw* cause = thrown(kind, name)) {
    ++cause->receivers;
    return;
  }
  const auto count_stray = [&](const Letter& letter) {
    if (letter.owner && letter.owner.get() != &receiver) count(figures_[letter.stream].strays);
  };
  if (sending_ != nullptr && is_the_one(*sending_, kind, name, payload)) {
    return count_stray(*sending_);
  }
  const auto take_from = [&](const auto& ids) {
    const auto id = std::ranges::find_if(
        ids, [&](std::uint64_t one) { return is_the_one(letters_.at(one), kind, name, payload); });
    if (id == ids.end()) return false;
    count_stray(letters_.at(*id));
    count(figures_[letters_.at(*id).stream].receivers);
    settle(*id, &StreamFigures::buffered, "buffered", "delivered when a wait opened");
    return true;
  };
  if (!take_from(receiver.buffered)) take_from(buffered_);
}

void Post::settle_throws() {
  constexpr std::size_t most_names = 100;
  for (const Throw& one : throws_) {
    const std::string_view kind = to_string(one.kind);
    std::string name = without_numbers(one.name);
    const auto id = [&] { return fmt::format("thrown {} {}", kind, name); };
    if (thrown_figures_.size() >= most_names && !thrown_figures_.contains(id()))
      name.assign(1, '*');
    StreamFigures& figures =
        thrown_figures_.try_emplace(id(), StreamFigures{std::string{kind}, name, true})
            .first->second;
    count(figures.sent);
    count(figures.receivers, one.receivers + one.starts);
    MessageRecord line{"thrown",   kind,       one.name, one.case_id,
                       world_.now, world_.now, {},       world_.now};
    if (one.receivers + one.starts > 0) {
      count(one.receivers > 0 ? figures.delivered : figures.started);
      line.fate = one.receivers > 0 ? "delivered" : "started";
    } else {
      line.fate = "unmatched";
      line.detail = one.kind == WaitKind::message ? "no single wait had its name and key"
                                                  : "nothing was waiting for it";
      count(figures.unmatched);
      count(figures.unmatched_because[std::string{line.detail}]);
    }
    world_.logs.write_message(line);
  }
  throws_.clear();
}

std::map<std::string, StreamFigures> Post::figures() {
  while (!buffered_.empty()) {
    settle(*buffered_.begin(), &StreamFigures::buffered, "buffered", "still kept at the end");
  }
  std::map<std::string, StreamFigures> all = thrown_figures_;
  for (std::size_t at = 0; at < figures_.size(); ++at)
    all[world_.plan.stream_ids[at]] = figures_[at];
  return all;
}

}  // namespace signalbox::simulation
