#include "persistence/archive.hpp"

#include "chance.hpp"

#include <signalbox/error.hpp>

#include <boost/test/unit_test.hpp>

#include <limits>

namespace signalbox::persistence {
namespace {

using namespace std::literals;
using test::exactly;

template <class T>
T round_trip(const T& value) {
  return decode<T>(encode(value));
}

bool is_storage(const Error& error) {
  return error.code() == ErrorCode::storage;
}

Value nested(int depth) {
  Value value;
  for (; depth > 0; --depth) {
    boost::json::array outer;
    outer.push_back(std::move(value));
    value = std::move(outer);
  }
  return value;
}

model::Effect call_with_everything() {
  return model::Tell{InstanceId{7},
                     model::Begin{.definition = DefinitionId{3},
                                  .start = 4,
                                  .at = {5, 6},
                                  .business_key = "A\0-17"s,
                                  .variables = {{"items", {1, 2.5, "x"}}},
                                  .caller = {{InstanceId{8}, WaitNumber{9}}, true, 2},
                                  .run = 300}};
}

BOOST_AUTO_TEST_SUITE(archives)

BOOST_AUTO_TEST_CASE(awkward_values_come_back_bit_for_bit) {
  const boost::json::array values{-0.0,
                                  1.0,
                                  std::int64_t{1},
                                  std::uint64_t{1},
                                  std::numeric_limits<double>::quiet_NaN(),
                                  std::numeric_limits<double>::infinity(),
                                  std::numeric_limits<double>::denorm_min(),
                                  std::numeric_limits<std::int64_t>::min(),
                                  std::numeric_limits<std::uint64_t>::max(),
                                  "",
                                  "a\0b"sv,
                                  Variables{{"z", 1}, {"a", 2}, {"", 3}}};
  for (const Value& value : values) BOOST_TEST(exactly(round_trip(value)) == exactly(value));
}

BOOST_AUTO_TEST_CASE(random_values_come_back_bit_for_bit) {
  test::Chance chance{1};
  for (int turn = 0; turn < 3000; ++turn) {
    const Value value = chance.value(4);
    BOOST_REQUIRE(exactly(round_trip(value)) == exactly(value));
  }
}

BOOST_AUTO_TEST_CASE(an_effect_keeps_its_fields) {
  const auto tell = std::get<model::Tell>(round_trip(call_with_everything()));
  const auto& begin = std::get<model::Begin>(tell.trigger);
  BOOST_TEST(tell.instance == InstanceId{7});
  BOOST_TEST(begin.definition == DefinitionId{3});
  BOOST_TEST(begin.start.value_or(0) == 4U);
  BOOST_TEST(begin.at == (std::vector<model::ElementIndex>{5, 6}));
  BOOST_TEST(begin.business_key == "A\0-17"s);
  BOOST_TEST(exactly(begin.variables) == exactly(Variables{{"items", {1, 2.5, "x"}}}));
  BOOST_TEST(begin.caller.wait == (WaitId{InstanceId{8}, WaitNumber{9}}));
  BOOST_TEST(begin.caller.by_signal_id);
  BOOST_TEST(begin.run == 300U);
}

BOOST_AUTO_TEST_CASE(triggers_without_fields_and_with_maps_come_back) {
  const std::map<std::string, std::string> renamed{{"a", "b"}, {"c", ""}};
  const auto triggers = round_trip(std::vector<model::Trigger>{
      model::Suspend{}, model::Migrate{DefinitionId{2}, renamed}, model::Resume{}});
  BOOST_TEST(std::holds_alternative<model::Suspend>(triggers.at(0)));
  BOOST_CHECK(std::get<model::Migrate>(triggers.at(1)).renamed == renamed);
  BOOST_TEST(std::holds_alternative<model::Resume>(triggers.at(2)));
}

BOOST_AUTO_TEST_CASE(the_bytes_are_those_of_format_1) {
  const model::Wait wait{.kind = WaitKind::signal,
                         .element = 300,
                         .name = "go",
                         .due = TimePoint{Duration{-1}},
                         .details = model::SignalDetails{true},
                         .opened = TimePoint{Duration{2}}};
  BOOST_TEST(encode(wait) == "\3\xAC\2\2go\0\1\1\4\1\0\0\4"sv);
  BOOST_TEST(encode(Variables{{"n", {-2, true, 2.0}}}) == "\1\1n\7\3\3\3\2\5\0\0\0\0\0\0\0\x40"sv);
}

BOOST_AUTO_TEST_CASE(what_can_be_saved_can_be_loaded_however_deep) {
  BOOST_CHECK(round_trip(nested(max_stored_depth)) == nested(max_stored_depth));
  BOOST_CHECK_EXCEPTION(encode(nested(max_stored_depth + 1)), Error, [](const Error& error) {
    return error.code() == ErrorCode::limit_exceeded;
  });
}

BOOST_AUTO_TEST_CASE(a_record_of_the_wrong_length_is_refused) {
  const std::string whole{encode(call_with_everything())};
  for (std::size_t size = 0; size < whole.size(); ++size) {
    BOOST_CHECK_EXCEPTION(decode<model::Effect>(whole.substr(0, size)), Error, is_storage);
  }
  BOOST_CHECK_EXCEPTION(decode<model::Effect>(whole + 'x'), Error, is_storage);
}

BOOST_AUTO_TEST_CASE(impossible_lengths_kinds_and_depths_are_refused) {
  std::string endless;
  for (int level = 0; level < 100'000; ++level) endless += "\7\1";
  for (const auto& bytes :
       {"\6\xFF\xFF\xFF\xFF\x7F"s, "\7\xFF\xFF\xFF\xFF\x7F"s, "\x09"s, endless}) {
    BOOST_CHECK_EXCEPTION(decode<Value>(bytes), Error, is_storage);
  }
  BOOST_CHECK_EXCEPTION(decode<model::Effect>("\x7F"), Error, is_storage);
  BOOST_CHECK_EXCEPTION(decode<std::uint8_t>(encode(256U)), Error, is_storage);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace signalbox::persistence
