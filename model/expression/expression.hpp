#pragma once

#include "model/time/zone.hpp"

#include <signalbox/value.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace signalbox::model {

class Meter;

/// What an expression can see and do.
class Context {
 public:
  virtual ~Context() = default;

  /// Null if there is no such variable.
  [[nodiscard]] virtual const Value* variable(std::string_view name) const = 0;

  /// Calls what the engine or the host provides: `execution.setVariable(...)`, or `cmmn:f(...)`
  /// with `cmmn` as the object, or `f(...)` with an empty one. A property of something that is no
  /// variable, such as `execution.processBusinessKey`, is a call without arguments.
  /// If that gives nothing, a longer chain follows, with a dotted object such as
  /// `execution.parent`. Empty if there is no such thing. A member named like a built-in method,
  /// such as `get` or `size`, must leave the variables alone.
  virtual std::optional<Value> call(std::string_view object, std::string_view member,
                                    std::span<const Value> arguments) = 0;

  [[nodiscard]] virtual TimePoint now() const = 0;
  [[nodiscard]] virtual const Zone& zone() const = 0;
  /// What evaluations are charged to, besides their own budget. Null outside a step.
  [[nodiscard]] virtual Meter* meter() { return nullptr; }
};

/// A call that an expression leaves to `Context::call`.
struct HostCall {
  std::string object;
  std::string member;
};

/// An expression, parsed once. Immutable, cheap to copy, and safe to share between threads.
/// Parsing and evaluating throw `Error`, with a message that quotes the expression. Its code is
/// `invalid_model` for bad syntax, and `not_found` for an unknown name.
class Expression {
 public:
  /// Absent: it converts to false, and evaluates to null.
  Expression() = default;

  static Expression constant(Value value);
  /// Text with any number of `${...}` or `#{...}`. A lone one keeps its type.
  static Expression juel(std::string_view text);
  /// The name of a message or signal: as `juel`, and `$<x>` means `${x}`. A part that is null is an
  /// error, never the empty string or the text `null`.
  static Expression juel_name(std::string_view text);
  /// FEEL, without a leading `=`.
  static Expression feel(std::string_view text);
  /// An attribute of Camunda 8: FEEL after a leading `=`, else literal text.
  static Expression feel_or_text(std::string_view text);

  explicit operator bool() const { return tree_ != nullptr; }
  [[nodiscard]] std::string_view source() const;
  /// The value, if it is the same in every context.
  [[nodiscard]] const Value* constant_value() const;
  /// The variables that it names, and names local to it. Empty optional if it may read others, as
  /// through `execution`.
  [[nodiscard]] std::optional<std::span<const std::string>> variables_read() const;
  /// The calls written with parentheses that nothing built in answers, outermost last.
  [[nodiscard]] std::span<const HostCall> host_calls() const;
  /// Roughly the bytes of memory that it takes.
  [[nodiscard]] std::size_t footprint() const;

  [[nodiscard]] Value evaluate(Context& context) const;
  /// As `evaluate`, but a variable or a path into one is not copied. The result refers either into
  /// the context or to `scratch`.
  [[nodiscard]] const Value& view(Context& context, Value& scratch) const;
  /// As a condition, by the rules of its language. What is no boolean is an error.
  [[nodiscard]] bool holds(Context& context) const;
  /// As a name or key: `to_text` of a string, number or boolean. Anything else is an error.
  [[nodiscard]] std::string text(Context& context) const;

  struct Tree;

 private:
  explicit Expression(std::shared_ptr<const Tree> tree) : tree_{std::move(tree)} {}

  std::shared_ptr<const Tree> tree_;
};

/// Pays the context's meter, if it has one, for copying the value.
const Value& paid_for(const Value& value, Context& context);

}  // namespace signalbox::model
