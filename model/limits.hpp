#pragma once

#include <signalbox/error.hpp>
#include <signalbox/value.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

// What bounds the time and memory that a model can take. docs/reliability.md has the table.

namespace signalbox::model {

/// Of a name, key or id, in bytes.
inline constexpr std::size_t max_name_size = 4096;
/// Larger and deeper than any value from outside, since a model may join or wrap those.
inline constexpr std::size_t max_variable_size = std::size_t{32} << 20U;
inline constexpr std::size_t max_variable_depth = 256;
/// Of a multi-instance activity, or of a plan item that repeats over a collection.
inline constexpr std::size_t max_iterations = 1'000'000;

/// A value's size is the bytes of its texts and keys, and this much for each value in it.
inline constexpr std::size_t size_of_a_value = 16;
/// What a scope, a wait or an effect counts for, besides what it holds.
inline constexpr std::size_t size_of_a_part = 64;

std::size_t size_of(const Value& value);
std::size_t size_of(const Variables& variables);

// These throw `limit_exceeded`.

/// `what` is such as "a business key".
void check_name_size(std::string_view what, std::string_view name);
/// If the variable nests more lists and objects than that.
void check_depth(std::string_view name, const Value& value, std::size_t limit);
/// Its name, size and depth.
void check_variable(std::string_view name, const Value& value);

struct StepLimits {
  /// How many elements or plan items one step may enter.
  std::size_t moves = 2'000'000;
  /// A unit is an operation of an expression, or `Meter::bytes_per_unit` copied.
  std::size_t work = 100'000'000;
  /// No step makes an instance larger, counting what it sends.
  std::size_t instance_size = std::size_t{256} << 20U;
};

/// Counts the work of one step. Once the step has run into any of its limits, no work is left, so
/// that whatever it has yet to do fails at once and for that reason.
class Meter {
 public:
  static constexpr std::size_t bytes_per_unit = 8;

  explicit Meter(std::size_t work) : limit_{work}, left_{work} {}

  [[nodiscard]] std::size_t left() const { return left_; }
  /// The limit that the step has run into.
  [[nodiscard]] const std::optional<Error>& overrun() const { return overrun_; }

  /// Counts work that is done already.
  void add(std::size_t work) {
    if (work > left_) return run_out();
    left_ -= work;
  }
  /// Counts work that is yet to be done, and throws the overrun if it must not be.
  void spend(std::size_t work) {
    add(work);
    if (overrun_) throw Error{*overrun_};
  }
  /// Pays for copying the value.
  void spend_on(const Value& value) {
    spend(0);
    spend(size_of(value) / bytes_per_unit);
  }
  /// Only the first reason is kept.
  void stop(const Error& reason);

 private:
  void run_out();

  std::size_t limit_;
  std::size_t left_;
  std::optional<Error> overrun_;
};

}  // namespace signalbox::model
