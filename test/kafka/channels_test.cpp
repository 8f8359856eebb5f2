// Kafka channels on one engine, against a real broker.

#include "one_engine.hpp"

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): the suite is the inner one.
namespace signalbox::kafka::test {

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
  BOOST_TEST(retention_of(in + ".dead") == "-1");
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
        {{in + "message"}, {}, "{}"},
        {{in + "message"}, "", "{}"},
        {{in + "signal"}, {}, "{}"},
        {{in + "record"}, "R-1", R"({"city": "Nice"})"}});
  for (const char* element : {"noteTick", "respond", "fileIt"}) {
    BOOST_TEST(eventually([&] { return tasks_at(*engine, element) == 1; }), element);
  }
  for (const Record& letter : read(in + "message-dlt", 3)) {
    BOOST_TEST(contains(header_of(letter, "signalbox-reason"),
                        letter.key == "nobody" ? "no_match" : "expected a record key"));
  }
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

BOOST_AUTO_TEST_CASE(a_restored_store_gives_no_other_event_an_id_that_was_used) {
  create(out);
  start(echo());
  engine->backup(folder.path() / "backup");
  engine->receive_event("note", {{"n", 1}});
  BOOST_TEST(numbers_sent(1) == Numbers{1});
  while_closed([&] {
    fs::remove_all(folder.path() / "store");
    fs::rename(folder.path() / "backup", folder.path() / "store");
  });
  engine->receive_event("note", {{"n", 2}});
  BOOST_TEST(numbers_sent(2) == (Numbers{1, 2}));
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
