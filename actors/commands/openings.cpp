#include "actors/commands/correlation.hpp"
#include "actors/routing/context.hpp"
#include "actors/routing/partition.hpp"
#include "model/events/correlation_key.hpp"
#include "model/refusal.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

using model::DeclaredStart;
using model::Start;

/// Whether this partition owns the instances that a broadcast starts. An event with one correlation
/// value starts them where a business key of that text would.
bool is_home(const Options& options, const model::Envelope& envelope) {
  if (!options.partition) return true;
  if (!envelope.business_key.empty()) return owns(options, envelope.business_key);
  if (envelope.kind != WaitKind::event || envelope.filters.empty())
    return owns(options, envelope.name);
  return owns(options, envelope.filters.size() == 1 ? to_text(envelope.filters.begin()->value())
                                                    : model::correlation_key(envelope.filters));
}

/// Gathers the starts that apply, and reasons for the others if anyone asks.
class Gatherer {
 public:
  Gatherer(Context& context, const Correlation& correlation, std::vector<NearMiss>* near)
      : context_{context},
        envelope_{correlation.envelope},
        near_{near},
        belongs_here_{!correlation.goes_everywhere || is_home(context.options, envelope_)} {}

  Openings openings;

  void for_message() {
    const auto starts =
        context_.catalog().starts(Start::Kind::message, envelope_.name, envelope_.version_tag);
    if (starts.empty()) {
      const auto untagged = context_.catalog().starts(Start::Kind::message, envelope_.name);
      if (untagged.empty()) return;
      pass_over(untagged.back(), NearMiss::Reason::other_tag,
                "no version that keeps its start has that tag");
    } else if (envelope_.instance || !envelope_.filters.empty() ||
               !envelope_.local_filters.empty()) {
      pass_over(starts.back(), NearMiss::Reason::not_started,
                "a message with an instance id or a variable filter starts nothing");
    } else {
      add(starts.back());
    }
  }

  void for_signal() {
    for (const DeclaredStart start :
         context_.catalog().starts(Start::Kind::signal, envelope_.name)) {
      add(start);
    }
  }

  void for_event() {
    const model::Catalog& catalog = context_.catalog();
    const auto subscribed =
        context_.start_subscriptions.matching(envelope_.name, envelope_.filters);
    for (const DeclaredStart start : catalog.starts(Start::Kind::event, envelope_.name)) {
      if (start.start->rule == Start::Rule::manual) {
        if (!subscribed.empty()) continue;
        pass_over(start, NearMiss::Reason::not_started, "no subscription has these values");
      } else if (!has_values(start.start->correlation)) {
        pass_over(start, NearMiss::Reason::other_value, "it asks for other correlation values");
      } else if (start.start->rule == Start::Rule::unique) {
        add_if_unique(start);
      } else {
        add(start);
      }
    }
    for (const DefinitionId id : subscribed) {
      const model::Version& version = catalog.version(id);
      add({&version, manual_start(version, envelope_.name)});
    }
  }

 private:
  void add(DeclaredStart start, std::string unique_key = {}) {
    if (start.version->suspended) {
      pass_over(start, NearMiss::Reason::suspended, "it is suspended");
    } else if (!belongs_here_) {
      pass_over(start, NearMiss::Reason::not_started, "that is for another partition to do");
    } else {
      openings.push_back({start, std::move(unique_key)});
    }
  }

  void add_if_unique(DeclaredStart start) {
    const model::Definition& definition = *start.version->definition;
    if (envelope_.filters.empty()) {
      pass_over(start, NearMiss::Reason::not_started,
                "only once for each combination of correlation values, and this has none");
      return;
    }
    std::string key = fmt::format("{} {} {}", to_string(definition.kind), definition.key,
                                  model::correlation_key(envelope_.filters));
    if (context_.directory.is_reserved(key) ||
        std::ranges::find(openings, key, &Opening::unique_key) != openings.end()) {
      pass_over(start, NearMiss::Reason::not_started, "an instance with these values is running");
    } else {
      add(start, std::move(key));
    }
  }

  [[nodiscard]] bool has_values(const Variables& wanted) const {
    return std::ranges::all_of(wanted, [this](const auto& one) {
      const Value* value = envelope_.filters.if_contains(one.key());
      return value != nullptr && value->is_null() == one.value().is_null() &&
             to_text(*value) == to_text(one.value());
    });
  }

  void pass_over(DeclaredStart start, NearMiss::Reason reason, std::string_view why) {
    if (near_ == nullptr) return;
    near_->push_back({reason,
                      {},
                      fmt::format("{} starts on '{}', but {}.", to_string(*start.version),
                                  envelope_.name, why)});
  }

  Context& context_;
  const model::Envelope& envelope_;
  std::vector<NearMiss>* near_;
  bool belongs_here_;
};

}  // namespace

Openings openings_for(Context& context, const Correlation& correlation,
                      std::vector<NearMiss>* near) {
  Gatherer gatherer{context, correlation, near};
  if (correlation.envelope.kind == WaitKind::event) {
    gatherer.for_event();
  } else if (correlation.envelope.kind == WaitKind::signal) {
    gatherer.for_signal();
  } else if (correlation.reach != CorrelateMessage::Reach::waits_only) {
    gatherer.for_message();
  }
  return std::move(gatherer.openings);
}

}  // namespace signalbox::actors
