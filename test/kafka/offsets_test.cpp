// Where a channel goes on reading, whatever has happened to its group or its log.

#include "one_engine.hpp"

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): the suite is the inner one.
namespace signalbox::kafka::test {

BOOST_FIXTURE_TEST_SUITE(offsets, OneEngine, *boost::unit_test::disabled())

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
    producer.client().delete_before({{{in, 0}, 3}});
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

BOOST_AUTO_TEST_CASE(a_copy_of_a_running_store_waits_for_the_group) {
  create(in);
  send({note(0)});
  start(echo());
  BOOST_TEST(has_echoed(1));
  engine->backup(folder.path() / "copy");
  Engine copy{{.store = folder.path() / "copy"}};
  const Connector rival{copy, settings};
  BOOST_TEST(eventually([&] { return contains(rival.status().at(0).failure, "a copy of this"); }));
  send({note(1)});
  BOOST_TEST(has_echoed(2));
  BOOST_TEST(instances_of(copy, "echo") == 1U);
}

BOOST_AUTO_TEST_CASE(corrupt_batches_become_dead_letters_and_block_nothing) {
  create(in);
  const std::vector<Numbers> batches{{0}, {1, 2}, {3, 4, 5, 6, 7}, {8}, {9}, {10, 11}};
  Properties lingering = direct;
  lingering["linger.ms"] = "60000";
  Producer batcher{lingering};
  for (const Numbers& batch : batches) {
    std::vector<Record> records;
    for (const std::int64_t number : batch) records.push_back(note(static_cast<int>(number)));
    batcher.send(records, {});
    if (batch.front() != 1 && batch.front() != 9) damage_last_batch(in);
  }
  start(echo());
  BOOST_TEST(numbers_sent(3) == (Numbers{1, 2, 9}));
  const std::vector<std::string> ranges{"0 to 0", "3 to 7", "8 to 8", "10 to 11"};
  const std::vector<Record> letters = read(in + "-dlt", ranges.size());
  for (std::size_t at = 0; at < ranges.size(); ++at) {
    BOOST_TEST(header_of(letters[at], "signalbox-reason") ==
               fmt::format("expected the offsets {} of {}/0, found them in a batch that fails its "
                           "checksum or cannot be decompressed",
                           ranges[at], in));
  }

  // The first record that was read, by which the topic is known, goes bad too.
  while_closed([&] {
    damage(in, R"("n": 1)");
    send({note(12)});
  });
  BOOST_TEST(numbers_sent(4).back() == 12);
  BOOST_TEST(has_echoed(4));
}

BOOST_AUTO_TEST_CASE(so_does_a_batch_that_cannot_be_decompressed) {
  create(in);
  Properties zipping = direct;
  zipping["compression.type"] = "gzip";
  Producer{zipping}.send_one(note(0, std::string(500, 'x')), {});
  damage_last_batch(in);
  send({note(1)});
  start(echo(R"("topics": ["${in}"], "groupId": "${in}")" + custom({{"check.crcs", "false"}})));
  BOOST_TEST(numbers_sent(1) == Numbers{1});
  BOOST_TEST(contains(header_of(read(in + "-dlt", 1).at(0), "signalbox-reason"), "offsets 0 to 0"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::kafka::test
