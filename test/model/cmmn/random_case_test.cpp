#include "case_text.hpp"
#include "model/deployment/catalog.hpp"
#include "model/instance/step.hpp"

#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include <initializer_list>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace {

using namespace signalbox;
using namespace signalbox::model;

constexpr unsigned item_count = 7;

/// Writes a case whose on-parts only name earlier items, so that it always comes to rest.
class Author {
 public:
  explicit Author(std::mt19937& random)
      : random_{random}, vendor_{pick({"", flowable, flowable, camunda})} {}

  std::string write() {
    std::string text;
    unsigned open_stages = 0;
    for (unsigned number = 0; number < item_count; ++number) {
      const std::string id = "i" + std::to_string(number);
      const bool stage = random_() % 4 == 0;
      const bool listener = !stage && random_() % 5 == 0;
      text += item(id, number, stage);
      if (stage) {
        text += "<stage id='" + id + "' autoComplete='" + pick({"true", "false"}) + "'>";
        ++open_stages;
      } else {
        text += (listener ? "<userEventListener id='" : "<humanTask id='") + id + "'/>";
        for (; open_stages > 0 && random_() % 3 == 0; --open_stages) text += "</stage>";
      }
    }
    for (; open_stages > 0; --open_stages) text += "</stage>";
    return case_text(text, vendor_);
  }

 private:
  std::string pick(std::initializer_list<std::string> choices) {
    return *(choices.begin() + (random_() % choices.size()));
  }
  /// `b` is missing at first, which makes incidents.
  std::string condition() {
    return "<condition>" + pick({"${a}", "${!a}", "${b}"}) + "</condition>";
  }
  std::string maybe(const std::string& name) {
    return pick({"", "", '<' + name + "/>", '<' + name + '>' + condition() + "</" + name + '>'});
  }
  std::string sentry(const std::string& id, unsigned number) {
    std::string parts = on("i" + std::to_string(random_() % number),
                           pick({"complete", "complete", "occur", "exit", "start"}));
    parts += pick({"", "<ifPart>" + condition() + "</ifPart>"});
    return "<sentry id='" + id + "'>" + parts + "</sentry>";
  }
  std::string item(const std::string& id, unsigned number, bool stage) {
    std::string contents = "<itemControl>" + maybe("requiredRule");
    // A stage can complete at once, so only a user may start it again.
    const std::string repetition = maybe("repetitionRule");
    contents += repetition;
    contents +=
        stage && !repetition.empty() ? "<manualActivationRule/>" : maybe("manualActivationRule");
    if (vendor_ == flowable) {
      contents += "<extensionElements><flowable:parentCompletionRule type='" +
                  pick({"default", "default", "ignore", "ignoreIfAvailable",
                        "ignoreAfterFirstCompletion"}) +
                  "'/></extensionElements>";
    }
    contents += "</itemControl>";
    std::string sentries;
    for (const std::string side : {"entry", "exit"}) {
      if (number == 0 || random_() % 2 == 0) continue;
      contents += fmt::format("<{0}Criterion sentryRef='{1}{0}'/>", side, id);
      sentries += sentry(id + side, number);
    }
    return plan_item(id, contents) + sentries;
  }

  std::mt19937& random_;
  std::string vendor_;
};

std::string describe(const State& state) {
  std::string text;
  for (const Scope* scope : State::subtree(state.root())) {
    text += std::to_string(scope->element) + '/' + std::to_string(scope->phase) + ' ';
  }
  for (const OpenWait& wait : state.waits()) text += std::string{to_string(wait.kind)} + ' ';
  return text + std::string{to_string(state.header.state)};
}

Trigger random_trigger(const Definition& plan, const State& state, std::mt19937& random) {
  const std::vector<PlanItem> items = plan.plan_items(state);
  const auto choice = random() % 4;
  if (choice == 0 && !items.empty()) {
    const PlanItem& item = items[random() % items.size()];
    return ActOnItem{item.id.number, item.actions[random() % item.actions.size()]};
  }
  if (choice == 1 || state.waits().empty()) {
    const char* name = random() % 2 == 0 ? "a" : "b";
    return SetVariables{.variables = {{name, random() % 2 == 0}}};
  }
  const auto place = static_cast<std::ptrdiff_t>(random() % state.waits().size());
  const OpenWait& wait = *std::next(state.waits().begin(), place);
  return wait.kind == WaitKind::incident ? Trigger{Retry{wait.number}} : Occur{wait.number};
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_case_that_keeps_its_index_acts_as_one_that_rebuilds_it_for_each_step) {
  const Functions functions;
  const Zone zone;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random{seed};
    const std::vector<Resource> files{{"claim.cmmn", Author{random}.write()}};
    const Reading reading = read_bundle(files);
    BOOST_TEST_REQUIRE(reading.report.problems.empty(), files[0].bytes);
    const Version version{DefinitionId{1}, DeploymentId{1}, 1, false, reading.definitions.at(0)};
    const Catalog catalog{
        {{version.deployment, std::make_shared<Bundle>(Bundle{.versions = {version}})}}};
    const Environment environment{catalog, functions, zone, {}};

    State awake;
    State woken;
    Trigger trigger = Begin{.definition = version.id, .variables = {{"a", true}}};
    for (int step = 0; step < 40; ++step) {
      woken.derived.reset();
      for (State* state : {&awake, &woken}) {
        Effects effects;
        take_step(environment, *state, trigger, effects);
        state->settle();
      }
      BOOST_TEST_REQUIRE(describe(awake) == describe(woken),
                         "seed " << seed << ", step " << step << ": " << files[0].bytes);
      if (awake.ended()) break;
      trigger = random_trigger(*version.definition, awake, random);
    }
  }
}
