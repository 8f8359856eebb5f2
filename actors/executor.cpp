#include <signalbox/executor.hpp>

#include "actors/commands/bounds.hpp"
#include "actors/commands/perform.hpp"
#include "actors/routing/errand_of.hpp"

#include <limits>

namespace signalbox {
namespace {

template <class Work>
auto performing(Work& work) {
  return [work = std::move(work)](actors::Context& context, actors::Errand& errand) mutable {
    return actors::perform(context, errand, work);
  };
}

template <class Command>
constexpr bool is_dry_run = false;
template <class Command>
constexpr bool is_dry_run<Explain<Command>> = true;

template <class Command>
constexpr bool is_query = is_dry_run<Command> || requires(Command query) { query.paging; } ||
                          actors::is_one_of<Command, GetVariables, GetResource>;

template <class Command>
actors::Bounds checked_bounds(const Command& command) {
  if constexpr (is_dry_run<Command>) {
    return actors::Bounds{command.command};
  } else if constexpr (std::is_same_v<Command, SendRecordAndWait>) {
    return actors::Bounds{command.record};
  } else {
    return actors::Bounds{command};
  }
}

void check_origin(const Origin& origin, bool for_query) {
  const auto require = [](bool holds, std::string_view message) {
    if (!holds) throw Error{ErrorCode::invalid_argument, message};
  };
  require(!for_query, "expected an origin only on a command that changes something");
  require(origin.from <= origin.offset, "expected an origin's `from` not above its `offset`");
  require(origin.offset < std::numeric_limits<std::uint64_t>::max(),
          "expected an offset below 2^64 - 1");
}

template <class Command>
std::unique_ptr<actors::Errand> errand_for(actors::Gate& gate, Command& command,
                                           Callback<typename Command::Result>& callback,
                                           const Origin& origin) {
  const bool has_origin = !origin.source.empty();
  if (has_origin) check_origin(origin, is_query<Command>);
  if (!is_query<Command>) gate.check_writable();
  const std::uint32_t places = checked_bounds(command).places();
  auto prepared = actors::prepare(gate, std::move(command));
  actors::Admission& admission = prepared.admission;
  admission.places = places;
  // A repeat must wait for the outcome of the first, so it needs a lane.
  if (has_origin && admission.lane == 0) admission.lane = actors::lane_of(origin.source);
  auto errand = actors::make_errand<typename Command::Result>(admission, performing(prepared.work),
                                                              std::move(callback));
  if (has_origin) errand->origin = std::make_unique<const Origin>(origin);
  return errand;
}

}  // namespace

template <class Command>
typename Command::Result Executor::execute(Command command, const Origin& origin) const {
  gate_->check_may_block();
  actors::Awaited<typename Command::Result> answer;
  auto callback = answer.callback();
  return answer.get(*gate_, errand_for(*gate_, command, callback, origin));
}

template <class Command>
void Executor::execute_async(Command command, Callback<typename Command::Result> callback,
                             const Origin& origin) const {
  std::unique_ptr<actors::Errand> errand;
  try {
    errand = errand_for(*gate_, command, callback, origin);
  } catch (...) {
    actors::refuse(*gate_, std::move(callback), actors::current_error());
    return;
  }
  gate_->submit(std::move(errand));
}

TimePoint Executor::now() const {
  return gate_->clock.now();
}

Metrics Executor::metrics() const {
  return gate_->metrics();
}

void Executor::log(LogLevel level, std::string line) const {
  gate_->log(level, std::move(line));
}

#define SIGNALBOX_INSTANTIATE(Command)                                      \
  template Command::Result Executor::execute(Command, const Origin&) const; \
  template void Executor::execute_async(Command, Callback<Command::Result>, const Origin&) const;
SIGNALBOX_FOR_EACH_COMMAND(SIGNALBOX_INSTANTIATE)

}  // namespace signalbox
