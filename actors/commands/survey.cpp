#include "actors/commands/survey.hpp"

#include "actors/instances/instance_actor.hpp"
#include "actors/routing/context.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

constexpr std::size_t most_visited = 8;
/// A reader holds back the store's growth, so a long scan takes a new one now and then.
constexpr std::size_t instances_per_reader = 4096;

/// Says whether to go on.
bool show(const InstanceFilter& filter, const Sighting& subject, const Look& look) {
  return !passes(filter, subject) || look(subject);
}

/// Reads instances from the store, a slice with each reader.
class StoreSurvey {
 public:
  StoreSurvey(const Context& context, const InstanceFilter& filter, const Look& look)
      : context_{context}, filter_{filter}, look_{look} {}

  void of(std::span<const InstanceId> ids) {
    while (!ids.empty() && wanted_) {
      persistence::Reader reader{context_.store};
      catalog_ = context_.gate->catalog();
      const auto slice = ids.first(std::min(ids.size(), instances_per_reader));
      for (const InstanceId id : slice) {
        persistence::Footprint footprint;
        if (persistence::load(reader, id, state_, footprint) && !show_loaded(reader)) return;
      }
      ids = ids.subspan(slice.size());
    }
  }

  void of_all_newest_first() {
    for (InstanceId before = filter_.after; wanted_;) {
      const auto ids = [&] {
        persistence::Reader reader{context_.store};
        return ids_below(reader, persistence::Table::snapshots, before);
      }();
      if (ids.empty()) return;
      of(ids);
      before = ids.back();
    }
  }

  void of_all() {
    InstanceId next{filter_.after.value + 1};
    for (std::size_t seen = instances_per_reader; seen == instances_per_reader && wanted_;) {
      persistence::Reader reader{context_.store};
      catalog_ = context_.gate->catalog();
      seen = 0;
      persistence::scan_instances(reader, next, persistence::Detail::whole, state_, [&](auto&) {
        next = InstanceId{state_.header.id.value + 1};
        return show_loaded(reader) && ++seen < instances_per_reader;
      });
    }
  }

 private:
  bool show_loaded(persistence::Reader& reader) {
    const model::Version* version = catalog_->find(state_.header.definition);
    wanted_ = version == nullptr || show(filter_, {{state_, *version}, &reader}, look_);
    return wanted_;
  }

  const Context& context_;
  const InstanceFilter& filter_;
  const Look& look_;
  std::shared_ptr<const model::Catalog> catalog_;
  model::State state_;
  bool wanted_ = true;
};

bool is_of_definition(const InstanceFilter& filter, const InstanceFacts& facts) {
  return (!filter.definition || filter.definition == facts.definition) &&
         (!filter.kind || filter.kind == facts.kind) &&
         (filter.definition_key.empty() || filter.definition_key == facts.definition_key) &&
         (filter.version_tag.empty() || filter.version_tag == facts.version_tag);
}

}  // namespace

bool passes(const InstanceFilter& filter, const InstanceFacts& facts) {
  return is_of_definition(filter, facts) &&
         (filter.business_key.empty() || filter.business_key == facts.business_key) &&
         (!filter.suspended || *filter.suspended == (facts.state == InstanceState::suspended)) &&
         std::ranges::all_of(filter.variables_equal, [&](const auto& wanted) {
           const Value* value = facts.variables.if_contains(wanted.key());
           return value != nullptr && same_value(*value, wanted.value());
         });
}

bool passes(const InstanceFilter& filter, const Subject& subject) {
  const model::Header& header = subject.state.header;
  const model::Definition& definition = *subject.version.definition;
  return passes(filter, {header.definition, definition.kind, definition.key, definition.version_tag,
                         header.business_key, header.state, subject.state.root().variables});
}

std::vector<InstanceId> ids_below(persistence::Reader& reader, persistence::Table table,
                                  InstanceId before) {
  const auto last = reader.last(table);
  std::uint64_t end = last ? last->key.first + 1 : 0;
  if (before) end = std::min(end, before.value);
  std::vector<InstanceId> ids;
  for (std::uint64_t span = 256; ids.empty() && end > 0; span *= 2) {
    const std::uint64_t from = end - std::min(span, end);
    reader.scan(table, {from}, [&](persistence::Key key, std::string_view /*bytes*/) {
      if (key.first < end && key.second == 0) ids.emplace_back(key.first);
      return key.first < end;
    });
    end = from;
  }
  std::ranges::reverse(ids);
  return ids;
}

bool is_by_definition_alone(const InstanceFilter& filter) {
  // It names every field, so that a new filter does not compile until it is considered here.
  const auto& [instance, business_key, kind, definition_key, definition, version_tag, variables,
               suspended, after, newest_first] = filter;
  return !instance && !after && business_key.empty() && variables.empty() && !suspended;
}

bool names_a_definition(const InstanceFilter& filter) {
  return filter.kind || filter.definition || !filter.definition_key.empty() ||
         !filter.version_tag.empty();
}

std::vector<DefinitionId> versions_in(const model::Catalog& catalog, const InstanceFilter& filter) {
  const Variables none;
  std::vector<DefinitionId> ids;
  for (const auto& [deployment, bundle] : catalog.bundles()) {
    for (const model::Version& version : bundle->versions) {
      const model::Definition& definition = *version.definition;
      if (is_of_definition(filter, {version.id,
                                    definition.kind,
                                    definition.key,
                                    definition.version_tag,
                                    {},
                                    {},
                                    none})) {
        ids.push_back(version.id);
      }
    }
  }
  return ids;
}

Routine<> survey(Context& context, Errand& errand, const InstanceFilter& filter, Leads& leads,
                 const Look& look) {
  const Candidates ids = co_await candidates(context, errand, filter, leads);

  // A read-only engine need not keep the books that a look on an actor reads.
  if (ids && ids->size() <= most_visited && !context.options.read_only) {
    bool wanted = true;
    auto act = [&](InstanceActor& instance) {
      if (instance.exists()) wanted = show(filter, {{instance.state(), instance.version()}}, look);
    };
    for (std::size_t at = 0; at < ids->size() && wanted; ++at)
      co_await errand.visit((*ids)[at], act);
    co_return Done{};
  }
  co_await errand.read_store();
  survey_store(context, filter, ids, look);
  co_return Done{};
}

void survey_store(const Context& context, const InstanceFilter& filter, const Candidates& ids,
                  const Look& look) {
  StoreSurvey stored{context, filter, look};
  if (ids) {
    stored.of(*ids);
  } else if (filter.newest_first) {
    stored.of_all_newest_first();
  } else {
    stored.of_all();
  }
}

}  // namespace signalbox::actors
