#include "../actors/models.hpp"
#include "../model/cmmn/case_text.hpp"
#include "confined.hpp"

#include <signalbox/engine.hpp>

namespace signalbox::test {
namespace {

constexpr Allowance roomy{2048 * mib, 30};
const std::string too_large = "at most 256 MiB";
const std::string too_much_work = "within 100000000 units of work";

/// Its engine has no threads, so the address space that it takes is memory that it uses.
struct Trial {
  explicit Trial(const Process& process, Options options = {})
      : Trial{bpmn(process), std::move(options)} {}
  explicit Trial(const std::string& model, Options options = {})
      : engine{throwaway(std::move(options))},
        definition{engine.deploy_text("model.xml", model).definitions.at(0).id} {}

  static Options throwaway(Options options) {
    options.throwaway = true;
    options.manual_clock = TimePoint{};
    options.scheduler_seed = 1;
    return options;
  }

  /// Starts an instance, and gives the `outcome`.
  std::string start(const Variables& variables = {}) {
    id = engine.create_instance(definition).set_variables(variables).start().id;
    return outcome();
  }

  /// The message of the first incident, if there is one.
  std::string outcome() {
    const auto incidents = engine.create_incident_query().list_page(0, 1);
    return incidents.empty() ? works : incidents.front().message;
  }

