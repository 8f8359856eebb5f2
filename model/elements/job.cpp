#include "model/elements/job.hpp"

#include "model/expression/juel/juel.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <utility>

namespace signalbox::model {
namespace {

using xml::Namespace;

Expression literal(std::string_view text) {
  return Expression::constant(Value(text));
}

/// A listener has without a prefix the attributes that a task has in a vendor's namespace.
std::string_view setting(const xml::Element& element, std::string_view name) {
  const bool extension =
      element.space == Namespace::camunda || element.space == Namespace::flowable;
  return (extension ? element.attribute(name) : element.vendor_attribute(name)).value_or("");
}

/// Takes a Java identifier off the front of `text`.
std::string_view take_identifier(std::string_view& text) {
  const auto stop = std::ranges::find_if_not(
      text, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
  const std::string_view identifier{text.begin(), stop};
  text.remove_prefix(identifier.size());
  return identifier;
}

/// What follows the opening `${`, or nothing.
std::string_view inside_braces(std::string_view text) {
  if (!text.starts_with("${") && !text.starts_with("#{")) return {};
  return text.substr(std::min(text.find_first_not_of(' ', 2), text.size()));
}

Expression read_topic(const xml::Element& element, const Reporter& reporter) {
  if (const auto* task = element.extension("taskDefinition", {Namespace::zeebe})) {
    return reporter.feel_or_text(*task, reporter.required(*task, "type"));
  }
  if (const auto* decision = element.extension("calledDecision", {Namespace::zeebe})) {
    return reporter.feel_or_text(*decision, reporter.required(*decision, "decisionId"));
  }
  if (auto topic = reporter.juel(element, setting(element, "topic"))) return topic;
  if (const auto name = setting(element, "class"); !name.empty()) return literal(name);
  std::string_view delegate = inside_braces(setting(element, "delegateExpression"));
  if (const auto bean = take_identifier(delegate); !bean.empty()) return literal(bean);
  if (auto decision = reporter.juel(element, setting(element, "decisionRef"))) return decision;
  for (const xml::Element* field : vendor_extensions(element, "field")) {
    if (field->attribute("name") != "decisionTableReferenceKey") continue;
    const OptionalText key = field->attribute("stringValue");
    return reporter.juel(*field, key ? key : text_of(field->child("string")));
  }
  return {};
}

Expression read_field(const xml::Element& field, const Reporter& reporter) {
  if (const auto text = field.attribute("stringValue")) return literal(*text);
  if (const auto text = text_of(field.child("string"))) return literal(*text);
  const OptionalText computed = field.attribute("expression");
  return reporter.juel(field, computed ? computed : text_of(field.child("expression")));
}

std::vector<Mapping> read_headers(const xml::Element& element, const Reporter& reporter) {
  std::vector<Mapping> headers;
  const auto add = [&](OptionalText name, Expression value) {
    if (name) headers.push_back({.value = std::move(value), .target = literal(*name)});
  };
  const auto add_entries = [&](const xml::Element* list, std::string_view key) {
    if (list == nullptr) return;
    for (const xml::Element& entry : list->children) {
      add(entry.attribute(key), literal(entry.attribute("value").value_or("")));
    }
  };
  add_entries(element.extension("taskHeaders", {Namespace::zeebe}), "key");
  add_entries(element.extension("properties", {Namespace::camunda}), "name");
  for (const auto& fields :
       {vendor_extensions(element, "field"), element.children_named("field")}) {
    for (const auto* field : fields) add(field->attribute("name"), read_field(*field, reporter));
  }
  return headers;
}

/// The peers evaluate a field only if their delegate asks for it, so one that fails is null.
Variables header_values(const std::vector<Mapping>& headers, Context& context) {
  Variables values;
  for (const Mapping& header : headers) {
    Value& value = values[header.target.text(context)];
    try {
      value = header.value.evaluate(context);
    } catch (const Error&) {
      value = nullptr;
    }
  }
  return values;
}

void apply_retry_cycle(JobDetails& job, std::string_view cycle) {
  std::uint32_t tries = 0;
  const std::size_t slash = cycle.find('/');
  if (cycle.starts_with('R') && slash != std::string_view::npos) {
    std::from_chars(cycle.data() + 1, cycle.data() + slash, tries);
    if (slash == 1) tries = std::numeric_limits<std::uint32_t>::max();
    cycle.remove_prefix(slash + 1);
  }
  for (const std::string& pause : split_list(cycle)) {
    job.pauses.push_back(time_after(TimePoint{}, pause).time_since_epoch());
  }
  job.tries = tries != 0 ? tries : static_cast<std::uint32_t>(job.pauses.size() + 1);
}

Expression read_retry_cycle(const xml::Element& element, const Reporter& reporter) {
  const xml::Element* cycle = vendor_extension(element, "failedJobRetryTimeCycle");
  Expression text = reporter.juel(element, text_of(cycle));
  if (!text || text.constant_value() == nullptr) return text;
  try {
    JobDetails trial;
    apply_retry_cycle(trial, cycle->text);
  } catch (const Error&) {
    reporter.problem(*cycle, fmt::format("expected a retry cycle such as R3/PT5M or PT1M,PT10M, "
                                         "found \"{}\"",
                                         cycle->text));
  }
  return text;
}

}  // namespace

void JobSpec::open(ScopeContext& context, std::uint32_t purpose) const {
  JobDetails job{.headers = header_values(headers, context), .transients = map_in(in, context)};
  if (retry_cycle) apply_retry_cycle(job, retry_cycle.text(context));
  if (tries) {
    job.tries = static_cast<std::uint32_t>(std::clamp<std::int64_t>(
        whole_number(tries, context, "the retries"), 1, std::numeric_limits<std::uint32_t>::max()));
  }
  if (priority) job.priority = whole_number(priority, context, "the priority");
  context.step.open_wait(context.scope, {.kind = WaitKind::job,
                                         .element = context.element,
                                         .name = topic.text(context),
                                         .details = std::move(job),
                                         .purpose = purpose});
}

bool names_job(const xml::Element& element) {
  for (const char* name : {"class", "delegateExpression", "topic", "type", "decisionRef"}) {
    if (!setting(element, name).empty()) return true;
  }
  return element.extension("taskDefinition", {Namespace::zeebe}) != nullptr ||
         vendor_extension(element, "connector") != nullptr;
}

JobSpec read_job(const xml::Element& element, std::string_view fallback_topic,
                 const Reporter& reporter) {
  JobSpec job{.topic = read_topic(element, reporter),
              .headers = read_headers(element, reporter),
              .in = read_mappings(element, "externalWorkerInParameter", reporter),
              .retry_cycle = read_retry_cycle(element, reporter),
              .priority = reporter.juel(element, setting(element, "taskPriority"))};
  if (!job.topic) job.topic = literal(fallback_topic);
  if (const auto* task = element.extension("taskDefinition", {Namespace::zeebe})) {
    job.tries = reporter.feel_or_text(*task, task->attribute("retries"));
  }
  return job;
}

bool ExpressionSpec::needs_job(const ScopeContext& context) const {
  return !bean.empty() && context.variable(bean) == nullptr &&
         !context.step.environment.functions.contains(bean + '.' + method);
}

bool ExpressionSpec::run(ScopeContext& context, std::uint32_t purpose) const {
  if (needs_job(context)) {
    job.open(context, purpose);
    return false;
  }
  Value value = expression.evaluate(context);
  if (result.target) result.assign(context, result.target.text(context), std::move(value));
  return true;
}

ExpressionSpec read_expression(const xml::Element& element, std::string_view text,
                               const Reporter& reporter) {
  const std::string_view variable = setting(element, "resultVariable");
  ExpressionSpec spec{
      .expression = reporter.juel(element, text),
      .result = {.target = reporter.juel(
                     element, variable.empty() ? setting(element, "resultVariableName") : variable),
                 .local = is_true(setting(element, "useLocalScopeForResultVariable")),
                 .transient = is_true(setting(element, "storeResultVariableAsTransient"))}};
  if (!spec.expression) return spec;
  const std::span<const HostCall> calls = spec.expression.host_calls();
  const auto call = std::ranges::find_if(calls, [&](const HostCall& each) {
    const std::string_view first = std::string_view{each.object}.substr(0, each.object.find('.'));
    return !first.empty() && !expression::juel::is_engine_object(first) &&
           text.find(each.object + '.') != std::string_view::npos;
  });
  if (call == calls.end()) return spec;
  spec.bean = call->object;
  spec.method = call->member;
  spec.job = read_job(element, spec.bean, reporter);
  spec.job.headers.push_back({.value = literal(spec.method), .target = literal("method")});
  spec.job.headers.push_back({.value = literal(text), .target = literal("expression")});
  return spec;
}

}  // namespace signalbox::model
