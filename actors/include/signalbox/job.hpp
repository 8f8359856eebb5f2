#pragma once

#include <signalbox/callback.hpp>
#include <signalbox/views.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

namespace signalbox {

namespace actors {
class JobTicket;
}

/// One try at a service, send or external task. It can be moved to another thread and finished
/// later, once. One that is dropped unfinished, or whose handler throws, costs a try.
///
/// Finishing throws `not_found` if the task has been cancelled, and `invalid_state` if this job was
/// finished before, its instance is suspended, or its engine is closed.
class Job {
 public:
  explicit Job(std::shared_ptr<actors::JobTicket> ticket);

  Job(Job&&) noexcept = default;
  Job& operator=(Job&&) noexcept = default;
  ~Job() = default;

  /// The same on each try: `to_string(job.id())` is a key that makes the work idempotent.
  [[nodiscard]] WaitId id() const;
  [[nodiscard]] InstanceId instance() const { return id().instance; }
  [[nodiscard]] const std::string& topic() const;
  [[nodiscard]] const std::string& element() const;
  [[nodiscard]] const std::string& business_key() const;
  /// How many tries have failed. One that a crash cut short does not count.
  [[nodiscard]] std::uint32_t failures() const;
  /// Task headers and injected fields.
  [[nodiscard]] const Variables& headers() const;
  /// One variable as the task sees it, or null if there is none.
  [[nodiscard]] const Value& variable(std::string_view name) const;
  /// The same as a C++ type, such as `variable<int>("items")`: see `variable_of`.
  template <class T>
  [[nodiscard]] T variable(std::string_view name) const {
    return detail::convert<T>(name, variable(name));
  }
  /// All of them. The first call copies large lists, which `variable` does not.
  [[nodiscard]] const Variables& variables() const;
  /// Fires on a time-out, when the task is cancelled or suspended, and when the engine closes.
  [[nodiscard]] std::stop_token stop_token() const;

  void complete(Variables variables = {});
  void complete_async(Variables variables, Callback<Done> done);
  /// Costs a try. `retries` says how many are left instead; with none, the task has an incident.
  void fail(std::string message, std::optional<std::uint32_t> retries = {});
  void fail_async(std::string message, Callback<Done> done,
                  std::optional<std::uint32_t> retries = {});
  /// Throws a BPMN error for the model to catch.
  void throw_error(std::string code, std::string message = {}, Variables variables = {});
  void throw_error_async(std::string code, std::string message, Callback<Done> done,
                         Variables variables = {});

 private:
  [[nodiscard]] actors::JobTicket& ticket() const;

  std::shared_ptr<actors::JobTicket> ticket_;
};

/// Runs on several threads at once, and at least once for each job.
using JobHandler = std::function<void(Job)>;

struct TopicOptions {
  /// Jobs that are handed out and not yet finished.
  std::size_t max_in_flight = 256;
  /// From when a job is handed out. Then its stop token fires, and it has cost a try.
  Duration timeout = std::chrono::minutes{5};
  /// Unless the model says otherwise. After the last comes an incident.
  std::uint32_t tries = 3;
  /// Before the second try. It doubles each time, up to an hour.
  Duration back_off = std::chrono::seconds{1};
};

/// Carries an outbound channel's events away, in order, a batch at a time. If it throws, the same
/// events are offered again after a pause.
using Transport = std::function<void(std::span<const OutboundEvent>)>;

}  // namespace signalbox
