#pragma once

#include "chance.hpp"

#include <signalbox/steering.hpp>

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace signalbox::simulation {

struct Outline;
struct Part;
struct Plan;
struct Role;

/// An attribute's value, or null.
using Facts = std::function<const Value*(std::string_view)>;

bool holds(const Rule& rule, const Facts& facts);

/// How one fork of one version chooses its flows.
class Odds {
 public:
  /// `role` may be null. With nothing to go by, the odds leave the choice to the model.
  Odds(const Plan& plan, const Outline& model, const Part& fork, const Role* role,
       std::span<const Steering::Branch> branches);

  void choose(std::span<Steering::Branch> branches, const Facts& facts, Chance& chance);

 private:
  void adopt(const Plan& plan, const Fork& fork, std::span<const Steering::Branch> branches);
  bool choose_by_rules(std::span<Steering::Branch> branches, const Facts& facts, Chance& chance);

  bool exclusive_;
  std::optional<std::size_t> default_;
  std::vector<double> weights_;
  std::vector<const Rule*> rules_;  ///< Empty if no branch has one.
};

}  // namespace signalbox::simulation
