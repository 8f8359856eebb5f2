#pragma once

#include <signalbox/commands.hpp>
#include <signalbox/executor.hpp>

#include <string>

namespace signalbox::test {

/// The models of the kill test, and more: between them they use every kind of wait and effect.
Deploy first_models();
/// New versions of `listener`, `subscriber`, `review` and `dossier`. In the last two, the task
/// `check` has become `inspect`.
Deploy second_models();

/// Starts a process, with the business key as its `token` and its request id.
StartInstance start_of(const std::string& key, const std::string& business_key,
                       Variables variables = {});

/// The one unfinished instance with that business key.
InstanceId instance_of(const Executor& engine, const std::string& business_key);
/// Its first wait of that kind.
Wait wait_of(const Executor& engine, InstanceId instance, WaitKind kind);
DefinitionId version_of(const Executor& engine, const std::string& key, std::size_t version);

}  // namespace signalbox::test
