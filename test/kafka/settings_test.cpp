// What needs no broker.

#include "broker.hpp"
#include "channels/channel_file.hpp"
#include "client/wire.hpp"

#include <signalbox/channel.hpp>

namespace signalbox::kafka::test {
namespace {

std::string with_property(std::string_view name, std::string_view value) {
  return R"("topics": ["a"], "customProperties": [)" +
         to_json(Variables{{"name", name}, {"value", value}}) + "]";
}

ChannelFile read(const Resource& file, const Settings& settings = {}) {
  return read_channel_file(channel_settings(file), settings, false);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(settings)

// The values are those of org.apache.kafka.common.utils.Utils.murmur2 in Kafka 4.1.
BOOST_AUTO_TEST_CASE(a_key_has_the_partition_that_java_gives_it) {
  const std::map<std::string, std::int32_t> hashes{{"a", -1563381124},
                                                   {"21", -973932308},
                                                   {"A-1", -1178211125},
                                                   {"A-17", 811941198},
                                                   {"foobar", -790332482},
                                                   {"Größe", -255045697},
                                                   {"a-little-bit-long-string", -985981536}};
  for (const auto& [key, hash] : hashes) {
    for (const std::uint32_t count : {1U, 6U, 100U}) {
      BOOST_TEST(partition_of(key, count) == static_cast<std::uint32_t>(hash & 0x7FFFFFFF) % count);
    }
  }
}

BOOST_AUTO_TEST_CASE(java_properties_are_translated) {
  const std::vector<std::array<std::string, 4>> rows{
      {"fetch.max.wait.ms", "50", "fetch.wait.max.ms", "50"},
      {"receive.buffer.bytes", "-1", "socket.receive.buffer.bytes", "0"},
      {"ssl.endpoint.identification.algorithm", "", "ssl.endpoint.identification.algorithm",
       "none"},
      {"sasl.jaas.config", R"(a.PlainLoginModule required username='u' password="a \"b\"; c=d";)",
       "sasl.password", R"(a "b"; c=d)"},
      {"sasl.jaas.config", "a.ScramLoginModule required\n  password = p\n  username=u;",
       "sasl.username", "u"},
      {"client.id", "${absent:${also.absent:x}}-y", "client.id", "x-y"}};
  for (const auto& [java, given, native, value] : rows) {
    BOOST_TEST(read(inbound("in", with_property(java, given))).client.native.at(native) == value);
  }
}

BOOST_AUTO_TEST_CASE(what_cannot_be_honoured_is_refused_by_name_and_shows_no_secret) {
  const std::string order = source / "samples/models/order.bpmn";
  const std::vector<std::pair<Resource, std::string>> rows{
      {inbound("in", with_property("no.such", "hunter2")), "property 'no.such'"},
      {inbound("in", with_property("plugin.library.paths", "hunter2")), "'plugin.library.paths'"},
      {inbound("in", with_property("sasl.kerberos.kinit.cmd", "hunter2")), "kinit.cmd'"},
      {inbound("in", with_property("sasl.jaas.config", "a.Krb5LoginModule required k=hunter2;")),
       "PlainLoginModule or ScramLoginModule"},
      {inbound("in", with_property("sasl.jaas.config", "a.PlainLoginModule required hunter2=1;")),
       "a username and a password"},
      {inbound("in", with_property("ssl.truststore.location", order)), "keytool"},
      {inbound("in", with_property("value.deserializer", "io.AvroDeserializer")), "Java classes"},
      {inbound("in", with_property("acks", "1")), "'acks': expected all"},
      {inbound("in", with_property("isolation.level", "some")), "'isolation.level'"},
      {inbound("in", with_property("sasl.password", "hunter2${x}")), "placeholder 'x'"},
      {inbound("in", R"("groupId": "g")"), "exactly one of topics"},
      {inbound("in", R"("topics": ["a"], "topicPattern": "b")"), "exactly one of topics"},
      {inbound("in", R"("topics": "a")"), "topics: expected a list"},
      {inbound("in", R"("topics": ["a b"])"), "topics/0: expected a topic's name"},
      {inbound("in", R"("topics": ["#{bean.topic}"])"), "Spring expression"},
      {inbound("in", R"("topicPattern": "(")"), "a regular expression"},
      {inbound("in", R"("topicPartitions": [{"topic": "a", "partitions": ["3-1"]}])"), "0-3,8"},
      {inbound("in", R"("topics": ["a"], "extension": {"signalbox": {"delivers": "x"}})"),
       "signal"},
      {inbound("in", R"("topics": ["a"], "timeToLive": "PT1M")"), "partitionByKey"},
      {inbound("in", R"("topics": ["a"], "groupId": "g-#{bean.group}")"), "Spring expression"},
      {inbound("in", R"("topics": ["a"], "eventTransformerDelegateExpression": "${b}")"),
       "eventTransformerDelegateExpression: expected none"},
      {outbound(R"("topic": "a", "pipelineDelegateExpression": "${b}")"), "Java beans"},
      {outbound(R"("name": "no topic")"), "topic: expected"},
      {outbound(R"("topic": "a", "partition": {"delegateExpression": "${b}"})"), "Java beans"}};
  for (const auto& [file, expected] : rows) {
    const std::string refusal =
        refusal_of([&, one = file] { require_sound(check({one}, {}, true)); });
    BOOST_TEST(contains(refusal, expected), refusal);
    BOOST_TEST(!contains(refusal, "hunter2"), refusal);
  }
}

BOOST_AUTO_TEST_CASE(what_has_no_effect_is_warned_of) {
  const CheckReport report = check(
      {inbound("in", with_property("session.timeout.ms", "9") + R"(, "retry": {"attempts": "3"})")},
      {});
  BOOST_TEST(report.problems.empty());
  BOOST_TEST(contains(report.warnings.at(0).message, "session.timeout.ms"));
  BOOST_TEST(contains(report.warnings.at(1).message, "retry/attempts"));
}

BOOST_AUTO_TEST_CASE(a_misspelt_field_is_warned_of_and_an_empty_one_is_not) {
  const CheckReport report =
      check({inbound("in", R"("topics": ["a"], "groupID": "g", "pipelineDelegateExpression": "")"),
             outbound(R"("topic": "a", "recordKey": {"field": "who"}, "selector": null)")},
            {});
  BOOST_TEST(report.problems.empty());
  BOOST_REQUIRE(report.warnings.size() == 2U);
  BOOST_TEST(contains(report.warnings[0].message, "groupID has no effect"));
  BOOST_TEST(contains(report.warnings[1].message, "recordKey/field has no effect"));
}

BOOST_AUTO_TEST_CASE(a_malformed_channel_file_is_not_quoted) {
  const std::map<std::string, std::string> rows{
      {"{\"customProperties\": [\n{\"value\" \"hunter2\"}]}", "column 10"},
      {R"({"customProperties": [{"value": "a"hunter2"}]})", "column 36"},
      {R"([{"customProperties": [{"value": "hunter2"}]}])", "found a list"},
      {R"({"key": {"customProperties": [{"value": "hunter2"}]}})", "found an object"}};
  for (const auto& [text, expected] : rows) {
    const std::string refusal =
        refusal_of([bytes = text] { channel_settings({"in.channel", bytes}); });
    BOOST_TEST((contains(refusal, expected) && !contains(refusal, "unter2")), refusal);
  }
}

BOOST_AUTO_TEST_CASE(the_hosts_credentials_go_only_to_the_hosts_brokers) {
  const Settings host{"ours:1", {{"sasl.password", "hunter2"}}};
  const auto has_password = [&](std::string_view brokers) {
    return read(inbound("in", with_property("bootstrap.servers", brokers)), host)
        .client.native.contains("sasl.password");
  };
  BOOST_TEST(has_password("ours:1"));
  BOOST_TEST(!has_password("theirs:1"));
}

BOOST_AUTO_TEST_CASE(queries_hide_a_channels_secrets) {
  Engine engine{{.throwaway = true}};
  const Deployment deployment = engine.execute(Deploy{
      {inbound("in", with_property("sasl.jaas.config", "hunter2")), outbound(R"("topic": "a")")}});
  BOOST_TEST(
      !contains(to_json(engine.execute(FindChannels{"in"}).items.at(0).settings), "hunter2"));
  BOOST_TEST(!contains(engine.execute(GetResource{deployment.id, "in.channel"}).bytes, "hunter2"));
  BOOST_TEST(engine.execute(GetResource{deployment.id, "out.channel"}).bytes ==
             outbound(R"("topic": "a")").bytes);
}

BOOST_AUTO_TEST_CASE(with_no_broker_named_a_channel_says_so_and_its_events_wait) {
  Engine engine{{.throwaway = true}};
  engine.execute(echo(R"("topics": ["a"])", R"("topic": "b")"));
  const Connector connector{engine, {}};
  engine.receive_event("note", {{"n", 1}});
  BOOST_TEST(eventually([&] {
    return std::ranges::all_of(connector.status(), [](const ChannelStatus& channel) {
      return contains(channel.failure, "expected the address of a broker");
    });
  }));
  BOOST_TEST(engine.create_outbound_event_query("out").count() == 1U);
}

BOOST_AUTO_TEST_CASE(a_properties_file_is_read_as_java_reads_it) {
  const auto read = [](std::string bytes) { return read_properties({"p", std::move(bytes)}); };
  const Properties expected{{"a", "hunter2=="}, {"b", "ä:\t\\"}, {"c", "12"}};
  BOOST_TEST(
      (read("\xEF\xBB\xBF# x\r\na hunter2==\r\nb = \\u00e4\\:\\t\\\\\nc: 1\\\n  2") == expected));
  BOOST_TEST(read({"\xFF\xFE"
                   "a\0=\0z\0",
                   8})
                 .at("a") == "z");
  BOOST_TEST(refusal_of([&] { read("a=1\nhunter2"); }) ==
             "invalid_argument: p:2: expected name=value");
  const std::string in_latin_1 = refusal_of([&] { read("a=hunter2\xE4!"); });
  BOOST_TEST((contains(in_latin_1, "UTF-8") && !contains(in_latin_1, "hunter2")), in_latin_1);
}

BOOST_AUTO_TEST_CASE(a_struct_reads_its_older_self_and_no_cut_or_newer_one) {
  struct Older {
    std::string name;
  };
  const SendSignal signal{"alarm", {{"level", 0.1}}, "id"};
  const std::string bytes = wire::encode(signal);
  BOOST_TEST(wire::decode<SendSignal>(bytes).variables == signal.variables);
  BOOST_TEST(wire::decode<SendSignal>(wire::encode(Older{"alarm"})).name == "alarm");
  BOOST_CHECK_THROW(wire::decode<Older>(bytes), Error);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    BOOST_CHECK_THROW(wire::decode<SendSignal>(bytes.substr(0, size)), Error);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::kafka::test
