#include "plans.hpp"

#include <rapidcheck/Check.h>
#include <rapidcheck/Gen.h>
#include <rapidcheck/seq/Transform.h>
#include <rapidcheck/shrink/Shrink.h>
#include <rapidcheck/shrinkable/Create.h>

#include <unistd.h>

#include <bit>

namespace signalbox::test {

// NOLINTNEXTLINE(readability-identifier-naming): RapidCheck looks for this name.
void showValue(const Plan& plan, std::ostream& out) {
  out << plan.steps.size() << " steps under the scheduler seed " << plan.seed;
}

namespace {

Dice thrown(rc::Random& random) {
  const std::array numbers{random.next(), random.next(), random.next(), random.next()};
  Dice dice;
  dice.rolls = std::bit_cast<decltype(dice.rolls)>(numbers);
  return dice;
}

rc::Seq<Dice> plainer(const Dice& dice) {
  std::vector<Dice> variants;
  for (std::size_t at = 0; at < dice.rolls.size(); ++at) {
    if (dice.rolls.at(at) != 0) variants.emplace_back(dice).rolls.at(at) = 0;
  }
  return rc::seq::fromContainer(std::move(variants));
}

rc::Seq<Plan> smaller(const Plan& plan) {
  const auto with_steps = [plan](std::vector<Dice> steps) {
    return Plan{plan.seed, plan.setting, std::move(steps)};
  };
  const auto with_setting = [plan](Dice setting) { return Plan{plan.seed, setting, plan.steps}; };
  return rc::seq::concat(rc::seq::map(rc::shrink::removeChunks(plan.steps), with_steps),
                         rc::seq::map(plainer(plan.setting), with_setting),
                         rc::seq::map(rc::shrink::eachElement(plan.steps, plainer), with_steps));
}

/// RapidCheck's sizes go from 0 to 100.
rc::Shrinkable<Plan> random_plan(rc::Random random, int size) {
  Plan plan{random.next(), thrown(random)};
  if (plan.seed % 16 == 0) plan.seed = 0;  // The engine takes a way of its own under this one.
  for (int step = 0; step < 10 + size; ++step) plan.steps.push_back(thrown(random));
  return rc::shrinkable::shrinkRecur(std::move(plan), &smaller);
}

}  // namespace

bool holds_for_all_plans(const std::string& claim,
                         const std::function<void(const Plan&, Story&)>& play) {
  Plan failed;
  const bool holds = rc::check(claim, [&] {
    const Plan plan = *rc::Gen<Plan>{&random_plan};
    ::alarm(300);  // A stuck engine never returns.
    try {
      Story untold{false};
      play(plan, untold);
    } catch (...) {
      failed = plan;
      throw;
    }
  });
  if (!holds) {
    Story story{true};
    try {
      play(failed, story);
    } catch (const std::exception& failure) {
      std::cerr << story.text() << failure.what() << '\n';
    }
  }
  ::alarm(0);
  return holds;
}

}  // namespace signalbox::test
