#include "actors/commands/consequences.hpp"
#include "actors/commands/perform.hpp"
#include "actors/commands/request.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/instances/views.hpp"
#include "model/refusal.hpp"

// Starting instances by key and by condition.

namespace signalbox::actors {
namespace {

Instance repeated_start(const Context& context, const StartInstance& command,
                        const model::Version& chosen, const persistence::ReceiptRecord& earlier) {
  const Started first = earlier.receipt.started.at(0);
  const model::Version* version = context.catalog().find(first.definition);
  Instance view = instance_view(model::Header{.id = first.instance,
                                              .state = earlier.state,
                                              .business_key = command.business_key,
                                              .started = earlier.given},
                                version != nullptr ? *version : chosen);
  view.definition = first.definition;
  if (view.state >= InstanceState::completed) view.ended = view.started;
  view.duplicate = true;
  return view;
}

/// A condition sees the given variables, and nothing else.
class LoneVariables final : public model::Context {
 public:
  LoneVariables(const Variables& variables, const actors::Context& engine)
      : variables_{variables}, engine_{engine} {}

  [[nodiscard]] const Value* variable(std::string_view name) const override {
    return variables_.if_contains(name);
  }
  std::optional<Value> call(std::string_view object, std::string_view member,
                            std::span<const Value> arguments) override {
    return model::call_host(engine_.options.functions, object, member, arguments);
  }
  [[nodiscard]] TimePoint now() const override { return engine_.now; }
  [[nodiscard]] const model::Zone& zone() const override { return engine_.zone; }

  /// A condition on a variable that was not given does not hold.
  bool satisfy(const model::Expression& condition) {
    try {
      return condition.holds(*this);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::not_found) return false;
      throw;
    }
  }

 private:
  const Variables& variables_;
  const actors::Context& engine_;
};

}  // namespace

Routine<Instance> perform(Context& context, Errand& errand, StartInstance& command) {
  const auto choose = [&]() -> const model::Version& {
    return command.definition ? context.catalog().version(command.definition)
                              : context.catalog().version(
                                    {command.kind, command.definition_key, command.version_tag});
  };
  const model::Version* version = &choose();
  Request request{context,
                  request_key(to_string(version->definition->kind), version->definition->key,
                              command.business_key, command.request_id)};
  while (!request.claim()) {
    co_await errand.next_round();
    version = &choose();
  }
  if (const auto earlier = request.earlier())
    co_return repeated_start(context, command, *version, *earlier);
  version->check_may_start();

  // Copies, because allocators are slow to free on one thread what another has allocated.
  model::Begin begin{.definition = version->id,
                     .business_key = command.business_key,
                     .variables = command.variables};
  for (const std::string& element : command.start_before) {
    const auto found = version->definition->element_by_id.find(element);
    if (found == version->definition->element_by_id.end()) {
      throw refusal(ErrorCode::not_found, "expected an element '{}' in {}, found none", element,
                    to_string(*version));
    }
    begin.at.push_back(found->second);
  }
  Instance view;
  auto act = [&](InstanceActor& instance) {
    instance.apply(std::move(begin));
    view =
        instance_view(instance.header(), instance.catalog().version(instance.header().definition));
  };
  errand.started = context.journal.new_instance_id();
  co_await errand.visit(errand.started, act);

  const auto remember = [&] {
    view.state = errand.started_state;
    if (view.state >= InstanceState::completed) view.ended = view.started;
    if (!command.request_id.empty())
      request.remember({.started = {{view.id, view.definition}}}, view.state);
  };
  remember();
  if (!errand.outbox.empty()) {
    co_await follow_through(context, errand);
    remember();
  }
  co_return view;
}

Routine<Receipt> perform(Context& context, Errand& errand, EvaluateConditions& command) {
  Request request{context, request_key("conditions", "", command.business_key, command.request_id)};
  while (!request.claim()) co_await errand.next_round();
  if (auto earlier = request.earlier()) co_return std::move(earlier->receipt);

  LoneVariables variables{command.variables, context};
  std::vector<model::DeclaredStart> holding;
  for (const auto start : context.catalog().starts(model::Start::Kind::condition, "")) {
    if (!start.version->suspended && variables.satisfy(start.start->condition))
      holding.push_back(start);
  }
  Receipt receipt;
  for (const auto start : holding) {
    const InstanceId id = context.journal.new_instance_id();
    receipt.started.push_back({id, start.version->id});
    errand.outbox.push_back({model::Tell{id, model::Begin{.definition = start.version->id,
                                                          .start = start.start->element,
                                                          .business_key = command.business_key,
                                                          .variables = command.variables}}});
  }
  if (holding.empty()) receipt.unmatched = "no conditional start event holds.";
  request.remember(receipt);
  co_return receipt;
}

}  // namespace signalbox::actors
