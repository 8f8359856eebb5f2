#pragma once

#include "model/expression/budget.hpp"
#include "model/expression/expression.hpp"

#include <cstdint>
#include <span>
#include <string_view>

namespace signalbox::model::expression {

class Evaluation;

/// The arguments of a built-in function. A method's first is the value that it is called on.
class Call {
 public:
  Call(Evaluation& evaluation, std::span<const Value* const> arguments)
      : evaluation_{&evaluation}, arguments_{arguments} {}

  [[nodiscard]] std::size_t size() const { return arguments_.size(); }
  /// Null past the end.
  const Value& operator[](std::size_t index) const;
  [[nodiscard]] std::span<const Value* const> from(std::size_t index) const {
    return arguments_.subspan(index);
  }

  /// These throw `invalid_argument` for a value of another type. A text or list is paid for
  /// as if it were read once.
  [[nodiscard]] std::string_view text(std::size_t index) const;
  [[nodiscard]] const boost::json::array& list(std::size_t index) const;
  [[nodiscard]] const boost::json::object& map(std::size_t index) const;

  [[nodiscard]] Evaluation& evaluation() const { return *evaluation_; }
  [[nodiscard]] Context& context() const;
  [[nodiscard]] Budget& budget() const;

 private:
  Evaluation* evaluation_;
  std::span<const Value* const> arguments_;
};

struct Builtin {
  /// Its names, separated by `|`.
  std::string_view names;
  /// Separated by `, `. One that ends in `?` is optional, and one that ends in `*` is any number.
  std::string_view parameters;
  Value (*apply)(const Call&);

  [[nodiscard]] bool is_named(std::string_view name) const;
  [[nodiscard]] bool takes(std::size_t argument_count) const;
};

/// Takes the text up to the separator off the front of `rest`.
std::string_view take_until(std::string_view& rest, std::string_view separator);

/// Null if none has that name and takes that many arguments.
const Builtin* find_builtin(std::span<const Builtin> table, std::string_view name,
                            std::size_t argument_count);

/// What a missing entry or argument refers to.
const Value& null_value();

/// The index of the first item that is the same as `wanted`, or -1.
std::int64_t index_in(const boost::json::array& items, const Value& wanted);

}  // namespace signalbox::model::expression