  Engine engine;
  DefinitionId definition;
  InstanceId id;
};

Variables text_of_size(std::size_t size) {
  Variables variables;
  variables["text"].emplace_string().resize(size, 'x');
  return variables;
}

Value nested_lists(std::size_t levels) {
  Value outer;
  for (Value* at = &outer; levels > 0; --levels) at = &at->emplace_array().emplace_back(1);
  return outer;
}

/// Goes round for ever.
Process loop(std::vector<Element> steps) {
  const std::string first = steps.front().id;
  return {.key = "p", .steps = std::move(steps), .loops_to = first};
}

Element times(const std::string& count, Element activity) {
  activity.content += "<multiInstanceLoopCharacteristics><loopCardinality>" + count +
                      "</loopCardinality></multiInstanceLoopCharacteristics>";
  return activity;
}

/// A function `make(n)` of the host, for values larger than a command may bring.
Options making(Value (*make)(std::size_t)) {
  return {.functions = {{"make", [make](std::span<const Value> arguments) {
                           return make(arguments[0].to_number<std::size_t>());
                         }}}};
}

BOOST_AUTO_TEST_SUITE(limits_of_commands)

BOOST_AUTO_TEST_CASE(a_command_brings_at_most_16_mib) {
  expect_limit(16 * mib, 100 * mib, "at most 16 MiB", [](std::size_t size) {
    // The name counts, and 16 bytes for the value.
    return Trial{{"p", {test::task("t")}}}.start(text_of_size(size - 20));
  });
}

BOOST_AUTO_TEST_CASE(a_command_names_things_with_at_most_4096_bytes) {
  expect_limit(4096, 8 * mib, "at most 4096 bytes", [](std::size_t size) {
    Trial trial{{"p", {on_message("m")}}};
    const std::string key(size, 'k');
    trial.engine.create_instance(trial.definition).business_key(key).start();
    trial.engine.correlate_message("m", key);
    return trial.outcome();
  });
}

BOOST_AUTO_TEST_CASE(a_command_nests_its_variables_at_most_128_deep) {
  expect_limit(128, 3000, "at most 128", [](std::size_t depth) {
    return Trial{Process{"p"}}.start({{"v", nested_lists(depth)}});
  });
}

std::string buffer(std::size_t messages, std::size_t text_size, Options options) {
  Engine engine{Trial::throwaway(std::move(options))};
  for (; messages > 0; --messages) {
    engine.execute(CorrelateMessage{.name = "early",
                                    .variables = text_of_size(text_size),
                                    .time_to_live = std::chrono::hours{1}});
  }
  return works;
}

BOOST_AUTO_TEST_CASE(the_buffer_holds_as_many_messages_as_its_option_says) {
  expect_limit(1000, 1'000'000'000, "max_buffered",
               [](std::size_t count) { return buffer(count, 0, {.max_buffered = 1000}); });
}

BOOST_AUTO_TEST_CASE(the_buffer_holds_as_many_bytes_as_its_option_says) {
  expect_limit(16, 1'000'000'000, "max_buffered_bytes", [](std::size_t count) {
    return buffer(count, mib - 1024, {.max_buffered_bytes = 16 * mib});
  });
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(limits_of_variables)

BOOST_AUTO_TEST_CASE(a_variable_holds_at_most_32_mib) {
  expect_limit(32 * mib, 200 * mib, "'v' to hold at most 32 MiB", [](std::size_t size) {
    const auto text = [](std::size_t bytes) { return Value(boost::json::string(bytes - 16, 'x')); };
    return Trial{{"p", {compute("v", "${make(n)}"), test::task("t")}}, making(text)}.start(
        {{"n", size}});
  });
}

BOOST_AUTO_TEST_CASE(a_loop_that_doubles_a_variable_ends_in_an_incident) {
  expect("'text' to hold at most 32 MiB", {},
         [] { return Trial{loop({compute("text", "${text}${text}")})}.start(text_of_size(1)); });
  expect("'text' to hold at most 32 MiB", {}, [] {
    const Element doubling = extended({"manualTask", "t"}, R"(<camunda:inputOutput>
      <camunda:outputParameter name="text"><camunda:list>
        <camunda:value>${text}</camunda:value><camunda:value>${text}</camunda:value>
      </camunda:list></camunda:outputParameter></camunda:inputOutput>)");
    return Trial{loop({doubling})}.start(text_of_size(1));
  });
}

BOOST_AUTO_TEST_CASE(a_variable_nests_at_most_256_deep) {
  expect_limit(256, 3000, "'v' to nest at most 256", [](std::size_t depth) {
    return Trial{{"p", {compute("v", "${make(n)}"), test::task("t")}}, making(nested_lists)}.start(
        {{"n", depth}});
  });
}

BOOST_AUTO_TEST_CASE(a_computed_name_or_key_has_at_most_4096_bytes) {
  const Element calls_with_key = extended(call("callee"), "<camunda:in businessKey='${text}'/>");
  for (const Element& element :
       {on_message("${text}", "m"), on_keyed_message("m", "text"), on_signal("${text}", "s"),
        as_throw(on_signal("${text}", "s")), test::task("t", "name='${text}'"),
        compute("v", "${execution.setVariable(text, 1)}"), calls_with_key}) {
    BOOST_TEST_CONTEXT(element.type << element.attributes << element.content) {
      expect_limit(4096, 8 * mib, "of at most 4096 bytes", [&](std::size_t size) {
        Trial trial{Process{"p", {element}}};
        trial.engine.deploy_text("callee.bpmn", bpmn({"callee"}));
        return trial.start(text_of_size(size));
      });
    }
  }
}

BOOST_AUTO_TEST_CASE(an_incident_quotes_no_huge_value_in_full) {
  expect(works, {}, [] {
    const std::size_t size = Trial{{"p", {timer("t", "${text}")}}}.start(text_of_size(mib)).size();
    return size > works.size() && size < 4200 ? works : std::to_string(size);
  });
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(limits_of_steps)

BOOST_AUTO_TEST_CASE(a_step_makes_at_most_two_million_moves) {
  expect_limit(
      2'000'000, 1'000'000'000, "within 2000000 moves",
      [](std::size_t moves) {
        // The start, the loop itself and the end are moves too.
        const Element round{
            "manualTask", "t", "",
            "<standardLoopCharacteristics loopMaximum='" + std::to_string(moves - 3) +
                "'><loopCondition>${true}</loopCondition></standardLoopCharacteristics>"};
        return Trial{Process{"p", {round}}}.start();
      },
      roomy);
}

BOOST_AUTO_TEST_CASE(a_loop_of_dear_expressions_ends_long_before_its_moves_do) {
  expect(too_much_work, {},
         [] { return Trial{loop({compute("copy", "${text}")})}.start(text_of_size(8 * mib)); });
  expect(too_much_work, {}, [] {
    return Trial{loop({compute("found", "${text.contains('y')}")})}.start(text_of_size(8 * mib));
  });
}

BOOST_AUTO_TEST_CASE(retries_finish_what_a_step_had_no_work_left_for) {
  const std::string counts = "${text.contains('y') ? 0 : n + 1}";
  const std::string process = bpmn({"p", {times("150", compute("n", counts)), test::task("t")}});
  const std::string case_model = case_text(
      plan_item(
          "count",
          "<itemControl><repetitionRule flowable:collectionVariable='items'/></itemControl>") +
          "<task id='count' flowable:type='java' flowable:resultVariableName='n' "
          "flowable:expression=\"" +
          counts + "\"/>" + ::task_after("t", on("count")),
      flowable);
  for (const std::string& model : {process, case_model}) {
    expect("150 after retries", {}, [&] {
      Trial trial{model};
      Variables variables = text_of_size(8 * mib);
      variables["n"] = 0;
      variables["items"] = boost::json::array(150);
      std::string first = trial.start(variables);
      if (first.find(too_much_work) == std::string::npos) return first;
      while (trial.outcome() != works) {
        trial.engine.retry_incident(
            trial.engine.create_incident_query().list_page(0, 1).front().id);
      }
      if (trial.engine.create_task_query().count() != 1) return std::string{"no task"};
      return to_json(trial.engine.variables(trial.id).at("n")) + " after retries";
    });
  }
}

BOOST_AUTO_TEST_CASE(an_expression_takes_at_most_ten_million_steps) {
  expect("in 10000000 steps", {}, [] {
    return Trial{{"p", {on_keyed_message("m", "some i in 1..999999999999 satisfies false")}}}
        .start();
  });
}

BOOST_AUTO_TEST_CASE(a_multi_instance_activity_has_at_most_a_million_iterations) {
  expect_limit(
      1'000'000, 1'000'000'000'000, "0 to 1000000 iterations",
      [](std::size_t count) {
        return Trial{{"p", {times("${n}", {"manualTask", "t"})}}}.start({{"n", count}});
      },
      roomy);
}

BOOST_AUTO_TEST_CASE(a_plan_item_repeats_over_at_most_a_million_items) {
  const std::string model = case_text(
      ::task(
          "t",
          "<itemControl><repetitionRule flowable:collectionVariable='${make(n)}'/></itemControl>"),
      flowable);
  const auto list = [](std::size_t size) { return Value(boost::json::array(size)); };
  expect("at most 1000000 items", {},
         [&] { return Trial{model, making(list)}.start({{"n", 1'000'001}}); });
}

BOOST_AUTO_TEST_CASE(iterations_within_iterations_do_not_multiply) {
  const Element inner = times("1000000", {"manualTask", "inner"});
  const Element outer{"subProcess", "outer", "",
                      "<manualTask id='inner'>" + inner.content + "</manualTask>"};
  expect("within 2000000 moves", roomy,
         [&] { return Trial{{"p", {times("1000", outer)}}}.start(); });
}

BOOST_AUTO_TEST_CASE(a_loop_that_forks_without_joining_ends_in_incidents) {
  Process process = loop({{"manualTask", "fork"}});
  for (int flow = 0; flow < 1000; ++flow) {
    process.beside.push_back(
        {"sequenceFlow", "again" + std::to_string(flow), "sourceRef='fork' targetRef='fork'"});
  }
  expect("at most 100000 tokens", {}, [&] { return Trial{process}.start(); });
}

BOOST_AUTO_TEST_CASE(calls_nest_at_most_1000_deep) {
  Process process{"p", {{"exclusiveGateway", "deeper", "default='after-deeper'"}}};
  process.beside = {extended(call("p"), "<camunda:in sourceExpression='${n - 1}' target='n'/>"),
                    {"sequenceFlow", "down", "sourceRef='deeper' targetRef='call-p'",
                     "<conditionExpression>${n gt 0}</conditionExpression>"}};
  expect_limit(1000, 1'000'000'000, "at most 1000 deep",
               [&](std::size_t depth) { return Trial{process}.start({{"n", depth}}); });
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(limits_of_instances)

Element with_a_copy(Element activity) {
  return extended(std::move(activity), R"(<camunda:inputOutput>
    <camunda:inputParameter name="copy">${text}</camunda:inputParameter></camunda:inputOutput>)");
}

BOOST_AUTO_TEST_CASE(an_instance_holds_at_most_256_mib) {
  // The text is a little short of 1 MiB, and is there once more than its copies.
  expect_limit(
      255, 100'000, too_large,
      [](std::size_t copies) {
        Trial trial{{"p", {times("${n}", with_a_copy(test::task("t")))}}};
        Variables variables = text_of_size(mib - 1024);
        variables["n"] = copies;
        return trial.start(variables);
      },
      roomy);
}

BOOST_AUTO_TEST_CASE(what_a_step_sends_counts_too) {
  const Element passes_all = extended(call("callee"), "<camunda:in variables='all'/>");
  expect(too_large, roomy, [&] {
    Trial trial{{"p", {times("10000", passes_all)}}};
    trial.engine.deploy_text("callee.bpmn", bpmn({"callee", {test::task("t")}}));
    return trial.start(text_of_size(4 * mib));
  });
}

BOOST_AUTO_TEST_CASE(a_user_cannot_overfill_an_instance_but_can_make_room) {
  expect(works, roomy, [] {
    Trial trial{{"p", {test::task("t")}}};
    trial.start();
    const Value text(boost::json::string(15 * mib, 'x'));
    int kept = 0;
    try {
      for (; kept < 40; ++kept)
        trial.engine.set_variables(trial.id, {{std::to_string(kept), text}});
    } catch (const Error& error) {
      if (kept != 17 || error.code() != ErrorCode::limit_exceeded) throw;
    }
    trial.engine.set_variables(trial.id, {{"0", nullptr}});
    trial.engine.set_variables(trial.id, {{"new", text}});
    return trial.outcome();
  });
}

BOOST_AUTO_TEST_CASE(a_repeating_timer_stops_once_it_has_filled_its_instance) {
  Process process{"p", {test::task("t")}};
  process.beside = {{"boundaryEvent", "tick", "attachedToRef='t' cancelActivity='false'",
                     "<timerEventDefinition><timeCycle>R/PT1S</timeCycle></timerEventDefinition>"},
                    with_a_copy(test::task("more")),
                    {"sequenceFlow", "on", "sourceRef='tick' targetRef='more'"}};
  expect(too_large + ", found more: 2 incidents", roomy, [&] {
    Trial trial{process};
    trial.start(text_of_size(15 * mib));
    trial.engine.advance(std::chrono::hours{24});
    return trial.outcome() + ": " + std::to_string(trial.engine.create_incident_query().count()) +
           " incidents";
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace signalbox::test
