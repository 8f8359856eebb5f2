#include "actors/commands/collector.hpp"
#include "actors/commands/perform.hpp"
#include "actors/routing/context.hpp"

// The commands of transports: offsets, raw outbound events, and throws of other partitions.

namespace signalbox::actors {

Done perform(Context& /*context*/, Errand& /*errand*/, SkipOffsets& /*command*/) {
  return {};
}

Done perform(Context& context, Errand& /*errand*/, ForgetSource& command) {
  context.sources.forget(command.source);
  return {};
}

Page<Source> perform(Context& context, Errand& /*errand*/, FindSources& query) {
  Collector<Source> collector{query.paging};
  for (Source& source : context.sources.all()) {
    if (!query.source.empty() && query.source != source.name) continue;
    collector.add([&] { return std::move(source); });
  }
  return std::move(collector.page);
}

Done perform(Context& context, Errand& /*errand*/, PublishEvent& command) {
  if (command.channel.empty()) {
    throw Error{ErrorCode::invalid_argument, "expected a channel, found none"};
  }
  context.outbound.add({.channel = std::move(command.channel),
                        .event = std::move(command.key),
                        .wire = {std::move(command.body), std::move(command.headers)}});
  return {};
}

Done perform(Context& /*context*/, Errand& errand, Relayed& relayed) {
  errand.outbox.push_back(std::move(relayed.thrown));
  return {};
}

}  // namespace signalbox::actors
