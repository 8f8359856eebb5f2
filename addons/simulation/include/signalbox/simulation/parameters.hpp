#pragma once

#include <signalbox/check.hpp>
#include <signalbox/value.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

// What a model does not say: how cases come, how long work takes, and what the world does. These
// structs mirror a parameter file, which docs/simulation-parameters.md describes. Durations are in
// seconds. An element id stands for that element in every model and version that has it.

namespace signalbox::simulation {

struct Distribution {
  enum class Shape : std::uint8_t { fix, uniform, expon, norm, lognorm, gamma, histogram };

  Shape shape = Shape::fix;
  double mean = 0;
  double spread = 0;  ///< The standard deviation of `norm`; the variance of `lognorm` and `gamma`.
  double min = 0;     ///< A draw outside the bounds is repeated.
  double max = std::numeric_limits<double>::infinity();
  std::vector<double> cdf{};
  std::vector<double> midpoints{};
};

using Seconds = std::chrono::duration<double>;

inline Distribution fixed(Seconds time) {
  return {.mean = time.count()};
}
inline Distribution uniform(Seconds min, Seconds max) {
  return {.shape = Distribution::Shape::uniform, .min = min.count(), .max = max.count()};
}
inline Distribution exponential(Seconds mean) {
  return {Distribution::Shape::expon, mean.count()};
}
inline Distribution normal(Seconds mean, Seconds deviation) {
  return {Distribution::Shape::norm, mean.count(), deviation.count()};
}

/// These hours on each day from `from` to `to`. An `end` before `begin` is on the next day.
struct Period {
  std::chrono::weekday from = std::chrono::Monday;
  std::chrono::weekday to = std::chrono::Friday;
  Duration begin = std::chrono::hours{9};
  Duration end = std::chrono::hours{17};
};

struct Calendar {
  std::string id{};
  std::vector<Period> periods{};
};

/// `amount` people or machines that are alike.
struct Staff {
  std::string id{};
  std::string name{};
  std::uint32_t amount = 1;
  double cost_per_hour = 0;
  std::string calendar{};  ///< Empty for round the clock.
};

struct Pool {
  std::string id{};
  std::string name{};
  std::vector<Staff> resources{};
};

struct Performer {
  std::string resource{};  ///< Empty for work that needs no one, and so never queues.
  Distribution duration{};
};

struct Work {
  std::string task{};
  std::vector<Performer> performers{};
};

struct Path {
  std::string flow{};
  std::optional<double> probability{};  ///< Paths with none share what the others leave.
  std::string rule{};                   ///< The id of a `BranchRule`.
};

struct Fork {
  std::string gateway{};
  std::vector<Path> paths{};
};

/// Ends the element's wait after a delay, with no correlation.
struct EventDelay {
  std::string event{};
  Distribution delay{};
  double probability = 1;
};

/// A generated variable.
struct Attribute {
  enum class Type : std::uint8_t { discrete, continuous, sequence, markov };
  struct Option {
    Value value{};
    double probability = 0;
  };

  std::string name{};
  Type type = Type::sequence;  ///< A sequence is the number of the case, from 0.
  std::vector<Option> options{};
  Distribution distribution{};
  std::map<std::string, std::vector<Option>> transitions{};  ///< By the present value.
};

/// Variables that a task or an event sets when it ends.
struct EventAttributes {
  std::string event{};
  std::vector<Attribute> attributes{};
};

struct Comparison {
  std::string attribute{};
  std::string comparison = "=";  ///< `=`, `!=`, `<`, `<=`, `>`, `>=`, or `in` with `[min, max]`.
  Value value{};
};

/// Holds if all the comparisons of any one list do.
using Rule = std::vector<std::vector<Comparison>>;

struct BranchRule {
  std::string id{};
  Rule rule{};
};

struct PriorityRule {
  std::int64_t level = 1;  ///< The lowest is served first.
  Rule rule{};
};

/// Something that happens to a share of a stream's messages.
struct Mishap {
  double probability = 0;
  Distribution by{};
};

/// Messages, signals or events from outside. Texts may hold `${name}` for an attribute, or for
/// `case`, `businessKey`, `versionTag` or `part`.
struct Stream {
  std::string id{};  ///< By default, its name.
  WaitKind kind = WaitKind::message;
  std::string name{};

