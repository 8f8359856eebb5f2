#pragma once

#include "arguments.hpp"

#include <signalbox/engine.hpp>
#include <signalbox/temporary_folder.hpp>

#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace signalbox::scenario {

/// What a scenario plays on: an engine, and the names that its steps have given.
class Stage {
 public:
  /// `folder` holds the scenario's files. Unless `options.throwaway`, the store is a temporary
  /// folder that goes with the stage.
  Stage(std::filesystem::path folder, Options options);

  Engine& engine() { return *engine_; }
  void reopen();
  /// Ends a step: waits until the engine is idle, and notes which waits are new.
  void settle();
  [[nodiscard]] Resource load(const std::string& file) const {
    return load_resource(folder_ / file);
  }

  /// These give the name under "as", if there is one.
  void name(const Arguments& arguments, InstanceId instance);
  void name(const Arguments& arguments, const Receipt& receipt);
  void name(const Arguments& arguments, const Deployment& deployment);

  /// What the name under `key` stands for. Throws `Failure` if it is missing or unknown.
  [[nodiscard]] InstanceId instance(const Arguments& arguments) const;
  [[nodiscard]] const Definition& definition(const Arguments& arguments,
                                             std::string_view key = "definition") const;
  /// Narrows a query by "instance" and "definition", where they are given.
  [[nodiscard]] InstanceFilter filter(const Arguments& arguments) const;

  /// The oldest wait of one of these kinds at "element". Throws `not_found`.
  Wait oldest_wait(const Arguments& arguments, std::initializer_list<WaitKind> kinds);
  /// The open waits as `kind:element`.
  std::vector<std::string> waiting(const InstanceFilter& in);
  /// A remark on each open incident, to end a failure's message with.
  std::string incidents();

 private:
  std::filesystem::path folder_;
  Options options_;
  std::optional<TemporaryFolder> store_;
  std::optional<Engine> engine_;
  std::map<std::string, InstanceId> instances_;
  std::map<std::string, Definition> definitions_;
  std::size_t step_ = 0;
  /// The clock stands still between steps, so the time alone does not say which wait is older.
  std::map<WaitId, std::size_t> opened_in_step_;
};

/// Does what a step's action says. Throws the engine's `Error`, or `Failure`.
void act(Stage& stage, std::string_view action, const Value& argument);

/// The `expect` action. Throws `Failure` for the first key that does not hold.
void expect(Stage& stage, const Arguments& expected);

}  // namespace signalbox::scenario
