// Kafka channels on one engine, against a real broker.

#include "one_engine.hpp"

namespace signalbox::kafka::test {
namespace {

using Numbers = std::vector<std::int64_t>;

std::string custom(const Properties& properties) {
  boost::json::array list;
  for (const auto& [name, value] : properties) {
    list.push_back(Variables{{"name", name}, {"value", value}});
  }
  return R"(, "customProperties": )" + to_json(list);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(channels, OneEngine, *boost::unit_test::disabled())

BOOST_AUTO_TEST_CASE(records_of_one_key_keep_their_order_under_back_pressure) {
  create(in, 3);
  create(out, 5);
  std::vector<Record> records;
  for (int number = 0; number < 3000; ++number) {
    records.push_back(note(number, fmt::format("k{}", number % 7)));
    records.back().headers = {{"trace", fmt::format("t{}", number)}, {"binary", "\xFF"}};
  }
  send(records);
  start(echo(R"("topics": ["${in}"])" + custom({{"max.poll.records", "50"}})));
  std::size_t most_in_flight = 0;
  BOOST_TEST(eventually([&] {
    most_in_flight = std::max(most_in_flight, engine->metrics().in_flight);
    return instances_of(*engine, "echo") == 3000;
  }));
  BOOST_TEST(most_in_flight < 60U);
  std::map<std::string, Numbers> by_key;
  for (const Record& sent : read(out, 3000)) {
    by_key[sent.key.value()].push_back(number_in(sent));
    BOOST_REQUIRE(header_of(sent, "trace") == fmt::format("t{}", number_in(sent)));
    BOOST_REQUIRE(std::cmp_equal(sent.place.partition, partition_of(*sent.key, 5)));
  }
  BOOST_TEST(by_key.size() == 7U);
  for (const auto& [key, numbers] : by_key) BOOST_TEST(std::ranges::is_sorted(numbers));
}

BOOST_AUTO_TEST_CASE(an_unreadable_record_becomes_a_dead_letter_and_blocks_nothing) {
  create(in);
  const std::vector<Record> bad{{{in}, "ann", "{\xFF oops", {{"trace", "t"}}},
                                {{in}, "ann", R"({"n": "many"})"},
                                {{in}, "ann", std::nullopt}};
  send(bad);
  send({note(1)});
  start(echo(R"("topics": ["${in}"], "retry": {"dltTopicSuffix": ".dead"})"));
  BOOST_TEST(has_echoed(1));
  const std::vector<std::string> reasons{"the body on channel 'in'", "field 'n'", "tombstone"};
  for (const Record& letter : read(in + ".dead", 3)) {
    const auto offset = std::stoul(header_of(letter, "signalbox-offset"));
    BOOST_TEST((letter.body == bad.at(offset).body && letter.key == "ann"));
    BOOST_TEST(contains(header_of(letter, "signalbox-reason"), reasons.at(offset)));
    BOOST_TEST(header_of(letter, "trace") == header_of(bad[offset], "trace"));
  }
  while_closed([&] { send({note(2)}); });
  BOOST_TEST(has_echoed(2));
  BOOST_TEST(engine->create_outbound_event_query("in:dead-letters").count() == 0U);
}

BOOST_AUTO_TEST_CASE(a_pattern_finds_new_topics_and_not_its_dead_letters) {
  start(
      echo(R"("topicPattern": "${in}-\\d.*", "topicOutputName": "text", "offsetOutputName": "n")"));
  send({{{in + "-1"}, {}, "not JSON"}, {{in + "-1"}, {}, "{}"}, {{in + "-x"}, {}, "{}"}});
  BOOST_TEST(read(in + "-1-dlt", 1).at(0).body.value() == "not JSON");
  send({{{in + "-1-dlt"}, {}, "{}"}, {{in + "-2"}, {}, "{}"}});
  const std::vector<Record> sent = read(out, 2);
  BOOST_TEST(parse_json(*sent[0].body).at("text") == Value(in + "-1"));
  BOOST_TEST(parse_json(*sent[1].body).at("text") == Value(in + "-2"));
  BOOST_TEST(numbers_sent(2) == (Numbers{1, 0}));
  BOOST_TEST(has_echoed(2));
}

BOOST_AUTO_TEST_CASE(a_new_version_of_a_channel_goes_on_and_can_name_partitions) {
  create(in, 3);
  start(echo(R"("topicPartitions": [{"topic": "${in}", "partitions": ["0", "2"]}])"));
  for (int partition = 0; partition < 3; ++partition) send({{{in, partition}, {}, "{}"}});
  BOOST_TEST(has_echoed(2));
  engine->execute(Deploy{{inbound("in", R"("topics": ["${in}"])")}});
  BOOST_TEST(has_echoed(3));
}

BOOST_AUTO_TEST_CASE(messages_signals_records_and_starts_come_from_topics) {
  const auto channel = [&](const std::string& delivers, std::string_view called,
                           std::string_view more = "") {
    create(in + delivers);
    return inbound(delivers,
                   fmt::format(R"("topics": ["${{in}}{0}"], "extension": {{"signalbox":
                                  {{"delivers": "{0}"{1}}}}})",
                               delivers, more),
                   called);
  };
  start({{model("test/kafka/models/reach.bpmn"), channel("process", "counter"),
          channel("message", "tick", R"(, "recordKey": "correlationKey")"),
          channel("signal", "alarm"), channel("record", "file")}});
  send({{{in + "process"}, "B-1", R"({"clock": "c"})"}});
  BOOST_TEST(eventually([&] { return engine->create_task_query().business_key("B-1").count(); }));
  send({{{in + "message"}, "c", "{}"},
        {{in + "message"}, "nobody", "{}"},
        {{in + "signal"}, {}, "{}"},
        {{in + "record"}, "R-1", R"({"city": "Nice"})"}});
  for (const char* element : {"noteTick", "respond", "fileIt"}) {
    BOOST_TEST(eventually([&] { return tasks_at(*engine, element) == 1; }), element);
  }
  BOOST_TEST(
      contains(header_of(read(in + "message-dlt", 1).at(0), "signalbox-reason"), "no_match"));
}

