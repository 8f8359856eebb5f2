#pragma once

#include "routing/call.hpp"

#include <functional>

namespace signalbox::server::camunda {

extern const Shape<Definition> definition_shape;

/// Gives `command` to each instance that the filters find, a batch at a time, and then goes on.
template <class Command>
void tell_each(Call& call, std::vector<InstanceFilter> filters, Command command,
               std::function<void()> then) {
  constexpr Paging a_batch{.limit = 256};
  for (InstanceFilter& filter : filters) {
    for (bool more = true; more;) {
      FindInstances query{.in = filter, .paging = a_batch};
      const Page<Instance> found = co_await call.run(query);
      std::vector<Command> commands;
      for (const Instance& instance : found.items) {
        commands.emplace_back(command).instance = instance.id;
        filter.after = instance.id;
      }
      const std::span<Command> batch{commands};
      const std::vector<Result<Done>> results = co_await call.attempt_all(batch);
      for (const Result<Done>& result : results) throw_unless_gone(result);
      more = found.count == a_batch.limit;
    }
  }
  then();
}

}  // namespace signalbox::server::camunda
