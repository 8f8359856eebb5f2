#include "story.hpp"

namespace signalbox::test {
namespace {

using Reason = NearMiss::Reason;

struct Orders : Story {
  DefinitionId order = define({"order", {task("pack"), on_message("paid"), task("ship")}});

  InstanceId awaiting_payment(const std::string& business_key, const Variables& variables = {}) {
    const InstanceId id = start("order", business_key, variables);
    finish_task(id);
    return id;
  }
};

/// Whether the dry run and the real call both give that as the likeliest cause.
Verdict misses(MessageBuilder message, Reason reason, std::string_view text) {
  const Explanation dry = message.explain();
  if (dry.refusal != ErrorCode::no_match || dry.near_misses.empty() ||
      dry.near_misses[0].reason != reason) {
    return says(dry.text, "another reason");
  }
  if (Verdict explained = says(dry.near_misses[0].text, text); !explained) return explained;
  return refused(ErrorCode::no_match, [&] { message.correlate(); }, text);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(messages, Orders)

BOOST_AUTO_TEST_CASE(a_receipt_names_the_wait_that_took_the_message) {
  const InstanceId id = awaiting_payment("A");
  const Wait wait = engine->create_wait_query().instance_id(id).single_result().value();

  const Receipt receipt = engine->correlate_message("paid", "A", {{"sum", 12}});

  BOOST_TEST(receipt.delivered == std::vector{wait.id});
  BOOST_TEST((receipt.started.empty() && !receipt.buffered_until && !receipt.duplicate));
  BOOST_TEST(receipt.unmatched.empty());
  BOOST_TEST(where(id) == "ship");
  BOOST_TEST(variable(id, "sum") == "12");
}

BOOST_AUTO_TEST_CASE(each_filter_narrows_the_waits) {
  const InstanceId a = awaiting_payment("A", {{"shop", "north"}, {"number", 1}});
  const InstanceId b = awaiting_payment("B", {{"shop", "north"}, {"number", 2}});
  const InstanceId c = awaiting_payment("C", {{"shop", nullptr}, {"number", 2}});
  const auto target = [](MessageBuilder builder) {
    const auto waits = builder.explain().reaches;
    return waits.size() == 1 ? waits[0].instance : InstanceId{};
  };

  BOOST_TEST(target(message("paid", "B")) == b);
  BOOST_TEST(target(message("paid").process_instance_id(c)) == c);
  BOOST_TEST(target(message("paid").process_instance_variable_equals("number", 1.0)) == a);
  BOOST_TEST(target(message("paid").process_instance_variable_equals("shop", nullptr)) == c);
  BOOST_TEST(!target(message("paid").process_instance_variable_equals("shop", "")));
  BOOST_TEST(!target(message("paid", "A").process_instance_id(b)));
  const Variables both{{"shop", "north"}, {"number", 2}};
  BOOST_TEST(target(message("paid").process_instance_variables_equal(both)) == b);

  engine->set_variables(a, {{"number", 3}});
  BOOST_TEST(!target(message("paid").process_instance_variable_equals("number", 1)));
  BOOST_TEST(target(message("paid").process_instance_variable_equals("number", 3)) == a);
}

BOOST_AUTO_TEST_CASE(a_local_variable_picks_one_item_of_a_loop) {
  Element each{"receiveTask", "each", R"(messageRef="message-scanned")",
               R"(<multiInstanceLoopCharacteristics camunda:collection="${parcels}"
                      camunda:elementVariable="nrOfParcel"/>)",
               on_message("scanned").declared};
  deploy({"parcels", {each}});
  const InstanceId id = start("parcels", "", {{"parcels", {7, 8, 9}}, {"depot", "east"}});

  message("scanned").local_variable_equals("nrOfParcel", 8).set_variable_local("by", 1).correlate();

  BOOST_TEST(where(id) == "each each");
  BOOST_TEST(variable(id, "by") == "unset");
  BOOST_TEST(misses(message("scanned").local_variable_equals("depot", "east"), Reason::other_value,
                    "no local variable 'depot'"));
}

BOOST_AUTO_TEST_CASE(several_matches_are_refused_unless_all_are_meant) {
  const InstanceId a = awaiting_payment("A");
  const InstanceId b = awaiting_payment("B");

  BOOST_TEST((message("paid").explain().refusal == ErrorCode::ambiguous));
  BOOST_TEST(refused(ErrorCode::ambiguous, [&] { message("paid").correlate(); }, "correlate_all"));
  BOOST_TEST(where(a) == "paid");

  BOOST_TEST(message("paid").correlate_all().delivered.size() == 2U);
  BOOST_TEST(where(b) == "ship");
  BOOST_TEST(says(message("paid").correlate_all().unmatched, "reached nothing"));
}

BOOST_AUTO_TEST_CASE(a_message_goes_to_a_wait_or_else_starts_unless_told_which) {
  const DefinitionId cart = define({.key = "cart",
                                    .steps = {on_message("item", "more"), task("check")},
                                    .start = as_start(on_message("item"))});
  BOOST_TEST(
      refused(ErrorCode::no_match, [&] { message("item", "A").executions_only().correlate(); }));
  BOOST_TEST(message("item", "A").explain().starts == std::vector{cart});

  const Started first = message("item", "A").set_variable("n", 1).correlate().started.at(0);
  const Started second = message("item", "A").start_message_only().correlate().started.at(0);
  message("item").process_instance_id(first.instance).correlate();

  BOOST_TEST(first.definition == cart);
  BOOST_TEST(variable(first.instance, "n") == "1");
  BOOST_TEST(where(first.instance) == "check");
  BOOST_TEST(where(second.instance) == "more");
  BOOST_TEST(engine->create_instance_query().business_key("A").count() == 2U);
  BOOST_TEST(misses(message("item", "Z").process_instance_variable_equals("n", 1),
                    Reason::other_key, "its business key is \"A\""));
}

BOOST_AUTO_TEST_CASE(a_message_that_could_never_work_is_refused) {
  const auto invalid = [](MessageBuilder builder, std::string_view part) {
    return refused(ErrorCode::invalid_argument, [&] { builder.correlate(); }, part);
  };
  BOOST_TEST(invalid(message(""), "a message name"));
  BOOST_TEST(invalid(message("paid").time_to_live(-1s), "time to live"));
  BOOST_TEST(invalid(message("paid").start_message_only().time_to_live(1s), "only start"));
  BOOST_TEST(
      invalid(message("paid").process_instance_variable_equals("tags", std::vector{1}), "'tags'"));
  Value deep;
  for (int level = 0; level < 200; ++level) deep = Variables{{"in", deep}};
  BOOST_TEST(refused(
      ErrorCode::limit_exceeded, [&] { message("paid").set_variable("deep", deep).correlate(); },
      "'deep'"));
}

BOOST_AUTO_TEST_CASE(an_execution_can_be_found_and_then_triggered_once) {
  const InstanceId id = awaiting_payment("A");
  auto query = engine->create_execution_query().message_event_subscription_name("paid");
  const ExecutionId execution = query.single_result().value().id;
  const auto trigger = [&] { engine->message_event_received("paid", execution, {{"sum", 3}}); };

  trigger();

  BOOST_TEST(variable(id, "sum") == "3");
  BOOST_TEST(!query.single_result());
  BOOST_TEST(refused(ErrorCode::not_found, trigger));
}

BOOST_AUTO_TEST_CASE(a_lone_receiver_of_a_broadcast_gets_it_once_whatever_it_throws) {
  deploy({"relay",
          {on_signal("go", "first"), as_throw(on_signal("gone")), on_signal("go", "second")}});
  const InstanceId relay = start("relay");

  const Receipt receipt = engine->create_signal_event("go").send();

  BOOST_TEST(receipt.delivered.size() == 1U);
  BOOST_TEST(where(relay) == "second");
}

BOOST_AUTO_TEST_CASE(names_and_keys_may_be_far_longer_than_a_key_of_the_store) {
  const std::string text(4000, 'x');
  deploy({"long", {on_message(text, "first"), on_signal("go-${code}", "second"), task("done")}});
  message(text, text + "1").time_to_live(1h).message_id(text).correlate();
  const InstanceId other = start("long", text + "2", {{"code", text}});
  reopen();

  const InstanceId id = start("long", text + "1", {{"code", text}});
  reopen();
  engine->create_signal_event("go-" + text).send();

  BOOST_TEST(where(id) == "done");
  BOOST_TEST(where(other) == "first");
  BOOST_TEST(message(text, text + "1").message_id(text).correlate().duplicate);
}

BOOST_AUTO_TEST_CASE(an_early_message_waits_in_the_buffer_across_reopening) {
  auto early = message("paid", "A").set_variable("sum", 5).time_to_live(1h);
  BOOST_TEST(early.explain().buffers);
  BOOST_TEST((early.correlate().buffered_until == new_year + 1h));
  reopen(59min);

  const Undelivered kept = engine->create_buffered_message_query().single_result().value();
  BOOST_TEST(kept.name + " " + kept.business_key + to_json(kept.variables) == R"(paid A{"sum":5})");
  BOOST_TEST((kept.received == new_year && kept.expires == new_year + 1h));
  BOOST_TEST(engine->create_buffered_message_query().business_key("B").count() == 0U);

  BOOST_TEST(where(awaiting_payment("B")) == "paid");
  BOOST_TEST(variable(awaiting_payment("A"), "sum") == "5");
  BOOST_TEST(where(awaiting_payment("A")) == "paid");
  BOOST_TEST(engine->create_buffered_message_query().count() == 0U);
}

BOOST_AUTO_TEST_CASE(a_buffered_message_arrives_when_a_variable_or_a_resumption_lets_it) {
  const InstanceId changed = awaiting_payment("A", {{"number", 1}});
  const InstanceId resting = awaiting_payment("B");
  engine->suspend(resting);
  message("paid").process_instance_variable_equals("number", 2).time_to_live(1h).correlate();
  message("paid", "B").time_to_live(1h).correlate();

  engine->set_variables(changed, {{"number", 2}});
  engine->resume(resting);

  BOOST_TEST(where(changed) == "ship");
  BOOST_TEST(where(resting) == "ship");
}

BOOST_AUTO_TEST_CASE(the_oldest_buffered_message_goes_first_even_if_its_wait_closes_meanwhile) {
  // Whichever of the two takes the first note closes the other, and leads to "second".
  const Element first{"receiveTask", "first", R"(messageRef="message-rival")"};
  deploy({.key = "notes",
          .steps = {first, on_message("note", "second"), task("done")},
          .beside = {as_boundary(on_message("note", "rival"), "first"),
                     {"sequenceFlow", "aside", R"(sourceRef="rival" targetRef="second")"}}});
  for (const int n : {1, 2, 3}) {
    message("note", "A").set_variable("n", n).time_to_live(1h).correlate();
  }

  const InstanceId id = start("notes", "A");

  BOOST_TEST(where(id) == "done");
  BOOST_TEST(variable(id, "n") == "2");
}

BOOST_AUTO_TEST_CASE(what_expires_or_matches_nothing_enters_a_bounded_log) {
  message("paid", "late").time_to_live(1h).correlate();
  engine->advance(1h);

  BOOST_TEST(where(awaiting_payment("late")) == "paid");
  auto log = engine->create_unmatched_message_query();
  BOOST_TEST(says(log.single_result().value().reason, "time to live"));

  for (int n = 0; n < 1005; ++n) {
    message("lost", std::to_string(n)).ordering_key("in turn").correlate_async([](const auto&) {});
  }
  engine->wait_idle();
  BOOST_TEST(log.count() == 1000U);
  BOOST_TEST(log.list_page(0, 1).at(0).business_key == "5");
}

BOOST_AUTO_TEST_CASE(a_full_buffer_refuses_more) {
  options.max_buffered = 1;
  reopen();
  message("paid", "A").time_to_live(Duration::max()).correlate();
  const auto another = [&] { message("paid", "B").time_to_live(1h).correlate(); };

  BOOST_TEST(refused(ErrorCode::limit_exceeded, another, "max_buffered"));
  awaiting_payment("A");
  BOOST_TEST(outcome_of(another) == "accepted");
}

BOOST_AUTO_TEST_CASE(a_repeated_id_gets_the_first_receipt_until_its_window_ends) {
  const auto pay = [&] { return message("paid", "A").message_id("m-1").correlate(); };
  BOOST_TEST(refused(ErrorCode::no_match, pay));
  awaiting_payment("A");
  const Receipt first = pay();
  const InstanceId next = awaiting_payment("A");
  reopen(23h);

  const Receipt repeat = pay();
  BOOST_TEST((repeat.duplicate && !first.duplicate));
  BOOST_TEST(repeat.delivered == first.delivered);
  BOOST_TEST(where(next) == "paid");

  engine->advance(1h);
  BOOST_TEST(!pay().duplicate);
  engine->advance(1h);
  BOOST_TEST(pay().duplicate);
  BOOST_TEST(where(next) == "ship");
}

BOOST_AUTO_TEST_CASE(starts_and_signals_can_be_repeated_safely) {
  deploy({.key = "alarm", .steps = {task("check")}, .start = as_start(on_signal("fire"))});
  deploy({"instant"});
  auto instant = engine->create_process_instance("instant").request_id("r-1");
  auto fire = engine->create_signal_event("fire").request_id("r-1");
  for (int lane = 0; lane < 20; ++lane) {
    fire.ordering_key(std::to_string(lane)).send_async([](const auto&) {});
  }
  engine->wait_idle();
  const Instance first = instant.start();
  const Instance repeat = instant.start();

  BOOST_TEST(running() == 1U);
  BOOST_TEST(fire.send().started.size() == 1U);
  BOOST_TEST((repeat.duplicate && repeat.id == first.id));
  BOOST_TEST((repeat.state == InstanceState::completed && repeat.ended == first.ended));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(near_misses, Orders)

BOOST_AUTO_TEST_CASE(a_dry_run_changes_nothing) {
  const InstanceId id = awaiting_payment("A");

  BOOST_TEST(says(message("paid", "A").explain().text, "would reach instance " + to_string(id)));
  BOOST_TEST(says(message("paid", "B").explain().text, "would reach nothing"));
  BOOST_TEST(where(id) == "paid");
  BOOST_TEST(engine->create_unmatched_message_query().count() == 0U);
}

BOOST_AUTO_TEST_CASE(a_dry_run_foresees_that_a_message_which_may_only_start_is_refused) {
  const CorrelateMessage lost{
      .name = "lost", .reach = CorrelateMessage::Reach::start_only, .all = true};

  BOOST_TEST((engine->execute(Explain<CorrelateMessage>{lost}).refusal == ErrorCode::no_match));
  BOOST_TEST(refused(ErrorCode::no_match, [&] { engine->execute(lost); }));
}

BOOST_AUTO_TEST_CASE(an_instance_is_explained_at_each_stage_of_its_life) {
  const InstanceId id = start("order", "A");
  BOOST_TEST(misses(message("paid", "A"), Reason::not_waiting, "it is at 'pack'"));
  finish_task(id);
  BOOST_TEST(misses(message("payd", "A"), Reason::similar_name, "waits for 'paid'"));
  BOOST_TEST(misses(message("refund", "A"), Reason::not_waiting, "(message 'paid')"));
  engine->suspend(id);
  BOOST_TEST(misses(message("paid", "A"), Reason::suspended, "it is suspended"));
  BOOST_TEST(misses(message("paid"), Reason::suspended, "it is suspended"));
  engine->cancel(id);
  BOOST_TEST(misses(message("paid", "A"), Reason::already_ended, "already cancelled"));
}

BOOST_AUTO_TEST_CASE(a_filter_that_fails_is_named_among_many_instances) {
  auto crowd = engine->create_process_instance("order").start_before("paid");
  for (int n = 100; n < 600; ++n) crowd.set_variable("number", n).start_async([](const auto&) {});
  awaiting_payment("A", {{"number", 17}});

  BOOST_TEST(misses(message("paid").process_instance_variable_equals("number", "17"),
                    Reason::other_type, R"(17, which is of another type than "17")"));
  BOOST_TEST(misses(message("paid", "A").process_instance_variable_equals("number", 18),
                    Reason::other_value, "its number is 17"));
  BOOST_TEST(misses(message("paid", "A").version_tag("2"), Reason::other_tag, "no version tag"));
  BOOST_TEST(message("paid", "B").explain().near_misses.size() <= 4U);
}

BOOST_AUTO_TEST_CASE(a_correlation_key_is_compared_as_text) {
  deploy({"keyed", {on_keyed_message("shipped", "number"), task("done")}});
  const InstanceId id = start("keyed", "", {{"number", 17}});

  BOOST_TEST(misses(message("shipped").correlation_key("18"), Reason::other_key,
                    R"(its correlation key is "17")"));
  message("shipped").correlation_key("17").correlate();
  BOOST_TEST(where(id) == "done");
}

BOOST_AUTO_TEST_CASE(definitions_are_explained_when_no_instance_is_near) {
  deploy({.key = "alarm", .start = as_start(on_signal("fire"))});
  deploy({.key = "cart", .start = as_start(on_message("item"))});

  BOOST_TEST(misses(message("Paid"), Reason::similar_name, "order v1 catches 'paid'"));
  BOOST_TEST(misses(message("item").process_instance_variable_equals("n", 1), Reason::not_started,
                    "starts nothing"));
  BOOST_TEST(says(engine->create_signal_event("fir").explain().text, "alarm v1 catches 'fire'"));
  BOOST_TEST(says(engine->create_signal_event("fire").explain().text, "would start alarm v1"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
