#include <signalbox/engine.hpp>

#include "actors/commands/type_notes.hpp"
#include "actors/machine.hpp"
#include "actors/routing/context.hpp"
#include "actors/routing/errand_of.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <array>
#include <thread>

namespace signalbox {
namespace {

Deploy deploy_files(const std::vector<std::filesystem::path>& files, bool once) {
  Deploy deploy{.once = once};
  for (const auto& file : files) deploy.resources.push_back(load_resource(file));
  return deploy;
}

CorrelateMessage message_for(std::string name, std::optional<std::string> business_key,
                             Variables variables) {
  if (business_key == "") detail::refuse_empty("a business key");
  return {.name = std::move(name),
          .business_key = std::move(business_key).value_or(""),
          .variables = std::move(variables)};
}

/// Submits the command that `make` returns. What that throws goes to the callback.
template <class Make, class T>
void make_and_submit(const Executor& executor, actors::Gate& gate, Make make, Callback<T> done) {
  decltype(make()) command;
  try {
    command = make();
  } catch (const Error& error) {
    actors::refuse(gate, std::move(done), error);
    return;
  }
  executor.execute_async(std::move(command), std::move(done));
}

void require(bool holds, std::string_view message) {
  if (!holds) throw Error{ErrorCode::invalid_argument, message};
}

/// Changes how the router works, for every later command. It does not wait, so any thread may.
template <class Change>
void configure(actors::Gate& gate, Change change) {
  gate.check_open();
  gate.check_writable();
  gate.submit(actors::make_errand(
      {}, [change = std::move(change)](actors::Context& context, actors::Errand&) mutable {
        change(context);
        return Done{};
      }));
}

}  // namespace

void detail::refuse_empty(std::string_view what) {
  throw refusal(ErrorCode::invalid_argument,
                "expected {}, found an empty one. To go without, leave it out.", what);
}

std::string_view to_string(LogLevel level) {
  constexpr std::array names{"info", "warning", "error"};
  return names.at(static_cast<std::size_t>(level));
}

Receipt Operations::correlate_message(std::string name, std::optional<std::string> business_key,
                                      Variables variables) {
  return execute(message_for(std::move(name), std::move(business_key), std::move(variables)));
}

void Operations::correlate_message_async(std::string name, std::optional<std::string> business_key,
                                         Variables variables, Callback<Receipt> done) {
  const auto make = [&] {
    return message_for(std::move(name), std::move(business_key), std::move(variables));
  };
  make_and_submit(*this, *gate(), make, std::move(done));
}

Engine::Engine(Options options) : Engine{options, std::make_shared<actors::Gate>(options)} {}

Engine::Engine(Options& options, std::shared_ptr<actors::Gate> gate)
    : Operations{gate},
      machine_{std::make_shared<actors::Machine>(std::move(options), std::move(gate))} {}

Engine::~Engine() {
  if (gate()->may_block(false)) {
    machine_->close({});
  } else {
    // Closing waits for the very thread that this runs on.
    std::thread{[machine = std::move(machine_)] { machine->close({}); }}.detach();
  }
}

Deployment Engine::deploy(const std::vector<std::filesystem::path>& files) {
  return execute(deploy_files(files, false));
}

void Engine::deploy_async(const std::vector<std::filesystem::path>& files,
                          Callback<Deployment> done) {
  make_and_submit(*this, *gate(), [&] { return deploy_files(files, false); }, std::move(done));
}

Deployment Engine::deploy_once(const std::vector<std::filesystem::path>& files) {
  return execute(deploy_files(files, true));
}

void Engine::deploy_once_async(const std::vector<std::filesystem::path>& files,
                               Callback<Deployment> done) {
  make_and_submit(*this, *gate(), [&] { return deploy_files(files, true); }, std::move(done));
}

Deployment Engine::deploy_text(std::string name, std::string text) {
  return execute(Deploy{{{std::move(name), std::move(text)}}});
}

void Engine::deploy_text_async(std::string name, std::string text, Callback<Deployment> done) {
  execute_async(Deploy{{{std::move(name), std::move(text)}}}, std::move(done));
}

void Engine::handle(std::string topic, JobHandler handler, TopicOptions options) {
  require(!topic.empty(), "expected a topic, found none");
  require(handler != nullptr, "expected a handler, found an empty function");
  require(options.max_in_flight > 0, "expected a max_in_flight of 1 or more, found 0");
  require(options.tries > 0, "expected 1 or more tries, found 0");
  require(options.timeout > Duration::zero(), "expected a timeout above 0, found 0 or less");
  require(options.back_off >= Duration::zero(), "expected a back_off of 0 or more, found less");
  configure(*gate(), [topic = std::move(topic), handler = std::move(handler),
                      options](actors::Context& context) mutable {
    context.jobs.serve(topic, std::move(handler), options);
  });
}

void Engine::attach(std::string channel, Transport transport) {
  require(!channel.empty(), "expected a channel, found none");
  require(transport != nullptr, "expected a transport, found an empty function");
  configure(*gate(), [channel = std::move(channel),
                      transport = std::move(transport)](actors::Context& context) mutable {
    context.outbound.attach(channel, std::move(transport));
  });
}

void Engine::on_instance_event(std::function<void(const InstanceEvent&)> listener) {
  require(listener != nullptr, "expected a listener, found an empty function");
  using Listener = actors::Listeners::value_type;
  auto tell = [listener = std::move(listener)](const InstanceEvent& event) {
    if (!actors::has_type_notes(event.variables)) return listener(event);
    InstanceEvent shown = event;
    actors::drop_type_notes(shown.variables);
    listener(shown);
  };
  configure(*gate(), [shared = std::make_shared<Listener::element_type>(std::move(tell))](
                         actors::Context& context) {
    auto all = context.listeners ? *context.listeners : actors::Listeners{};
    all.push_back(shared);
    context.listeners = std::make_shared<const actors::Listeners>(std::move(all));
  });
}

void Engine::backup(const std::filesystem::path& folder) {
  gate()->check_may_block();
  machine_->backup(folder);
}

void Engine::advance(Duration by) {
  machine_->advance(by);
}

void Engine::wait_idle() {
  machine_->wait_idle();
}

std::optional<TimePoint> Engine::next_due() {
  const TimePoint next = machine_->wait_idle();
  return next == actors::never ? std::nullopt : std::optional{next};
}

void Engine::close() {
  gate()->check_may_block(false);
  machine_->close({});
}

bool Engine::close(Duration patience) {
  constexpr Duration longest = std::chrono::years{100};
  return close(std::chrono::steady_clock::now() + std::min(patience, longest));
}

bool Engine::close(std::chrono::steady_clock::time_point deadline) {
  gate()->check_may_block(false);
  return machine_->close(deadline);
}

}  // namespace signalbox
