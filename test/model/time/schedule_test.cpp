#include "model/time/schedule.hpp"

#include "model/time/iso8601.hpp"

#include <signalbox/error.hpp>

#include <boost/test/unit_test.hpp>

#include <string>
#include <vector>

namespace signalbox::model {
namespace {

using namespace std::chrono_literals;
using enum TimerKind;

/// A Tuesday.
constexpr std::string_view new_year = "2030-01-01T00:00:00Z";

struct Timer {
  TimerKind kind;
  std::string text;
  std::string ticks;  ///< The first three in UTC, as `MM-DDThh:mm`; then `.` if there are no more.
  std::string_view origin = new_year;
  std::string zone = "UTC";
};

void expect_ticks(const std::vector<Timer>& timers) {
  for (const Timer& timer : timers) {
    const Schedule schedule{timer.kind, timer.text, parse_time(timer.origin)};
    const Zone zone = zone_named(timer.zone);
    std::string ticks;
    auto tick = schedule.first(zone);
    for (int count = 0; count < 3 && tick; ++count, tick = schedule.next(*tick, zone)) {
      ticks += (ticks.empty() ? "" : " ") + format_time(*tick).substr(5, 11);
    }
    BOOST_TEST_INFO(timer.text);
    BOOST_TEST(ticks + (tick ? "" : ".") == timer.ticks);
  }
}

std::string next_after(const std::string& cycle_text, std::string_view now) {
  const auto tick = Schedule{cycle, cycle_text, parse_time(new_year)}.next(parse_time(now), {});
  return tick ? format_time(*tick) : "none";
}

BOOST_AUTO_TEST_CASE(dates_are_read_in_every_iso_form) {
  for (const auto& [text, utc] : std::vector<std::pair<std::string, std::string>>{
           {"2030-02-03", "2030-02-03T00:00:00Z"},
           {" 2030-02-03T04 ", "2030-02-03T04:00:00Z"},
           {"2030-02-03 04:05", "2030-02-03T04:05:00Z"},
           {"20300203T040506Z", "2030-02-03T04:05:06Z"},
           {"2030-02-03T04:05:06,5Z", "2030-02-03T04:05:06.500Z"},
           {"2030-02-03T04:05:06.123999999999+0130", "2030-02-03T02:35:06.123Z"},
           {"2030-02-03T24:00:00-02", "2030-02-04T02:00:00Z"},
           {"2030-07-01T12:00:00+02:00[Europe/Paris]", "2030-07-01T10:00:00Z"},
           {"2050-07-01T12:00:00@Europe/Paris", "2050-07-01T10:00:00Z"},
           {"2030-03-31T02:30[Europe/Paris]", "2030-03-31T01:30:00Z"},
           {"2030-10-27T02:30[Europe/Paris]", "2030-10-27T00:30:00Z"},
           {"1969-12-31T23:59:59.999Z", "1969-12-31T23:59:59.999Z"},
       }) {
    BOOST_TEST(format_time(parse_time(text)) == utc);
  }
  for (const char* text :
       {"", "10:15", "2030-02-30", "2030-13-01", "01/02/2030", "2030-1-1", "2030-01-01T25:00",
        "2030-01-01T10:60", "2030-01-01T10:", "2030-01-01T", "2030-01-01T10:00+19",
        "2030-01-01T10:00Zx", "2030-01-01T10@Mars/Base"}) {
    BOOST_TEST_INFO(text);
    BOOST_CHECK_THROW(parse_time(text), Error);
  }
}

BOOST_AUTO_TEST_CASE(durations_have_a_calendar_part_and_an_exact_part) {
  for (const auto& [text, period] : std::vector<std::pair<std::string, Period>>{
           {"P1Y2M3W4DT5H6M7.5S", {14, 25, 5h + 6min + 7500ms}},
           {"PT36H", {0, 0, 36h}},
           {"pt0,5m", {0, 0, 30s}},
           {"P1.5D", {0, 1, 12h}},
           {"P0.999999999W", {0, 0, 168h - 1ms}},
           {"-P1MT1S", {-1, 0, -1s}},
           {"PT1H-0.5S", {0, 0, 1h - 500ms}},
       }) {
    BOOST_TEST((read_period(text) == period), text);
  }
  for (const char* text :
       {"", "P", "PT", "P1DT", "P1H", "PT1D", "P1D1Y", "PT1S1S", "P0.5M", "P0.999999999Y", "PT1.S",
        "15 min", "PT5", "P10001Y", "PT99999999999999999999S"}) {
    BOOST_TEST(!read_period(text), text);
  }
  BOOST_TEST(format_time(time_after(parse_time("2032-01-31T10:00:00.250"), "P1M1D")) ==
             "2032-03-01T10:00:00.250Z");
}

BOOST_AUTO_TEST_CASE(dates_and_durations_fire_once) {
  expect_ticks({
      {date, "2029-06-01T10:00", "06-01T10:00."},
      {date, "2030-06-01T10:00", "06-01T14:00.", new_year, "America/New_York"},
      {date, "P1D", "01-02T00:00."},
      {duration, "PT0S", "01-01T00:00."},
      {duration, "R3/PT1H", "01-01T01:00."},
      {duration, "2030-02-01/PT1H", "02-01T01:00."},
      {duration, "PT1H/2030-02-01", "02-01T00:00."},
      {any, "\n PT90M\n", "01-01T01:30."},
      {any, "2030-02-01 08:00:00", "02-01T08:00."},
  });
}

BOOST_AUTO_TEST_CASE(repeating_intervals_keep_to_their_schedule) {
  expect_ticks({
      {cycle, "R/PT1H", "01-01T01:00 01-01T02:00 01-01T03:00"},
      {any, "R2/PT1H", "01-01T01:00 01-01T02:00."},
      {cycle, "R0/PT1H", "."},
      {cycle, "R-1/P1W", "01-08T00:00 01-15T00:00 01-22T00:00"},
      {cycle, "R3/2030-01-31/P1M", "01-31T00:00 02-28T00:00 03-31T00:00."},
      {cycle, "R2/2030-01-01/PT1H", "01-01T01:00 01-01T02:00."},
      {cycle, "R/2001-05-05T00:20/PT1H", "01-01T00:20 01-01T01:20 01-01T02:20"},
      {cycle, "R3/2029-12-31T22:30/PT1H", "01-01T00:30 01-01T01:30."},
      {cycle, "R3/2020-01-01/PT1H", "."},
      {cycle, "R2/2030-02-01/2030-02-03", "02-01T00:00 02-03T00:00."},
      {cycle, "R2/PT1H/2030-02-01", "01-31T23:00 02-01T00:00."},
      {cycle, "R/PT1H/2030-01-01T01:30", "01-01T00:30 01-01T01:30."},
      {flowable_cycle, "R5/PT1H/2030-01-01T02:30", "01-01T01:00 01-01T02:00."},
      {cycle, "R/2030-02-01/P1D/2030-02-02", "02-01T00:00 02-02T00:00."},
  });
}

BOOST_AUTO_TEST_CASE(cron_takes_the_syntax_of_quartz_and_spring) {
  expect_ticks({
      {any, "0 0/5 * * * ?", "01-01T00:05 01-01T00:10 01-01T00:15"},
      {cycle, "0 10-40/20,55 9 * * *", "01-01T09:10 01-01T09:30 01-01T09:55"},
      {cycle, "0 0 23-1 * * ?", "01-01T01:00 01-01T23:00 01-02T00:00"},
      {cycle, "0 0 9 ? feb fri-mon", "02-01T09:00 02-02T09:00 02-03T09:00"},
      {cycle, "0 0 0 ? * 2", "01-07T00:00 01-14T00:00 01-21T00:00"},
      {cycle, "0 0 0 * * 1", "01-07T00:00 01-14T00:00 01-21T00:00"},
      {cycle, "0 0 0 * * 6-7", "01-05T00:00 01-06T00:00 01-12T00:00"},
      {cycle, "0 0 0 * * */3", "01-03T00:00 01-06T00:00 01-07T00:00"},
      {cycle, "0 0 0 13 * FRI", "09-13T00:00 12-13T00:00 06-13T00:00"},
      {cycle, "0 0 0 L * ?", "01-31T00:00 02-28T00:00 03-31T00:00"},
      {cycle, "0 0 0 L-2 * ?", "01-29T00:00 02-26T00:00 03-29T00:00"},
      {cycle, "0 0 0 LW * ?", "01-31T00:00 02-28T00:00 03-29T00:00"},
      {cycle, "0 0 0 1W 6,9,10 ?", "06-03T00:00 09-02T00:00 10-01T00:00"},
      {cycle, "0 0 0 ? * 6L", "01-25T00:00 02-22T00:00 03-29T00:00"},
      {cycle, "0 0 0 ? * WED#5", "01-30T00:00 05-29T00:00 07-31T00:00"},
      {cycle, "0 0 0 1 6 ? 2031,2033", "06-01T00:00 06-01T00:00."},
      {cycle, "0 0 0 30 2 ?", "."},
      {any, "@weekly", "01-06T00:00 01-13T00:00 01-20T00:00"},
  });
}

// In 2030, Paris skips 02:00 to 03:00 on 31 March and repeats that hour on 27 October, each time at
// 01:00 UTC.
BOOST_AUTO_TEST_CASE(daylight_saving_neither_drops_nor_doubles_a_tick) {
  const std::string paris = "Europe/Paris";
  expect_ticks({
      {cycle, "R/P1D", "03-30T08:00 03-31T07:00 04-01T07:00", "2030-03-29T08:00", paris},
      {cycle, "R/PT24H", "03-30T08:00 03-31T08:00 04-01T08:00", "2030-03-29T08:00", paris},
      {cycle, "R/2030-03-30T09:00+01:00[Europe/Paris]/P1D", "03-30T08:00 03-31T07:00 04-01T07:00"},
      {cycle, "0 30 2 * * ?", "03-30T01:30 03-31T01:00 04-01T00:30", "2030-03-30", paris},
      {cycle, "0 30 2 * * ?", "10-26T00:30 10-27T00:30 10-28T01:30", "2030-10-26", paris},
      {cycle, "0 0/30 * * * ?", "03-31T00:30 03-31T01:00 03-31T01:30", "2030-03-31", paris},
      {cycle, "0 0/30 * * * ?", "10-27T00:30 10-27T01:00 10-27T01:30", "2030-10-27", paris},
      {cycle, "0 15 * * * ?", "10-27T00:15 10-27T01:15 10-27T02:15", "2030-10-27", paris},
  });
}

BOOST_AUTO_TEST_CASE(ticks_missed_in_a_long_downtime_are_passed_at_once) {
  BOOST_TEST(next_after("R/PT0.001S", "9000-01-01") == "9000-01-01T00:00:00.001Z");
  BOOST_TEST(next_after("R/P1M", "9000-02-28T23:59") == "9000-03-01T00:00:00Z");
  BOOST_TEST(next_after("*/7 * * * * ?", "9000-01-01T00:00:56.5") == "9000-01-01T00:01:00Z");
  BOOST_TEST(next_after("0 0 0 29 2 ?", "2096-03-01") == "2104-02-29T00:00:00Z");
  BOOST_TEST(next_after("R5/PT1H", "2030-01-01T04:59") == "2030-01-01T05:00:00Z");
  BOOST_TEST(next_after("R5/PT1H", "2030-01-01T05:00") == "none");
}

BOOST_AUTO_TEST_CASE(no_tick_is_later_than_the_end_date) {
  const TimePoint origin = parse_time(new_year);
  const Schedule schedule{cycle, "@hourly", origin, origin + 2h};
  BOOST_TEST((schedule.next(origin + 1h, {}) == origin + 2h));
  BOOST_TEST(!schedule.next(origin + 2h, {}));
}

BOOST_AUTO_TEST_CASE(a_text_that_is_not_of_its_kind_is_refused_by_name) {
  for (const Timer& timer : std::vector<Timer>{
           {duration, "15 min", "duration such as PT15M, found \"15 min\""},
           {duration, "2030-01-01", "duration such as"},
           {date, "tomorrow", "date such as"},
           {date, "01/02/2030", "date such as 2030-01-31T09:00:00Z, found \"01/02/2030\""},
           {cycle, "PT1H", "cycle such as"},
           {cycle, "", "cycle such as"},
           {cycle, "R3", "cycle such as"},
           {cycle, "Rx/PT1H", "number of repeats"},
           {cycle, "R/PT0S", "longer than zero"},
           {cycle, "R/-PT1H", "longer than zero"},
           {cycle, "R/PT1H/2031-01-01/PT1H", "at most"},
           {cycle, "*/5 * * * *", "6 or 7 fields"},
           {cycle, "0 60 * * * ?", "minute from 0 to 59, found \"60\""},
           {cycle, "0 */0 * * * ?", "step"},
           {cycle, "0 , * * * ?", "minute"},
           {cycle, "0 0 0 ? * FRI#6", "week from 1 to 5"},
           {cycle, "0 0 0 1 JANUARY ?", "month"},
       }) {
    BOOST_TEST_INFO(timer.text);
    BOOST_CHECK_EXCEPTION((void)(Schedule{timer.kind, timer.text}.first({})), Error,
                          [&](const Error& error) {
                            return error.message().find(timer.ticks) != std::string_view::npos;
                          });
  }
}

}  // namespace
}  // namespace signalbox::model
