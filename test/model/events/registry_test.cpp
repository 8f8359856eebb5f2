#include "model/events/correlation_key.hpp"
#include "model/events/reader.hpp"

#include <signalbox/error.hpp>

#include <boost/test/unit_test.hpp>

#include <set>
#include <string>
#include <vector>

namespace signalbox::model {
namespace {

struct Row {
  std::string given, input, expected;
};

template <class Read>
Read sound(const std::optional<Read>& read, const CheckReport& report) {
  if (!read) BOOST_FAIL(report.problems.at(0).message);
  return read.value_or(Read{});
}

EventDefinition event(const std::string& members) {
  CheckReport report;
  return sound(read_event({"a.event", R"({"key":"paid",)" + members + "}"}, report), report);
}

ChannelDefinition channel(const std::string& members) {
  CheckReport report;
  return sound(read_channel({"a.channel", R"({"key":"in",)" + members + "}"}, report), report);
}

Variables object(std::string_view text) {
  return parse_json(text).as_object();
}

/// What the call returns, or its refusal.
template <class Call>
std::string outcome(Call call) {
  try {
    return call();
  } catch (const Error& error) {
    return std::string{error.message()};
  }
}

void expect_within(const std::string& text, const std::string& words) {
  BOOST_TEST(text.find(words) != std::string::npos, "expected " << words << ", found " << text);
}

BOOST_AUTO_TEST_CASE(a_field_is_converted_only_if_nothing_is_lost) {
  for (const Row& row : std::vector<Row>{
           {"string", "17.0", R"({"f":"17"})"},
           {"string", "[true]", R"({"f":"[true]"})"},
           {"string", "null", R"({"f":null})"},
           {"date", "1", R"({"f":"1"})"},
           {"integer", R"(" +17")", R"({"f":17})"},
           {"integer", "17.0", R"({"f":17})"},
           {"integer", "17.5",
            "event 'paid': expected a whole number in the field 'f', found \"17.5\""},
           {"integer", R"("")", "a whole number"},
           {"integer", "true", "a whole number"},
           {"long", R"("9007199254740993")", R"({"f":9007199254740993})"},
           {"long", R"("-9223372036854775809")", "a whole number"},
           {"long", "9223372036854775808", "a whole number"},
           {"double", R"("0.1")", R"({"f":0.1})"},
           {"double", R"("nan")", "a number"},
           {"double", "9007199254740993", "a number"},
           {"boolean", R"("TRUE")", R"({"f":true})"},
           {"boolean", "0", "true or false"},
           {"json", R"({"a":[1]})", R"({"f":{"a":[1]}})"},
       }) {
    const auto paid = event(R"("payload":[{"name":"f","type":")" + row.given + R"("}])");
    const Variables payload{{"f", parse_json(row.input)}, {"undeclared", 1}};
    expect_within(outcome([&] { return to_json(paid.typed(payload, {})); }), row.expected);
  }
}

BOOST_AUTO_TEST_CASE(legacy_lists_headers_and_the_full_payload_are_fields_too) {
  const auto paid = event(R"(
    "inboundChannelKeys": ["in"],
    "correlationParameters": [{"name":"order","type":"string"}, {"name":"shop","type":"integer"}],
    "payload": [{"name":"order","type":"string"}, {"name":"absent","correlationParameter":true},
                {"name":"trace","header":true,"correlationParameter":true},
                {"name":"raw","isFullPayload":true,"correlationParameter":true}])");
  const Variables typed =
      paid.typed(object(R"({"order":7,"shop":"2"})"), {{"trace", "t"}, {"order", 8}});
  BOOST_TEST(to_json(typed) ==
             R"({"order":"7","trace":"t","raw":{"order":7,"shop":"2"},"shop":2})");
  BOOST_TEST(to_json(paid.correlation(typed)) == R"({"order":"7","trace":"t","shop":2})");
}

BOOST_AUTO_TEST_CASE(an_inbound_channel_finds_the_event_key) {
  const std::string xml = R"("deserializerType":"xml",)";
  const auto by = [](const std::string& way) {
    return R"("channelEventKeyDetection":{)" + way + "}";
  };
  for (const Row& row : std::vector<Row>{
           {by(R"("jsonField":"t","fixedValue":"fixed")"), R"({"t":"a"})", R"(fixed {"t":"a"})"},
           {by(R"("fixedValue":null,"jsonField":"t")"), R"({"t":"a"})", R"(a {"t":"a"})"},
           {by(R"("jsonPointerExpression":"/m/0")"), R"({"m":["b"]})", R"(b {"m":["b"]})"},
           {by(R"("jsonField":"t")"), R"({"t":{}})", "channel 'in': expected an event key at 't'"},
           {by(R"("jsonField":"t")"), "[]", "expected a JSON object"},
           {by(R"("jsonField":"t")"), "{", "channel 'in': line 1"},
           {xml + by(R"("xmlXPathExpression":"/e/@t")"),
            "<e t='a&amp;b'><n>1</n><n>2</n><o><p/></o></e>", R"(a&b {"n":"1","o":{"p":""}})"},
           {xml + by(R"x("xmlXPathExpression":"name(/*)")x"), "<e/>", "e {}"},
           {xml + by(R"("xmlXPathExpression":"//t")"), "<e/>", "expected an event key at '//t'"},
           {xml + by(R"("fixedValue":"a")"), "<e>&x;</e>", "channel 'in': line 1"},
       }) {
    const auto inbound = channel(R"("channelType":"inbound","type":"rabbit",)" + row.given);
    const auto decode = [&] {
      const DecodedEvent decoded = inbound.decode(row.input);
      return decoded.key + " " + to_json(decoded.payload);
    };
    expect_within(outcome(decode), row.expected);
  }
}

BOOST_AUTO_TEST_CASE(an_outbound_channel_keeps_headers_out_of_the_body) {
  const auto paid =
      event(R"("payload":[{"name":"note"},{"name":"sum","type":"double"},{"name":"none"},
    {"name":"trace","header":true},{"name":"offset","metaParameter":true}])");
  const Variables payload =
      object(R"({"sum":2.5,"note":"a<b","none":null,"trace":"t","offset":1})");
  const WireEvent json = channel(R"("channelType":"outbound")").encode(paid, payload);
  BOOST_TEST(json.body == R"({"note":"a<b","sum":2.5,"none":null})");
  BOOST_TEST(to_json(json.headers) == R"({"trace":"t"})");
  const auto xml = channel(R"("channelType":"outbound","serializerType":"xml")");
  expect_within(xml.encode(paid, payload).body, "?><paid><note>a&lt;b</note><sum>2.5</sum></paid>");
  BOOST_CHECK_THROW((void)xml.encode(paid, {{"note", "\x01"}}), Error);
  BOOST_CHECK_THROW((void)xml.encode({.key = "two words"}, {}), Error);
}

BOOST_AUTO_TEST_CASE(a_channel_may_give_its_events_a_time_to_live) {
  const auto inbound = channel(R"("channelType":"inbound","extension":{"timeToLive":"PT2M"},
                                  "channelEventKeyDetection":{"fixedValue":"paid"})");
  BOOST_TEST((inbound.time_to_live == std::chrono::minutes{2}));
}

BOOST_AUTO_TEST_CASE(all_problems_of_a_file_are_reported_by_line) {
  const std::string inbound = R"({"key":"a","channelType":"inbound",)";
  for (
      const Row& row : std::vector<Row>{
          {"event", "[]", "1 expected a JSON object"},
          {"event", "{\n\"key\" 1}", "2 expected JSON"},
          {"event",
           "{\"name\":\"[\\\"\",\n\"payload\":[{\"name\":\"a\"},\n{},\n{\"name\":\"b\","
           "\n\"header\":1}]}",
           "1 key: expected text that is not empty, found nothing|"
           "3 payload/1/name: expected text that is not empty, found nothing|"
           "5 payload/2/header: expected true or false, found \"1\"|"},
          {"event", "{\"key\":\"a\",\n\"payload\":{}}", "2 payload: expected a list"},
          {"channel", R"({"key":"a"})", "1 channelType: expected inbound or outbound"},
          {"channel", inbound + "\n\"type\":\"pigeon\"}", "2 type: expected jms"},
          {"channel", inbound + R"("deserializerType":"expression"})", "expected json or xml"},
          {"channel", inbound + R"("timeToLive":60})", "timeToLive: expected an ISO 8601 duration"},
          {"channel", inbound + R"("channelEventKeyDetection":{"delegateExpression":"${x}"}})",
           "expected a fixedValue, jsonField or jsonPointerExpression"},
          {"channel", inbound + R"("channelEventKeyDetection":{"jsonPointerExpression":"t"}})",
           "expected a JSON pointer"},
          {"channel",
           inbound +
               R"("deserializerType":"xml","channelEventKeyDetection":{"xmlXPathExpression":"["}})",
           "expected an XPath"},
      }) {
    CheckReport report;
    const Resource file{"a", row.input};
    BOOST_TEST(!(row.given == "event" ? read_event(file, report).has_value()
                                      : read_channel(file, report).has_value()));
    std::string problems;
    for (const Problem& problem : report.problems) {
      problems += std::to_string(problem.line) + " " + problem.message + "|";
    }
    expect_within(problems, row.expected);
  }
}

BOOST_AUTO_TEST_CASE(correlation_keys_are_equal_exactly_when_the_texts_are) {
  BOOST_TEST(correlation_key({}).empty());
  BOOST_TEST(correlation_key(object(R"({"b":1.0,"a":null})")) == "1:a-1:b1:1");
  BOOST_TEST(correlation_key(object(R"({"a":null,"b":"1"})")) == "1:a-1:b1:1");
  std::set<std::string> keys;
  for (const char* text : {R"({"a":null})", R"({"a":""})", R"({"a":"null"})", R"({"a":"-"})",
                           R"({"a":"bc"})", R"({"ab":"c"})", R"({"a":"1:b1:c"})", R"({"":""})",
                           R"({"a":"","b":"c"})", R"({"a":null,"b":"c"})"}) {
    const std::string key = correlation_key(object(text));
    BOOST_TEST(keys.insert(key).second, text);
    BOOST_TEST(to_json(parameters(key)) == text);
  }
}

BOOST_AUTO_TEST_CASE(the_key_of_a_subset_is_that_of_a_subscription_to_it) {
  const std::string subscribed = correlation_key({{"shop", 2}, {"area", nullptr}});
  const std::vector<std::string> names = parameter_names(subscribed);
  BOOST_TEST((names == std::vector<std::string>{"area", "shop"}));
  std::string key = "stale";
  BOOST_TEST(correlation_key({{"order", 7}, {"shop", "2"}, {"area", nullptr}}, names, key));
  BOOST_TEST(key == subscribed);
  BOOST_TEST(!correlation_key({{"shop", 2}}, names, key));
}

}  // namespace
}  // namespace signalbox::model