BOOST_AUTO_TEST_CASE(a_channel_waits_for_its_topic_and_its_event) {
  Deploy models = echo();
  start({{models.resources[2]}});
  BOOST_TEST(fails_with("expected the event 'note'"));
  engine->execute(models);
  BOOST_TEST(fails_with("expected the topic"));
  send({note(1)});
  BOOST_TEST(has_echoed(1));
}

BOOST_AUTO_TEST_CASE(a_new_store_begins_where_its_group_stands) {
  create(in);
  send({note(0), note(1), note(2)});
  Consumer{direct, in}.commit({{{in, 0}, 2}}, "");
  start(echo());
  BOOST_TEST(numbers_sent(1) == Numbers{2});
  BOOST_TEST(has_echoed(1));
  connector.reset();
  BOOST_TEST((Consumer{direct, in}.committed({{{in, 0}, 0}}).at({in, 0}).offset == 3));
}

BOOST_AUTO_TEST_CASE(latest_misses_nothing_that_comes_while_the_engine_is_closed) {
  create(in);
  send({note(0)});
  start(echo(R"("topics": ["${in}"], "groupId": "${in}")" +
             custom({{"auto.offset.reset", "latest"}})));
  Consumer group{direct, in};
  BOOST_TEST(eventually([&] { return !group.committed({{{in, 0}, 0}}).empty(); }));
  while_closed([&] { send({note(1)}); });
  BOOST_TEST(numbers_sent(1) == Numbers{1});
}

BOOST_AUTO_TEST_CASE(a_group_that_another_store_or_a_member_has_is_left_alone) {
  create(in);
  send({note(0)});
  {
    Engine other{{.throwaway = true}};
    other.execute(echo());
    const Connector rival{other, settings};
    BOOST_TEST(eventually([&] { return instances_of(other, "echo") == 1; }));
    start(echo());
    BOOST_TEST(fails_with("found another store"));
    connector.reset();
  }
  Consumer member{direct, in};
  auto* topics = rd_kafka_topic_partition_list_new(1);
  rd_kafka_topic_partition_list_add(topics, in.c_str(), RD_KAFKA_PARTITION_UA);
  rd_kafka_subscribe(member.handle(), topics);
  rd_kafka_topic_partition_list_destroy(topics);
  BOOST_TEST(eventually([&] { return member.next(100ms).kind == Consumer::Fetched::Kind::end; }));
  connector.emplace(*engine, settings);
  BOOST_TEST(fails_with("found other members"));
  send({note(1)});
  rd_kafka_consumer_close(member.handle());
  BOOST_TEST(numbers_sent(2) == (Numbers{0, 1}));
  BOOST_TEST(has_echoed(1));
}

