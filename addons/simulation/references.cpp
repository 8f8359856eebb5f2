#include "references.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::simulation {

std::string some_of(const Names& names) {
  constexpr std::size_t most = 8;
  std::string listed;
  std::size_t count = 0;
  for (const std::string& name : names) {
    if (++count > most) return fmt::format("{} and {} more", listed, names.size() - most);
    listed.append(listed.empty() ? "" : ", ").append(name);
  }
  return listed.empty() ? "there is none" : listed;
}

void check_among(const Names& names, const std::string& name, std::string_view what,
                 const Spot& at) {
  if (names.contains(name)) return;
  at.refuse(fmt::format("{} ({})", what, some_of(names)), fmt::format("'{}'", name));
}

void add_once(Names& names, const std::string& name, const Spot& at) {
  if (!names.insert(name).second)
    at.refuse("one entry for it", fmt::format("a second for '{}'", name));
}

Role& role_for(Plan& plan, const std::string& id, Fits fits, std::string_view what,
               const Spot& at) {
  for (const Outline* model : plan.models) {
    const Part* part = model->find(id);
    if (part == nullptr || !fits(*part)) continue;
    const auto [known, fresh] = plan.role_of.try_emplace(part->element, plan.roles.size());
    if (fresh) {
      plan.roles.push_back({part->element, part->name.empty() ? id : part->name, known->second});
    }
    return plan.roles[known->second];
  }
  Names others;
  std::string found = fmt::format("'{}'", id);
  for (const Outline* model : plan.models) {
    if (const Part* part = model->find(id)) found = fmt::format("the {} '{}'", part->type, id);
    for (const Part& part : model->parts) {
      if (fits(part)) others.insert(part.element);
    }
  }
  at.refuse(fmt::format("the id of {} ({})", what, some_of(others)), found);
}

const Part& forking_part(const Plan& plan, const Fork& fork, const Spot& at) {
  std::optional<std::pair<std::size_t, Names>> miss;
  for (const Outline* model : plan.models) {
    const Part* part = model->find(fork.gateway);
    if (part == nullptr) continue;
    Names flows;
    for (const std::size_t link : part->out) flows.insert(model->links[link].id);
    const auto stray = std::ranges::find_if(
        fork.paths, [&](const Path& path) { return !flows.contains(path.flow); });
    if (stray == fork.paths.end()) return *part;
    miss.emplace(stray - fork.paths.begin(), std::move(flows));
  }
  (at / miss->first / "path_id")
      .refuse(fmt::format("a flow out of '{}' ({})", fork.gateway, some_of(miss->second)),
              fmt::format("'{}'", fork.paths[miss->first].flow));
}

}  // namespace signalbox::simulation
