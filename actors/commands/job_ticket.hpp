#pragma once

#include "actors/books/jobs.hpp"
#include "actors/runtime/gate.hpp"

#include <signalbox/commands.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace signalbox::actors {

class InstanceActor;

/// What a handler sees of its job, copied from the instance.
struct JobContent {
  std::string topic{};
  std::string element{};
  std::string business_key{};
  Variables headers{};
  Variables variables{};
  /// Not among `variables`: the jobs of a multi-instance activity share its collection.
  std::map<std::string, std::shared_ptr<const Value>, std::less<>> large_variables{};

  /// On the instance's actor. Throws `not_found` if the job is gone.
  static JobContent of(InstanceActor& instance, WaitNumber job);
};

/// What a `Job` holds. If the last holder lets go before the job is finished, that costs a try.
class JobTicket {
 public:
  JobTicket(std::shared_ptr<Gate> gate, std::shared_ptr<Attempt> attempt, JobContent content)
      : gate_{std::move(gate)}, attempt_{std::move(attempt)}, content_{std::move(content)} {}
  JobTicket(const JobTicket&) = delete;
  JobTicket& operator=(const JobTicket&) = delete;
  ~JobTicket();

  /// Calls the handler, unless the attempt has been withdrawn meanwhile.
  static void run(const std::shared_ptr<JobTicket>& ticket);

  [[nodiscard]] const Attempt& attempt() const { return *attempt_; }
  [[nodiscard]] const JobContent& content() const { return content_; }
  [[nodiscard]] const Value& variable(std::string_view name) const;
  const Variables& variables();

  /// Submits the outcome, past the limit of commands in flight: its topic's limit bounds these.
  /// It blocks unless there is a callback.
  template <class Command>
  void finish(Command command, std::optional<Callback<Done>> done);

 private:
  void give_up(std::string_view why) noexcept;

  std::shared_ptr<Gate> gate_;
  std::shared_ptr<Attempt> attempt_;
  JobContent content_;
  std::once_flag merged_;
  Variables all_variables_;
};

/// An errand that counts that try as failed, unless it has been counted.
std::unique_ptr<Errand> failure_of(WaitId job, std::uint32_t failures, std::string message);

}  // namespace signalbox::actors
