#include "branching.hpp"

#include "plan.hpp"

#include <algorithm>

namespace signalbox::simulation {
namespace {

std::optional<std::size_t> index_of(std::span<const Steering::Branch> branches,
                                    std::string_view flow) {
  const auto found = std::ranges::find(branches, flow, &Steering::Branch::flow);
  if (found == branches.end()) return std::nullopt;
  return static_cast<std::size_t>(found - branches.begin());
}

bool compares(const Comparison& test, const Value* value) {
  if (value == nullptr) return false;
  const std::optional<double> number = number_in(*value);
  if (test.comparison == "in") {
    return number && number >= number_in(test.value.at(0)) && number <= number_in(test.value.at(1));
  }
  const std::optional<double> other = number_in(test.value);
  const std::partial_ordering order =
      number && other ? *number <=> *other : to_text(*value) <=> to_text(test.value);
  if (test.comparison == "!=") return order != 0;
  if (order == 0) return test.comparison.ends_with('=');
  return test.comparison.starts_with(order < 0 ? '<' : '>');
}

}  // namespace

bool holds(const Rule& rule, const Facts& facts) {
  return std::ranges::any_of(rule, [&](const std::vector<Comparison>& all) {
    return std::ranges::all_of(
        all, [&](const Comparison& one) { return compares(one, facts(one.attribute)); });
  });
}

Odds::Odds(const Plan& plan, const Outline& model, const Part& fork, const Role* role,
           std::span<const Steering::Branch> branches)
    : exclusive_{fork.type == "exclusiveGateway"}, default_{index_of(branches, fork.default_flow)} {
  const Fork* best = nullptr;
  for (const Fork* one : role != nullptr ? role->forks : std::vector<const Fork*>{}) {
    const bool fits = std::ranges::all_of(
        one->paths, [&](const Path& path) { return index_of(branches, path.flow).has_value(); });
    if (fits && (best == nullptr || one->paths.size() > best->paths.size())) best = one;
  }
  if (best != nullptr) {
    adopt(plan, *best, branches);
  } else if (model.leaves_open(fork)) {
    weights_.assign(branches.size(), 1);
  }
}

void Odds::adopt(const Plan& plan, const Fork& fork, std::span<const Steering::Branch> branches) {
  double rest = 1;
  double sharers = 0;
  for (const Path& path : fork.paths) {
    rest -= path.probability.value_or(0);
    sharers += path.probability ? 0 : 1;
  }
  weights_.resize(branches.size());
  for (const Path& path : fork.paths) {
    const std::size_t branch = *index_of(branches, path.flow);
    weights_[branch] = path.probability ? *path.probability : std::max(rest, 0.0) / sharers;
    if (path.rule.empty()) continue;
    rules_.resize(branches.size());
    rules_[branch] = plan.branch_rules.at(path.rule);
  }
}

/// False if no rule holds and there is no default flow.
bool Odds::choose_by_rules(std::span<Steering::Branch> branches, const Facts& facts,
                           Chance& chance) {
  std::vector<std::size_t> passed;
  std::vector<double> weights;
  for (std::size_t at = 0; at < rules_.size(); ++at) {
    if (rules_[at] == nullptr || !holds(*rules_[at], facts)) continue;
    passed.push_back(at);
    weights.push_back(weights_[at]);
  }
  if (passed.empty()) {
    if (default_) branches[*default_].taken = true;
    return default_.has_value();
  }
  if (exclusive_) passed = {passed[chance.pick(weights)]};
  for (const std::size_t at : passed) branches[at].taken = true;
  for (std::size_t at = 0; at < rules_.size() && !exclusive_; ++at) {
    if (rules_[at] == nullptr && at != default_) branches[at].taken = chance.happens(weights_[at]);
  }
  return true;
}

void Odds::choose(std::span<Steering::Branch> branches, const Facts& facts, Chance& chance) {
  if (weights_.empty() || (!rules_.empty() && choose_by_rules(branches, facts, chance))) return;
  for (std::size_t at = 0; at < branches.size() && !exclusive_; ++at) {
    branches[at].taken = chance.happens(weights_[at]);
  }
  if (std::ranges::none_of(branches, &Steering::Branch::taken)) {
    branches[chance.pick(weights_)].taken = true;
  }
}

}  // namespace signalbox::simulation
