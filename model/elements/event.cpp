#include "model/elements/event.hpp"

#include "model/refusal.hpp"

namespace signalbox::model {
namespace {

Expression read_key(const xml::Element& element, std::string_view name, const Reporter& reporter) {
  return reporter.juel_name(element, text_of(vendor_extension(element, name)));
}

std::vector<Mapping> read_correlation(const xml::Element& element, std::string_view name,
                                      const Reporter& reporter) {
  std::vector<Mapping> parameters;
  for (const xml::Element* parameter : vendor_extensions(element, name)) {
    parameters.push_back(
        {.value = reporter.juel(*parameter, parameter->attribute("value")),
         .target = Expression::constant(Value(reporter.required(*parameter, "name")))});
  }
  return parameters;
}

}  // namespace

void EventSubscriptionSpec::subscribe(ScopeContext& context, std::uint32_t purpose) const {
  context.step.open_event_wait(context.scope, context.element, key.text(context),
                               map_in(correlation, context), purpose);
}

std::optional<EventSubscriptionSpec> read_event_subscription(const xml::Element& element,
                                                             const Reporter& reporter) {
  Expression key = read_key(element, "eventType", reporter);
  if (!key) return std::nullopt;
  return EventSubscriptionSpec{std::move(key),
                               read_correlation(element, "eventCorrelationParameter", reporter),
                               read_mappings(element, "eventOutParameter", reporter)};
}

Start read_event_start(const xml::Element& element, ElementIndex index) {
  Start start{.kind = Start::Kind::event,
              .element = index,
              .name = std::string{text_of(vendor_extension(element, "eventType")).value_or("")}};
  for (const xml::Element* parameter : vendor_extensions(element, "eventCorrelationParameter")) {
    start.correlation[parameter->attribute("name").value_or("")] =
        parameter->attribute("value").value_or("");
  }
  const auto rule = text_of(vendor_extension(element, "startEventCorrelationConfiguration"));
  if (rule == "storeAsUniqueReferenceId") start.rule = Start::Rule::unique;
  if (rule == "manualSubscription") start.rule = Start::Rule::manual;
  return start;
}

void SendEventSpec::send(ScopeContext& context) const {
  const std::vector<std::string> keys = text_list(channels.evaluate(context));
  if (channels && keys.empty()) {
    throw refusal(ErrorCode::invalid_argument, "expected a channel key from {}, found none",
                  channels.source());
  }
  context.step.send_event(key.text(context), map_in(in, context), keys);
}

SendEventSpec read_send_event(const xml::Element& element, const Reporter& reporter) {
  SendEventSpec send{.key = read_key(element, "eventType", reporter),
                     .in = read_mappings(element, "eventInParameter", reporter)};
  if (!send.key) reporter.problem(element, "expected a flowable:eventType to send, found none");
  // Unlike that of other mappings, this source is a literal and never a variable's name.
  for (Mapping& mapping : send.in) {
    if (!mapping.value) mapping.value = reporter.juel(element, mapping.source);
  }
  if (vendor_extension(element, "systemChannel") == nullptr) {
    send.channels = reporter.juel(element, text_of(vendor_extension(element, "channelKey")));
    if (!send.channels) {
      reporter.problem(element, "expected a flowable:channelKey or systemChannel, found neither");
    }
  }
  if (is_true(element.vendor_attribute("triggerable"))) {
    const Expression reply = read_key(element, "triggerEventType", reporter);
    send.reply = {reply ? reply : send.key,
                  read_correlation(element, "triggerEventCorrelationParameter", reporter),
                  read_mappings(element, "eventOutParameter", reporter)};
  }
  return send;
}

}  // namespace signalbox::model