BOOST_AUTO_TEST_CASE(records_deleted_before_they_were_read_are_reported) {
  create(in);
  send({note(0)});
  start(echo());
  BOOST_TEST(has_echoed(1));
  while_closed([&] {
    send({note(1), note(2), note(3)});
    delete_before(3);
  });
  BOOST_TEST(numbers_sent(2) == (Numbers{0, 3}));
  BOOST_TEST(contains(header_of(read(in + "-dlt", 1).at(0), "signalbox-reason"), "offsets 1 to 2"));
}

BOOST_AUTO_TEST_CASE(a_topic_that_is_made_again_is_read_from_its_start) {
  create(in);
  send({note(0), note(1)});
  start(echo());
  BOOST_TEST(has_echoed(2));
  while_closed([&] {
    make_again(in);
    send({note(2), note(3), note(4)});
  });
  BOOST_TEST(has_echoed(5));
  make_again(in);
  send({note(5), note(6), note(7), note(8)});
  BOOST_TEST(numbers_sent(9) == (Numbers{0, 1, 2, 3, 4, 5, 6, 7, 8}));
  BOOST_TEST(has_echoed(9));
}

BOOST_AUTO_TEST_CASE(aborted_transactions_and_markers_leave_no_hole_in_the_offsets) {
  create(in);
  Client writer{RD_KAFKA_PRODUCER, transactional()};
  BOOST_REQUIRE(rd_kafka_init_transactions(writer.handle(), 60'000) == nullptr);
  for (int number = 0; number < 3; ++number) {
    rd_kafka_begin_transaction(writer.handle());
    writer.produce(note(number));
    rd_kafka_flush(writer.handle(), 60'000);
    const auto end = number == 1 ? rd_kafka_abort_transaction : rd_kafka_commit_transaction;
    BOOST_REQUIRE(end(writer.handle(), 60'000) == nullptr);
  }
  start(echo());
  BOOST_TEST(numbers_sent(2) == (Numbers{0, 2}));
  BOOST_TEST(eventually([&] {
    return std::ranges::any_of(engine->execute(FindSources{}).items, [](const Source& one) {
      return one.watermark == 6 && one.above.empty();
    });
  }));
}

BOOST_AUTO_TEST_CASE(an_open_transaction_is_not_the_end_of_the_log) {
  create(in);
  send({note(0)});
  Client writer{RD_KAFKA_PRODUCER, transactional()};
  BOOST_REQUIRE(rd_kafka_init_transactions(writer.handle(), 60'000) == nullptr);
  rd_kafka_begin_transaction(writer.handle());
  writer.produce(note(1));
  rd_kafka_flush(writer.handle(), 60'000);
  send({note(2)});
  Consumer{direct, in}.commit({{{in, 0}, 3}}, "");
  start(echo());
  BOOST_TEST(reads_from(3));
  BOOST_REQUIRE(rd_kafka_commit_transaction(writer.handle(), 60'000) == nullptr);
  send({note(3)});
  BOOST_TEST(numbers_sent(1) == Numbers{3});
}

BOOST_AUTO_TEST_CASE(a_log_that_is_cut_short_neither_repeats_nor_hides_a_record) {
  create(in);
  send({note(0), note(1)});
  start(echo());
  BOOST_TEST(has_echoed(2));
  // As if the store had finished these offsets, and the broker had then lost those that it lacks.
  const auto finish = [&](std::uint64_t first, std::uint64_t last) {
    connector.reset();
    for (const Source& one : engine->execute(FindSources{}).items) {
      if (contains(one.name, in)) engine->execute(SkipOffsets{}, {one.name, last, first});
    }
  };
  finish(3, 4);
  send({note(2), note(3)});
  connector.emplace(*engine, settings);
  BOOST_TEST(reads_from(4));
  send({note(4)});
  BOOST_TEST(has_echoed(4));

  finish(5, 8);
  connector.emplace(*engine, settings);
  BOOST_TEST(reads_from(5));
  while_closed([&] {
    Consumer{direct, in}.commit({{{in, 0}, 9}}, "");
    send({note(5)});
  });
  BOOST_TEST(numbers_sent(5) == (Numbers{0, 1, 2, 4, 5}));
}

BOOST_AUTO_TEST_CASE(a_dead_letter_that_is_too_large_is_abridged) {
  create(in);
  create(in + "-dlt", 1, {{"max.message.bytes", "20000"}});
  const std::string bulk(30'000, 'x');
  send({{{in}, "ann", bulk}, {{in}, bulk, "?", {{"trace", bulk}}}});
  start(echo());
  for (const Record& letter : read(in + "-dlt", 2)) {
    const bool is_first = header_of(letter, "signalbox-offset") == "0";
    BOOST_TEST((!letter.body && letter.key.has_value() == is_first));
    BOOST_TEST(header_of(letter, "signalbox-omitted-bytes") == (is_first ? "30000" : "60006"));
  }
}

BOOST_AUTO_TEST_CASE(limits_of_the_client_and_the_topic_neither_block_nor_reorder_events) {
  create(out, 1, {{"max.message.bytes", "100000"}});
  engine->execute(echo());
  const auto publish = [&](int number, std::size_t size) {
    engine->receive_event("note",
                          {{"who", "ann"}, {"n", number}, {"text", std::string(size, 'x')}});
  };
  for (int number = 0; number < 205; ++number) publish(number, 5000);
  connector.emplace(*engine, settings);
  BOOST_TEST(std::ranges::is_sorted(numbers_sent(205)));

  settings.properties = {{"max.request.size", "2000"}, {"queue.buffering.max.messages", "2"}};
  connector.reset();
  for (int number = 205; number < 211; ++number) publish(number, number == 205 ? 5000 : 1);
  connector.emplace(*engine, settings);
  BOOST_TEST(number_in(read(out + "-dlt", 1).at(0)) == 205);
  BOOST_TEST(numbers_sent(210).back() == 210);
}

BOOST_AUTO_TEST_CASE(an_event_that_no_broker_takes_is_a_dead_letter_and_holds_up_no_other) {
  create(out, 3, {{"max.message.bytes", "2000"}});
  engine->execute(echo(R"("topics": ["${in}"])",
                       R"("topic": "${out}", "recordKey": "k", "partition": {"eventField": "n"})"));
  engine->receive_event("note", {{"n", 2}});
  engine->receive_event("note", {{"n", 2}, {"text", std::string(5000, 'x')}});
  engine->receive_event("note", {{"n", 9}});
  engine->receive_event("note", {{"n", 1}});
  connector.emplace(*engine, settings);
  for (const Record& sent : read(out, 2)) {
    BOOST_TEST((sent.place.partition == number_in(sent) && sent.key == "k"));
  }
  const std::vector<Record> dead = read(out + "-dlt", 2);
  BOOST_TEST(contains(header_of(dead[0], "signalbox-reason"), "too large"));
  BOOST_TEST(contains(header_of(dead[1], "signalbox-reason"), "Unknown partition"));
}

BOOST_AUTO_TEST_CASE(a_broker_that_is_down_delays_events_and_loses_none) {
  create(out, 3);
  start(echo(R"("topics": ["${in}"])", R"("topic": "${out}", "partition": {"roundRobin": "2"})"));
  run_broker_script("stop");
  for (int number = 0; number < 3; ++number) engine->receive_event("note", {{"n", number}});
  BOOST_TEST(eventually([&] {
    return contains(engine->create_outbound_event_query("out").list().at(0).last_failure,
                    "Connection refused");
  }));
  while_closed([] {});
  run_broker_script("start");
  BOOST_TEST(numbers_sent(3) == (Numbers{0, 1, 2}));
  BOOST_TEST(read(out, 1).at(0).place.partition == 2);
}

BOOST_AUTO_TEST_CASE(a_consumer_checks_checksums_and_does_not_linger_when_it_closes) {
  const Consumer consumer{direct, in};
  const Properties expected{{"check.crcs", "true"}, {"session.timeout.ms", "6000"}};
  for (const auto& [property, value] : expected) {
    std::string found(16, '\0');
    std::size_t size = found.size();
    rd_kafka_conf_get(rd_kafka_conf(consumer.handle()), property.c_str(), found.data(), &size);
    BOOST_TEST(found.substr(0, size - 1) == value);
  }
}

BOOST_AUTO_TEST_CASE(tls_and_sasl_work_by_their_java_names) {
  const auto file = [](const char* named) { return (broker_folder / named).string(); };
  const std::string password = load_resource(file("password")).bytes;
  const std::string truststore = folder.path() / "trust.p12";
  for (const std::string who : {"clients", "broker"}) {
    const std::string command = fmt::format(
        "keytool -J-XX:TieredStopAtLevel=1 -importcert -noprompt -alias {0} -file '{1}/{0}.pem' "
        "-keystore '{2}' -storepass trusting 2>/dev/null",
        who, broker_folder.string(), truststore);
    BOOST_REQUIRE(std::system(command.c_str()) == 0);
  }
  settings.placeholders["password"] = password;
  const auto over = [&](int listener, Properties more) {
    more.insert({{"bootstrap.servers", address(listener)},
                 {"security.protocol", listener == 1 ? "SSL" : "SASL_SSL"}});
    if (more.insert({"ssl.truststore.location", file("broker.pem")}).second) {
      more["ssl.truststore.type"] = "PEM";
    }
    engine->execute(
        echo(R"("topics": ["${in}"])" + custom(more), R"("topic": "${out}")" + custom(more)));
  };
  const auto login = [](std::string_view module, std::string_view secret) {
    return fmt::format(R"(org.apache.kafka.common.security.{} required username="signalbox" )"
                       R"(password="{}";)",
                       module, secret);
  };
  const std::vector<std::pair<int, Properties>> ways{
      {1,
       {{"ssl.keystore.location", file("client.p12")},
        {"ssl.keystore.password", "${password}"},
        {"ssl.truststore.location", truststore},
        {"ssl.truststore.password", "trusting"}}},
      {1,
       {{"ssl.keystore.location", file("client.pem")},
        {"ssl.keystore.type", "PEM"},
        {"ssl.key.password", "${password}"}}},
      {2,
       {{"sasl.mechanism", "PLAIN"},
        {"sasl.jaas.config", login("plain.PlainLoginModule", "${password}")}}},
      {2,
       {{"sasl.mechanism", "SCRAM-SHA-512"},
        {"sasl.jaas.config", login("scram.ScramLoginModule", "${password}")}}}};
  create(in);
  settings.brokers.clear();
  for (std::size_t at = 0; at < ways.size(); ++at) {
    connector.reset();
    over(ways[at].first, ways[at].second);
    send({note(static_cast<int>(at))});
    connector.emplace(*engine, settings);
    BOOST_REQUIRE(eventually([&] {
      const auto channels = connector->status();
      return channels.at(1).records == 1 || !(channels[0].failure + channels[1].failure).empty();
    }));
    for (const ChannelStatus& channel : connector->status())
      BOOST_REQUIRE_EQUAL(channel.failure, "");
    BOOST_TEST(std::cmp_equal(numbers_sent(at + 1).back(), at));
  }
  over(2, {{"sasl.mechanism", "PLAIN"},
           {"sasl.jaas.config", login("plain.PlainLoginModule", "hunter2")}});
  BOOST_TEST(fails_with("Authentication failed"));
  BOOST_TEST(!contains(connector->status().at(0).failure, "hunter2"));
  over(1, {{"ssl.truststore.location", file("clients.pem")}, {"ssl.truststore.type", "PEM"}});
  BOOST_TEST(fails_with("certificate verify failed"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::kafka::test
