#include "actors/commands/correlation.hpp"
#include "actors/commands/mismatch.hpp"
#include "actors/commands/perform.hpp"
#include "actors/commands/visit_each.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"
#include "model/similar.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace signalbox::actors {
namespace {

/// How many instances are looked at from each source, and how many reasons are given.
constexpr std::size_t few = 4;

/// `"17"` for 17, and 17 for `"17"`.
std::optional<Value> in_other_type(const Value& value) {
  if (!value.is_string()) return Value(to_text(value));
  const std::string_view text = value.get_string();
  if (text == "true" || text == "false") return Value(text == "true");
  double number = 0;
  const char* end = text.data() + text.size();
  if (text.empty() || std::from_chars(text.data(), end, number).ptr != end) return std::nullopt;
  try {
    return parse_json(text);
  } catch (const Error&) {
    return Value(number);
  }
}

/// Searches that find what the correlation misses narrowly.
std::vector<Search> relaxed_searches(const Correlation& correlation) {
  const Search& exact = correlation.search;
  std::vector<Search> searches;
  for (const auto& [name, value] : correlation.envelope.filters) {
    const auto other = in_other_type(value);
    if (!other || exact.mode != Search::Mode::having || searches.size() == few) continue;
    searches.push_back(
        {Search::Mode::nearest, exact.address, {term(Facet::variable, name, *other)}, {}, 1});
  }
  searches.push_back({Search::Mode::nearest, exact.address, exact.terms, {}, 2});
  return searches;
}

/// Asks an instance why the envelope does not reach it.
struct Inquiry {
  InstanceId suspect;
  const model::Envelope* envelope;
  bool unknown_is_news;
  std::optional<NearMiss> finding{};

  [[nodiscard]] InstanceId target() const { return suspect; }
  void operator()(InstanceActor& instance) {
    if (instance.exists()) {
      finding = mismatch({instance.state(), instance.version()}, *envelope);
    } else if (unknown_is_news) {
      finding = {NearMiss::Reason::already_ended, suspect,
                 fmt::format("No instance {} is running.", suspect)};
    }
  }
};

void add_ending(const Context& context, const model::Envelope& envelope,
                std::vector<NearMiss>& near) {
  const auto ended = context.directory.recently_ended(envelope.instance, envelope.business_key);
  if (!ended) return;
  const model::Version* version = context.catalog().find(ended->definition);
  near.push_back({NearMiss::Reason::already_ended, ended->instance,
                  fmt::format("Instance {} ({}){} is already {}.", ended->instance,
                              version != nullptr ? to_string(*version) : "undeployed",
                              envelope.instance ? "" : " had that business key, and",
                              to_string(ended->state))});
}

void add_similar_names(const model::Catalog& catalog, const model::Envelope& envelope,
                       std::vector<NearMiss>& near) {
  if (envelope.kind == WaitKind::event) return;
  const bool message = envelope.kind == WaitKind::message;
  const auto caught =
      message ? model::Mention::Kind::catches_message : model::Mention::Kind::catches_signal;
  std::size_t looks_left = 2000;
  std::set<std::string_view> seen;
  for (const model::Version* version : catalog.latest()) {
    for (const model::Mention& mention : version->definition->mentions) {
      if (looks_left-- == 0) return;
      if (mention.kind != caught || !model::is_similar(mention.name, envelope.name)) continue;
      if (!seen.insert(mention.name).second) continue;
      near.push_back({NearMiss::Reason::similar_name,
                      {},
                      fmt::format("{} catches '{}'.", to_string(*version), mention.name)});
    }
  }
}

std::string summary(const Context& context, const Correlation& correlation,
                    const Explanation& explanation) {
  if (explanation.refusal == ErrorCode::ambiguous) {
    return std::string{ambiguity(correlation).message()};
  }
  std::string text = describe(correlation.envelope);
  if (explanation.reaches.size() == 1) {
    text += fmt::format(" would reach instance {}", explanation.reaches.front().instance);
  } else if (!explanation.reaches.empty()) {
    text += fmt::format(" would reach {} waits", explanation.reaches.size());
  }
  for (const DefinitionId id : explanation.starts) {
    const bool first = explanation.reaches.empty() && id == explanation.starts.front();
    text += fmt::format(" {} start {}", first ? "would" : "and",
                        to_string(context.catalog().version(id)));
  }
  if (explanation.reaches.empty() && explanation.starts.empty()) {
    text += explanation.buffers ? " would be buffered" : " would reach nothing";
  }
  text += '.';
  for (const NearMiss& miss : explanation.near_misses) text.append("\n  ").append(miss.text);
  return text;
}

}  // namespace