  // When it is sent. With none of the next five, it is once for each case, from its arrival.
  std::string reached{};                ///< When the case begins to wait at this element.
  std::string left{};                   ///< When the case completes this element.
  std::string follows{};                ///< When the message of that stream is sent.
  std::optional<Distribution> every{};  ///< Again and again, for no case in particular.
  bool starts_case = false;             ///< It is how a case arrives, instead of a start by key.
  double probability = 1;
  Distribution delay{};
  std::uint32_t parts = 1;  ///< How many are sent, each `delay` after the one before.

  // A message with none of the next three goes by its case's business key.
  std::string business_key{};
  std::string correlation_key{};
  Variables variables_equal{};
  std::string version_tag{};
  Variables variables{};                ///< The payload, or an event's fields.
  std::vector<Attribute> attributes{};  ///< Drawn for each message, and added to `variables`.
  std::optional<Seconds> time_to_live{};
  bool deduplicate = false;  ///< Each has a message id, by which the engine knows a repeat.
  bool all = false;          ///< A message reaches every match.

  double lost = 0;
  Mishap late{};
  Mishap early{};  ///< It comes that long before its case arrives.
  Mishap twice{};
  double out_of_order = 0;  ///< It swaps times with the message or part that it follows.
};

struct JobFailure {
  std::string task{};
  double probability = 0;                ///< Of each try.
  std::string error_code{};              ///< If set, it throws this BPMN error instead.
  std::optional<std::uint32_t> tries{};  ///< Unset: the model's, or 3.
  std::optional<Seconds> back_off{};
  std::optional<Distribution> repair{};  ///< Someone retries the incident after this long.
  Seconds from{};                        ///< The outage, from the start of the run.
  std::optional<Seconds> until{};
};

/// What an operator does at a set time, in the order of these members.
struct Change {
  struct Subscription {
    std::string key{};
    Variables correlation{};
    bool follow_latest = true;
  };
  /// Version 0 is the latest as a target, and every older one as a source.
  struct Move {
    std::string key{};
    std::uint32_t from_version = 0;
    std::uint32_t to_version = 0;
    Variables correlation{};
  };

  Seconds at{};  ///< From the start of the run.
  std::vector<Resource> deploy{};
  std::optional<Subscription> subscribe{};
  std::optional<Move> migrate_subscriptions{};
  std::optional<Move> migrate_instances{};
  /// The share of new cases for each version tag. The empty tag is the latest version.
  std::map<std::string, double> route{};
};

enum class Allocation : std::uint8_t {
  longest_idle,  ///< Also one who is off duty, for whom the task then waits. Prosimos does this.
  on_duty,       ///< The longest idle of those who are at work.
};

struct Parameters {
  std::string process{};  ///< The key of the process or case that arrivals start.
  std::string business_key = "${case}";
  /// ISO 8601. Calendars and logs keep its offset from UTC.
  std::string start_time = "2030-01-07T00:00:00Z";
  std::uint64_t cases = 1000;
  Distribution arrivals = exponential(std::chrono::minutes{10});
  std::optional<std::vector<Period>> arrival_calendar{};
  std::vector<Calendar> calendars{};
  std::vector<Pool> pools{};
  Allocation allocation = Allocation::longest_idle;
  std::vector<Work> work{};
  std::vector<Fork> forks{};
  std::vector<EventDelay> event_delays{};
  std::vector<Attribute> case_attributes{};
  std::vector<Attribute> global_attributes{};
  std::vector<EventAttributes> event_attributes{};
  std::vector<BranchRule> branch_rules{};
  std::vector<PriorityRule> priority_rules{};
  /// An instance that passes one element more often than this is given up as an endless loop.
  std::uint32_t execution_limit = 1000;
  std::vector<Stream> streams{};
  std::vector<JobFailure> job_failures{};
  std::vector<Change> timeline{};

  Resource source{};                 ///< The file that these came from, for the lines of errors.
  std::vector<std::string> notes{};  ///< What its reader passed over.
};

/// Reads Prosimos's format and our additions to it. Files to deploy are looked for beside the
/// file. Throws `invalid_argument` with the line and the JSON pointer of the fault.
Parameters read_parameters(const Resource& file);

/// The text of a parameter file with plain values for everything that the models need.
std::string default_parameters(const std::vector<Resource>& models);

}  // namespace signalbox::simulation
