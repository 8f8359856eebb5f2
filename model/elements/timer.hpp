#pragma once

#include "model/elements/reporter.hpp"
#include "model/instance/wait.hpp"

#include <optional>

namespace signalbox::model {

struct TimerSpec {
  TimerKind kind = TimerKind::any;
  Expression text{};
  Expression end{};  ///< Flowable's `endDate`.
  /// In Spring's cron, `?` is only another `*`, and does not make 1 mean Sunday as in Quartz's.
  bool spring_cron = false;

  /// What a `Schedule` is to read, for that value of `text`.
  [[nodiscard]] std::string text_for(std::string value) const;
  /// The wait to give to `Step::open_wait`.
  [[nodiscard]] Wait wait(Context& context, ElementIndex element, std::uint32_t purpose = 0) const;
  [[nodiscard]] Schedule schedule(Context& context) const;
};

/// `at` holds the timer's text, which the caller has parsed in its dialect. A missing text is a
/// problem, and so is a literal one that is not of its kind.
TimerSpec read_timer(const xml::Element& at, TimerKind kind, Expression text,
                     const Reporter& reporter, bool spring_cron = false);

/// The time that a value names: a date, or a duration from now. Empty for null or empty text.
std::optional<TimePoint> time_from(const Expression& expression, Context& context);

/// The `historyTimeToLive` of a process or case: days, as `30` or `P30D`.
std::optional<Duration> read_history_time_to_live(const xml::Element& element,
                                                  const Reporter& reporter);

}  // namespace signalbox::model
