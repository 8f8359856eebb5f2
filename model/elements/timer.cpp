#include "model/elements/timer.hpp"

#include "model/elements/scope_context.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <utility>

namespace signalbox::model {

std::string TimerSpec::text_for(std::string value) const {
  if (spring_cron) std::ranges::replace(value, '?', '*');
  return value;
}

Schedule TimerSpec::schedule(Context& context) const {
  return {kind, text_for(text.text(context)), context.now(), time_from(end, context)};
}

Wait TimerSpec::wait(Context& context, ElementIndex element, std::uint32_t purpose) const {
  return {.kind = WaitKind::timer,
          .element = element,
          .details = schedule(context),
          .purpose = purpose};
}

TimerSpec read_timer(const xml::Element& at, TimerKind kind, Expression text,
                     const Reporter& reporter, bool spring_cron) {
  if (at.text.empty()) reporter.problem(at, "expected a date, duration or cycle, found none");
  TimerSpec timer{kind, std::move(text), reporter.juel(at, at.vendor_attribute("endDate")),
                  spring_cron};
  if (const Value* literal = timer.text ? timer.text.constant_value() : nullptr) {
    try {
      std::ignore = Schedule{.kind = kind, .text = timer.text_for(to_text(*literal))}.first(Zone{});
    } catch (const Error& error) {
      reporter.problem(at, error.message());
    }
  }
  return timer;
}

std::optional<TimePoint> time_from(const Expression& expression, Context& context) {
  std::string text = optional_text(expression, context);
  if (text.empty()) return std::nullopt;
  const TimerKind kind = text.starts_with('P') ? TimerKind::duration : TimerKind::date;
  return Schedule{kind, std::move(text), context.now()}.first(context.zone());
}

std::optional<Duration> read_history_time_to_live(const xml::Element& element,
                                                  const Reporter& reporter) {
  const std::string_view text = element.vendor_attribute("historyTimeToLive").value_or("");
  if (text.empty()) return std::nullopt;
  try {
    const std::string duration{text.starts_with('P') ? text : fmt::format("P{}D", text)};
    return time_after(TimePoint{}, duration).time_since_epoch();
  } catch (const Error&) {
    reporter.problem(element, fmt::format("expected days such as 30 or P30D as historyTimeToLive, "
                                          "found \"{}\"",
                                          text));
    return std::nullopt;
  }
}

}  // namespace signalbox::model
