#pragma once

#include <signalbox/callback.hpp>
#include <signalbox/commands/transport.hpp>
#include <signalbox/metrics.hpp>
#include <signalbox/options.hpp>

#include <memory>
#include <utility>

namespace signalbox {

namespace actors {
class Gate;
}

/// Runs command structs on an engine, from any thread. It is cheap to copy, and may outlive the
/// engine: commands then get `invalid_state`.
class Executor {
 public:
  explicit Executor(std::shared_ptr<actors::Gate> gate) : gate_{std::move(gate)} {}

  /// Returns once the command and its consequences are durable. Throws `Error`. Besides its own
  /// refusals, any command can get `limit_exceeded`, `storage`, or `invalid_state` after closing.
  template <class Command>
  typename Command::Result execute(Command command, const Origin& origin = {}) const;

  /// Never blocks or throws: the callback gets the result or the refusal, which is `overloaded`
  /// past `Options::max_in_flight`.
  template <class Command>
  void execute_async(Command command, Callback<typename Command::Result> callback,
                     const Origin& origin = {}) const;

  /// These never wait for the engine, and also work after a failed write and after closing.
  [[nodiscard]] TimePoint now() const;
  [[nodiscard]] Metrics metrics() const;
  /// Adds a line to the host's `Options::log`.
  void log(LogLevel level, std::string line) const;

 protected:
  [[nodiscard]] const std::shared_ptr<actors::Gate>& gate() const { return gate_; }

 private:
  std::shared_ptr<actors::Gate> gate_;
};

}  // namespace signalbox
