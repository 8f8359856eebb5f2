#pragma once

#include <signalbox/callback.hpp>
#include <signalbox/commands.hpp>
#include <signalbox/metrics.hpp>

#include <utility>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.

namespace signalbox::server {

/// Where a server sends its commands. It is called from several threads at once, and must neither
/// block nor throw: `done` gets the result or the refusal, exactly once and on any thread.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Metrics metrics() const = 0;

#define SIGNALBOX_SEND(Command) \
  virtual void send(Command&& command, Callback<Command::Result>&& done) = 0;
  SIGNALBOX_FOR_EACH_COMMAND(SIGNALBOX_SEND)
#undef SIGNALBOX_SEND
};

/// The backend of anything that has `execute_async` and `metrics` as an `Engine` does.
template <class Target>
class BackendOf final : public Backend {
 public:
  explicit BackendOf(Target& target) : target_{target} {}

  [[nodiscard]] Metrics metrics() const override { return target_.metrics(); }

#define SIGNALBOX_SEND(Command)                                             \
  void send(Command&& command, Callback<Command::Result>&& done) override { \
    target_.execute_async(std::move(command), std::move(done));             \
  }
  SIGNALBOX_FOR_EACH_COMMAND(SIGNALBOX_SEND)  // NOLINT(performance-move-const-arg)
#undef SIGNALBOX_SEND

 private:
  Target& target_;
};

}  // namespace signalbox::server

// NOLINTEND(bugprone-macro-parentheses)