std::string describe(const model::Envelope& envelope) {
  std::string filters;
  const auto add = [&filters](std::string_view what, const Value& value) {
    filters += fmt::format("{}{} {}", filters.empty() ? " (" : ", ", what, shown(value));
  };
  if (envelope.instance) add("instance", envelope.instance.value);
  if (!envelope.business_key.empty()) add("business key", Value(envelope.business_key));
  if (!envelope.correlation_key.empty()) add("correlation key", Value(envelope.correlation_key));
  if (!envelope.version_tag.empty()) add("version tag", Value(envelope.version_tag));
  for (const auto& one : envelope.filters) add(std::string{one.key()} + " =", one.value());
  for (const auto& one : envelope.local_filters) {
    add("local " + std::string{one.key()} + " =", one.value());
  }
  return fmt::format("{} '{}'{}{}", to_string(envelope.kind), envelope.name, filters,
                     filters.empty() ? "" : ")");
}

std::string no_match_text(const model::Envelope& envelope, const std::vector<NearMiss>& near) {
  std::string text = describe(envelope) + " reached nothing.";
  for (const NearMiss& miss : near) text.append("\n  ").append(miss.text);
  return text;
}

Error ambiguity(const Correlation& correlation) {
  const auto& waits = correlation.search.found;
  return refusal(
      ErrorCode::ambiguous,
      "expected {} to match one wait, found several, such as {} and {}. Add a filter, or "
      "use correlate_all().",
      describe(correlation.envelope), waits.at(0), waits.at(1));
}

Routine<std::vector<NearMiss>> near_misses(Context& context, Errand& errand,
                                           const Correlation& correlation) {
  const model::Envelope& envelope = correlation.envelope;
  Directory::Ids suspects;
  if (envelope.instance) {
    suspects.push_back(envelope.instance);
  } else if (!envelope.business_key.empty()) {
    suspects = context.directory.with_business_key(envelope.business_key, few);
  }
  std::vector<NearMiss> near;
  add_ending(context, envelope, near);
  // An instance that the caller has named says more than any that merely waits for that name.
  if (suspects.empty() && near.empty()) {
    suspects = context.directory.suspended(few * few);
    std::vector<Search> searches = relaxed_searches(correlation);
    for (Search& search : searches) {
      co_await errand.search(search);
      for (const WaitId wait : search.found) suspects.push_back(wait.instance);
    }
    std::ranges::sort(suspects);
    suspects.erase(std::unique(suspects.begin(), suspects.end()), suspects.end());
  }

  std::vector<Inquiry> inquiries;
  inquiries.reserve(suspects.size());
  for (const InstanceId suspect : suspects) {
    inquiries.push_back({suspect, &envelope, envelope.instance && near.empty()});
  }
  co_await visit_each(errand, inquiries);
  for (Inquiry& inquiry : inquiries) {
    if (inquiry.finding) near.push_back(std::move(*inquiry.finding));
  }

  openings_for(context, correlation, &near);
  if (std::ranges::find(near, NearMiss::Reason::similar_name, &NearMiss::reason) == near.end()) {
    add_similar_names(context.catalog(), envelope, near);
  }
  std::ranges::stable_sort(near, {}, &NearMiss::reason);
  near.resize(std::min(near.size(), few));
  co_return near;
}

Routine<Explanation> perform(Context& context, Errand& errand, Explaining& explaining) {
  Correlation& correlation = explaining.correlation;
  constexpr std::size_t most_listed = 100;
  if (!correlation.all) correlation.search.limit = most_listed;
  if (correlation.reach != CorrelateMessage::Reach::start_only) {
    co_await errand.search(correlation.search);
  }
  Explanation explanation;
  explanation.reaches = correlation.search.found;
  if (explanation.reaches.empty()) {
    explanation.near_misses = co_await near_misses(context, errand, correlation);
  }
  if (correlation.all || explanation.reaches.empty()) {
    for (const Opening& opening : openings_for(context, correlation)) {
      explanation.starts.push_back(opening.start.version->id);
    }
  }
  const bool nothing = explanation.reaches.empty() && explanation.starts.empty();
  explanation.buffers = nothing && correlation.time_to_live;
  if (!correlation.all && explanation.reaches.size() > 1)
    explanation.refusal = ErrorCode::ambiguous;
  if (must_reach(correlation) && nothing && !explanation.buffers)
    explanation.refusal = ErrorCode::no_match;
  explanation.text = summary(context, correlation, explanation);
  co_return explanation;
}

}  // namespace signalbox::actors
