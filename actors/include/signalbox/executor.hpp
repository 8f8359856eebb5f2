#pragma once

#include <signalbox/callback.hpp>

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

  /// Returns once the command and its consequences are durable. Throws `Error`.
  template <class Command>
  typename Command::Result execute(Command command) const;

  /// Never blocks or throws: the callback gets the result or the refusal.
  template <class Command>
  void execute_async(Command command, Callback<typename Command::Result> callback) const;

 protected:
  [[nodiscard]] const std::shared_ptr<actors::Gate>& gate() const { return gate_; }

 private:
  std::shared_ptr<actors::Gate> gate_;
};

}  // namespace signalbox
