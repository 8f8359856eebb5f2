#pragma once

#include "actors/routing/errand.hpp"
#include "actors/runtime/gate.hpp"

#include <signalbox/callback.hpp>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>

namespace signalbox::actors {

/// Gives a callback the refusal of a command that is not, or no longer, an errand.
template <class Answer>
void refuse(Gate& gate, Callback<Answer> callback, const Error& why);

/// An errand whose work is `perform(Context&, Errand&)`, which returns an `Answer` at once or a
/// `Routine` of one.
template <class Answer, class Perform>
class ErrandOf final : public Errand {
 public:
  ErrandOf(Perform&& perform, std::optional<Callback<Answer>> callback)
      : perform_{std::move(perform)}, callback_{std::move(callback)} {}
  ErrandOf(const ErrandOf&) = delete;
  ErrandOf& operator=(const ErrandOf&) = delete;
  ~ErrandOf() override {
    if (unanswered_at == nullptr) return;
    try {
      const Error why = unanswered_at->abandon(*this);
      if (callback_) refuse(*unanswered_at, std::move(*callback_), why);
    } catch (...) {  // NOLINT(bugprone-empty-catch): there is no memory even for a refusal.
    }
  }

  void answer() override {
    if (!callback_) return;
    (*callback_)(refusal ? Result<Answer>{*refusal} : Result<Answer>{std::move(*answer_)});
  }

 private:
  static constexpr bool at_once =
      std::is_same_v<std::invoke_result_t<Perform&, Context&, Errand&>, Answer>;

  void begin(Context& context) override {
    if constexpr (at_once) {
      answer_.emplace(perform_(context, *this));
    } else {
      routine_ = perform_(context, *this);
    }
  }

  void conclude() override {
    if constexpr (!at_once) answer_.emplace(std::exchange(routine_, {}).await_resume());
  }

  Perform perform_;
  std::optional<Callback<Answer>> callback_;
  Routine<Answer> routine_;
  std::optional<Answer> answer_;
};

template <class Answer = Done, class Perform>
std::unique_ptr<Errand> make_errand(Admission admission, Perform perform,
                                    std::optional<Callback<Answer>> callback = {}) {
  const bool unheard = !callback;
  auto errand =
      std::make_unique<ErrandOf<Answer, Perform>>(std::move(perform), std::move(callback));
  errand->admission = admission;
  errand->direct = unheard;
  return errand;
}

/// The answer to a blocking call.
template <class Answer>
class Awaited {
 public:
  Callback<Answer> callback() {
    return [this](Result<Answer> result) {
      const std::scoped_lock lock{mutex_};
      result_.emplace(std::move(result));
      answered_.notify_one();
    };
  }

  /// Submits the errand that has the `callback()`, and waits.
  Answer get(Gate& gate, std::unique_ptr<Errand> errand) {
    errand->direct = true;
    gate.submit(std::move(errand));
    const auto done = [this] { return result_.has_value(); };
    gate.run_until(done);
    std::unique_lock lock{mutex_};
    answered_.wait(lock, done);
    return std::move(*result_).value();
  }

 private:
  std::mutex mutex_;
  std::condition_variable answered_;
  std::optional<Result<Answer>> result_;
};

template <class Answer = Done, class Perform>
Answer call(Gate& gate, Admission admission, Perform perform) {
  Awaited<Answer> answer;
  return answer.get(gate, make_errand<Answer>(admission, std::move(perform), answer.callback()));
}

template <class Answer>
void refuse(Gate& gate, Callback<Answer> callback, const Error& why) {
  const auto nothing = [](Context&, Errand&) { return Routine<Answer>{}; };
  gate.turn_away(make_errand<Answer>({}, nothing, std::move(callback)), why);
}

}  // namespace signalbox::actors
