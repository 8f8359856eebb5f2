#include <signalbox/executor.hpp>

#include "actors/commands/perform.hpp"
#include "actors/routing/errand_of.hpp"

namespace signalbox {
namespace {

template <class Work>
auto performing(Work& work) {
  return [work = std::move(work)](actors::Context& context, actors::Errand& errand) mutable {
    return actors::perform(context, errand, work);
  };
}

template <class Command>
std::unique_ptr<actors::Errand> errand_for(actors::Gate& gate, Command& command,
                                           Callback<typename Command::Result>& callback) {
  auto prepared = actors::prepare(gate, std::move(command));
  return actors::make_errand<typename Command::Result>(
      prepared.admission, performing(prepared.work), std::move(callback));
}

}  // namespace

template <class Command>
typename Command::Result Executor::execute(Command command) const {
  gate_->check_may_block();
  actors::Awaited<typename Command::Result> answer;
  auto callback = answer.callback();
  return answer.get(*gate_, errand_for(*gate_, command, callback));
}

template <class Command>
void Executor::execute_async(Command command, Callback<typename Command::Result> callback) const {
  std::unique_ptr<actors::Errand> errand;
  try {
    errand = errand_for(*gate_, command, callback);
  } catch (...) {
    actors::refuse(*gate_, std::move(callback), actors::current_error());
    return;
  }
  gate_->submit(std::move(errand));
}

#define SIGNALBOX_INSTANTIATE(Command)                       \
  template Command::Result Executor::execute(Command) const; \
  template void Executor::execute_async(Command, Callback<Command::Result>) const;
SIGNALBOX_FOR_EACH_COMMAND(SIGNALBOX_INSTANTIATE)

}  // namespace signalbox
