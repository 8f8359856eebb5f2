#include "actors/commands/candidates.hpp"

#include "actors/commands/survey.hpp"
#include "actors/routing/context.hpp"
#include "actors/routing/errand_of.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

/// Listing more candidates than this would hold up the router, and a scan finds them as quickly.
constexpr std::size_t most_listed = 8192;
/// Reading so few takes about as long as a commit.
constexpr std::size_t too_few_for_a_lookup = 256;

Candidates by_definition(const Context& context, const InstanceFilter& filter) {
  if (filter.suspended == true) return context.directory.suspended();
  if (!filter.definition && filter.definition_key.empty() && filter.version_tag.empty()) return {};
  Directory::Ids ids;
  for (const DefinitionId id : versions_in(context.catalog(), filter)) {
    if (ids.size() + context.directory.count(id) > most_listed) return {};
    std::ranges::copy(context.directory.of_definition(id), std::back_inserter(ids));
  }
  return ids;
}

Routine<Candidates> by_leads(Context& context, Errand& errand, const InstanceFilter& filter,
                             std::vector<Search>& leads) {
  Directory::Ids ids;
  for (Search& search : leads) {
    if (search.terms.size() <= 1) {
      search.mode = Search::Mode::count;
      co_await errand.search(search);
      if (search.count >= most_listed) co_return by_definition(context, filter);
      search.mode = Search::Mode::having;
    }
    search.limit = most_listed;
    co_await errand.search(search);
    if (search.found.size() == most_listed) co_return by_definition(context, filter);
    for (const WaitId wait : search.found) ids.push_back(wait.instance);
  }
  if (filter.suspended != false)
    std::ranges::copy(context.directory.suspended(), std::back_inserter(ids));
  co_return ids;
}

Routine<std::optional<Lookup>> read_lookup(Context& context, Errand& errand,
                                           const Lookup::Topic& topic) {
  co_await errand.read_store();
  Lookup lookup{topic};
  survey_store(context, {}, {}, [&](const Subject& subject) {
    lookup.set(subject.state.header.id, lookup.read(subject));
    return true;
  });
  co_return lookup;
}

/// In errands of its own, so that the query need not wait for it.
void build_lookup(Context& context, const Lookup::Topic& topic) {
  using Filled = std::optional<Lookup>;
  if (context.options.read_only || !context.lookups.begin(topic)) return;
  const auto hand_in = [&gate = *context.gate](Result<Filled> result) {
    gate.submit(make_errand(
        {}, [filled = result ? std::move(*result) : Filled{}](Context& engine, Errand&) mutable {
          engine.lookups.finish(std::move(filled));
          return Done{};
        }));
  };
  auto errand = make_errand<Filled>(
      {}, [topic](Context& engine, Errand& self) { return read_lookup(engine, self, topic); },
      Callback<Filled>{hand_in});
  errand->direct = true;
  context.gate->submit(std::move(errand));
}

void narrow_by_lookups(Context& context, const InstanceFilter& filter, std::string_view element,
                       Candidates& ids) {
  using Kind = Lookup::Topic::Kind;
  const auto count = [&] { return ids ? ids->size() : context.directory.size(); };
  std::optional<Lookup::Topic> missing;
  const auto narrow = [&](Kind kind, std::string_view name, const Value& value) {
    Lookup::Topic topic{kind, std::string{name}};
    if (const Lookup* lookup = context.lookups.find(topic)) {
      auto fewer = lookup->find(lookup->reading_of(value), std::min(count(), most_listed));
      if (fewer) ids = std::move(fewer);
    } else if (!missing) {
      missing = std::move(topic);
    }
  };
  for (const auto& [name, value] : filter.variables_equal) {
    if (is_comparable(value)) narrow(Kind::variable, name, value);
  }
  if (!element.empty()) narrow(Kind::element, element, {});
  if (missing && count() > too_few_for_a_lookup) build_lookup(context, *missing);
}

}  // namespace

Routine<Candidates> candidates(Context& context, Errand& errand, const InstanceFilter& filter,
                               Leads& leads) {
  Candidates ids;
  if (filter.instance) {
    ids.emplace().push_back(filter.instance);
  } else if (!filter.business_key.empty()) {
    ids = context.directory.with_business_key(filter.business_key);
  } else if (leads.searches.empty() || filter.suspended == true) {
    ids = by_definition(context, filter);
  } else {
    ids = co_await by_leads(context, errand, filter, leads.searches);
  }
  if (!filter.instance && filter.business_key.empty()) {
    narrow_by_lookups(context, filter, leads.element, ids);
  }
  if (ids) {
    std::erase_if(*ids, [&](InstanceId id) {
      return filter.after && (filter.newest_first ? id >= filter.after : id <= filter.after);
    });
    std::ranges::sort(*ids);
    ids->erase(std::unique(ids->begin(), ids->end()), ids->end());
    if (filter.newest_first) std::ranges::reverse(*ids);
  }
  co_return ids;
}

}  // namespace signalbox::actors
