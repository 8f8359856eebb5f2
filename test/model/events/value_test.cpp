#include <signalbox/error.hpp>
#include <signalbox/value.hpp>

#include <boost/test/unit_test.hpp>

#include <bit>
#include <cmath>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace signalbox {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

BOOST_AUTO_TEST_CASE(json_is_written_in_its_shortest_form) {
  for (const auto& [text, written] : Rows{
           {"17.0", "17"},
           {"-0.0", "0"},
           {"1e15", "1000000000000000"},
           {"1e300", "1e+300"},
           {"-1e-999", "0"},
           {"-0.1", "-0.1"},
           {"18446744073709551615", "18446744073709551615"},
           {"-9223372036854775808", "-9223372036854775808"},
           {"0.1000000000000000055511151231257827021181583404541015625", "0.1"},
           {"\xEF\xBB\xBF {\"a\" : [1, null, true, {}]}\r\n", R"({"a":[1,null,true,{}]})"},
           {R"("\u00e9\u0001\"\\\/\n")", R"("é\u0001\"\\/\n")"},
       }) {
    BOOST_TEST(to_json(parse_json(text)) == written);
  }
  BOOST_TEST(to_text("a\"b") == "a\"b");
  BOOST_TEST(to_text(nullptr) == "null");
}

BOOST_AUTO_TEST_CASE(any_double_comes_back_from_text_as_the_same_number) {
  std::mt19937_64 random{1};
  for (int round = 0; round < 20'000; ++round) {
    const auto number = std::bit_cast<double>(random());
    if (!std::isfinite(number)) continue;
    BOOST_TEST(same_value(parse_json(to_json(number)), number));
    const Value list = boost::json::array{number, 0.5};
    BOOST_TEST(same_value(parse_json(to_json(list)), list));
  }
}

BOOST_AUTO_TEST_CASE(numbers_are_the_same_by_value_at_any_depth) {
  for (const auto& [left, right] :
       Rows{{"1", "1.0"}, {"-3.0", "-3"}, {R"({"a":[1],"b":2})", R"({"b":2.0,"a":[1.0]})"}}) {
    BOOST_TEST(same_value(parse_json(left), parse_json(right)), left);
  }
  for (const auto& [left, right] : Rows{{"1.0", "\"1\""},
                                        {"1", "1.5"},
                                        {"1.0", "true"},
                                        {"null", "\"\""},
                                        {"9007199254740993", "9007199254740992.0"},
                                        {"[1]", "[1,1]"},
                                        {R"({"a":1})", R"({"b":1})"}}) {
    BOOST_TEST(!same_value(parse_json(left), parse_json(right)), left);
  }
}

BOOST_AUTO_TEST_CASE(bad_json_is_refused_with_its_line_and_cause) {
  for (const auto& [text, start] : Rows{
           {"", "invalid_argument: line 1: expected JSON, found an empty text"},
           {"[1,\n2,]", "invalid_argument: line 2: expected JSON, found \"]\" (remove the comma"},
           {"// a\n1", "invalid_argument: line 1: expected JSON, found \"// a\" (JSON has no comm"},
           {"['a']", "invalid_argument: line 1: expected JSON, found \"'a']\" (JSON needs plain"},
           {"{\r\n\"a\":", "invalid_argument: line 2: expected more JSON"},
           {"1 2", "invalid_argument: line 1: expected JSON, found \"2\""},
           {"[1e999]", "invalid_argument: line 1"},
           {"\n\"caf\xE9\"", "invalid_argument: line 2: expected text encoded in UTF-8"},
           {std::string(100'000, '['), "limit_exceeded: line 1"},
       }) {
    try {
      BOOST_ERROR("accepted " << to_json(parse_json(text)));
    } catch (const Error& error) {
      BOOST_TEST(std::string{error.what()}.substr(0, start.size()) == start);
    }
  }
}

}  // namespace
}  // namespace signalbox
