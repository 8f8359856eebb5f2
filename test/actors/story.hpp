#pragma once

#include <boost/test/unit_test.hpp>
#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <signalbox/engine.hpp>
#include <signalbox/temporary_folder.hpp>
#include <string>

#include "models.hpp"

namespace signalbox::test {

using namespace std::chrono_literals;
using Verdict = boost::test_tools::assertion_result;

inline constexpr TimePoint new_year = std::chrono::sys_days{std::chrono::year{2030} / 1 / 1};

/// An engine on a store of its own, with a manual clock. Boost.Test is not thread-safe, so handlers
/// and callbacks only take notes, which a story reads after `wait_idle()`.
class Story {
 public:
  Story() { reopen(); }

  /// With `options` as they are now, after the clock has moved on by `downtime`.
  void reopen(Duration downtime = {});

  Deployment deploy(const Process& process);
  /// Deploys it, and returns its id.
  DefinitionId define(const Process& process);
  InstanceId start(const std::string& key, const std::string& business_key = {},
                   const Variables& variables = {});
  MessageBuilder message(const std::string& name, const std::string& business_key = {});

  /// The elements at which it waits, such as "pay late"; or else "completed" or "cancelled".
  std::string where(InstanceId instance);
  /// As JSON, or "unset".
  std::string variable(InstanceId instance, const std::string& name);
  /// Completes its one task.
  void finish_task(InstanceId instance);
  /// The message of its one incident.
  std::string incident(InstanceId instance);
  std::size_t running();

  TemporaryFolder folder{std::filesystem::temp_directory_path()};
  Options options{.store = folder.path() / "store", .manual_clock = new_year};
  std::optional<Engine> engine;
};

Verdict says(std::string_view text, std::string_view part);
/// The `what()` of the error that it throws, or "accepted".
std::string outcome_of(const std::function<void()>& act);
/// Whether it throws that code, with a message that has `part` in it.
Verdict refused(ErrorCode code, const std::function<void()>& act, std::string_view part = {});

/// Makes an `_async` call with a move-only callback, and waits for the answer.
template <class T>
T answer_to(const std::function<void(Callback<T>)>& call) {
  std::promise<Result<T>> promise;
  auto future = promise.get_future();
  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the callback owns the promise.
  call(
      [kept = std::move(promise)](Result<T> result) mutable { kept.set_value(std::move(result)); });
  return future.get().value();
  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
}

}  // namespace signalbox::test
