// From the text of a parameter file to `Parameters`. Whether those make sense is for the plan.

#include "parameter_file.hpp"

#include "members.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::simulation {
namespace {

using namespace std::chrono_literals;
using Shape = Distribution::Shape;

/// The index of the field's text among `names`, in either case.
std::size_t one_of(const Field& field, std::initializer_list<std::string_view> names) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::string listed;
  for (const std::string_view& name : names) {
    if (field && std::ranges::equal(field.text(), name, {}, lower, lower)) {
      return static_cast<std::size_t>(&name - names.begin());
    }
    listed.append(listed.empty() ? "" : ", ").append(name);
  }
  field.refuse("one of " + listed);
}

std::chrono::weekday read_weekday(const Field& field) {
  return std::chrono::weekday{static_cast<unsigned>(one_of(
      field, {"SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"}))};
}

Duration read_time_of_day(const Field& field) {
  std::string text = field.text();
  if (text.find(':') == 1) text.insert(0, "0");
  if (text == "24:00" || text == "24:00:00") return 24h;
  try {
    const TimePoint read = parse_time("1970-01-01T" + text);
    if (read == parse_time("1970-01-01T" + text.substr(0, text.find_first_of("+-")))) {
      return read.time_since_epoch();
    }
  } catch (const Error&) {
    field.refuse("a time of day such as 09:00:00");
  }
  field.refuse("a time of day with no offset, since calendars keep that of start_time");
}

Period read_period(const Field& field) {
  const Duration end = read_time_of_day(field["endTime"]);
  return {read_weekday(field["from"]), read_weekday(field["to"]),
          read_time_of_day(field["beginTime"]), end >= 24h - 1s ? 24h : end};
}

/// A bare number or duration is a fixed one.
Distribution read_distribution(const Field& field) {
  if (!field) field.refuse("a distribution, or seconds");
  if (!field.raw().is_object()) return fixed(field.seconds());
  Distribution read{static_cast<Shape>(
      one_of(field["distribution_name"],
             {"fix", "uniform", "expon", "norm", "lognorm", "gamma", "histogram_sampling"}))};
  if (read.shape == Shape::histogram) {
    read.cdf = field["histogram_data"]["cdf"].list(&Field::number);
    read.midpoints = field["histogram_data"]["bin_midpoints"].list(&Field::number);
    return read;
  }
  std::vector<double*> targets{&read.mean, &read.spread, &read.min, &read.max};
  std::size_t needed = 2;
  if (read.shape == Shape::uniform) targets = {&read.min, &read.max};
  if (read.shape == Shape::expon) targets = {&read.mean, &read.min, &read.max};
  if (read.shape == Shape::fix) targets = {&read.mean};
  if (read.shape == Shape::fix || read.shape == Shape::expon) needed = 1;
  const std::vector<Field> values = field["distribution_params"].items();
  if (values.size() < needed)
    field["distribution_params"].refuse(fmt::format("{} or more values", needed));
  for (std::size_t at = 0; at < std::min(values.size(), targets.size()); ++at) {
    *targets[at] =
        (values[at].raw().is_object() ? values[at]["value"] : values[at]).seconds().count();
  }
  return read;
}

Attribute::Option read_option(const Field& field) {
  return {field["key"].raw(), field["value"].number()};
}

Attribute read_attribute(const Field& field) {
  const Field type = field["type"];
  if (type && (type.text() == "expression" || type.text() == "dtree")) {
    type.refuse("discrete or continuous: attributes that Python computes are not simulated");
  }
  Attribute read{field["name"].text(), static_cast<Attribute::Type>(
                                           one_of(type, {"discrete", "continuous", "sequence"}))};
  const Field values = field["values"];
  if (read.type == Attribute::Type::continuous) read.distribution = read_distribution(values);
  if (read.type != Attribute::Type::discrete) return read;
  if (!values.raw().is_object()) {
    read.options = values.list(read_option);
    return read;
  }
  read.type = Attribute::Type::markov;
  for (const auto& from : values.object()) {
    for (const auto& to : values[from.key()].object()) {
      read.transitions[from.key()].push_back(
          {Value(to.key()), values[from.key()][to.key()].number()});
    }
  }
  return read;
}

Rule read_rule(const Field& field) {
  return field["rules"].list([](const Field& all) {
    return all.list([](const Field& one) {
      return Comparison{one["attribute"].text(), one["comparison"].text(), one["value"].raw()};
    });
  });
}

Mishap read_mishap(const Field& field) {
  return {field["probability"].number(), read_distribution(field["by"])};
}

Stream read_stream(const Field& field) {
  Stream read;
  int names = 0;
  for (const WaitKind kind : {WaitKind::message, WaitKind::signal, WaitKind::event}) {
    if (!field[to_string(kind)]) continue;
    ++names;
    read.kind = kind;
    read.name = field[to_string(kind)].text();
  }
  if (names != 1) field.spot.refuse("one of message, signal and event", std::to_string(names));
  field["id"].fill(read.id, &Field::text);
  field["reached"].fill(read.reached, &Field::text);
  field["left"].fill(read.left, &Field::text);
  field["follows"].fill(read.follows, &Field::text);
  field["every"].fill(read.every, read_distribution);
  field["starts_case"].fill(read.starts_case, &Field::flag);
  field["probability"].fill(read.probability, &Field::number);
  field["delay"].fill(read.delay, read_distribution);
  field["parts"].fill(read.parts, &Field::count);
  field["business_key"].fill(read.business_key, &Field::text);
  field["correlation_key"].fill(read.correlation_key, &Field::text);
  field["variables_equal"].fill(read.variables_equal, &Field::object);
  field["version_tag"].fill(read.version_tag, &Field::text);
  field["variables"].fill(read.variables, &Field::object);
  read.attributes = field["attributes"].list(read_attribute);
  field["time_to_live"].fill(read.time_to_live, &Field::seconds);
  field["deduplicate"].fill(read.deduplicate, &Field::flag);
  field["all"].fill(read.all, &Field::flag);
  field["lost"].fill(read.lost, &Field::number);
  field["late"].fill(read.late, read_mishap);
  field["early"].fill(read.early, read_mishap);
  field["twice"].fill(read.twice, read_mishap);
  field["out_of_order"].fill(read.out_of_order, &Field::number);
  return read;
}

Change::Subscription read_subscription(const Field& field) {
  Change::Subscription read{field["key"].text(), field["correlation"].object()};
  field["follow_latest"].fill(read.follow_latest, &Field::flag);
  return read;
}

Change::Move read_move(const Field& field) {
  Change::Move read{field["key"].text()};
  field["from_version"].fill(read.from_version, &Field::count);
  field["to_version"].fill(read.to_version, &Field::count);
  field["correlation"].fill(read.correlation, &Field::object);
  return read;
}

class FileReader {
 public:
  explicit FileReader(const Resource& file) { read_.source = file; }

  Parameters read(const std::string& start_time) && {
    const Value document = parse_file(read_.source);
    const Field root{&document, Spot{read_.source}};
    read_.notes = check_members(root);
    read_arrivals(root);
    if (!start_time.empty()) read_.start_time = start_time;
    read_resources(root);
    read_behaviour(root);
    read_.streams = root["streams"].list(read_stream);
    read_.job_failures = root["job_failures"].list(std::bind_front(&FileReader::job_failure, this));
    read_.timeline = root["timeline"].list(std::bind_front(&FileReader::change, this));
    return std::move(read_);
  }

 private:
  void read_arrivals(const Field& root) {
    root["process"].fill(read_.process, &Field::text);
    root["business_key"].fill(read_.business_key, &Field::text);
    root["start_time"].fill(read_.start_time, &Field::text);
    root["total_cases"].fill(read_.cases, &Field::count);
    read_.arrivals = read_distribution(root["arrival_time_distribution"]);
    const Field calendar = root["arrival_time_calendar"];
    if (calendar) read_.arrival_calendar = calendar.list(read_period);
  }

  void read_resources(const Field& root) {
    read_.calendars = root["resource_calendars"].list([](const Field& one) {
      return Calendar{one["id"].text(), one["time_periods"].list(read_period)};
    });
    read_.pools = root["resource_profiles"].list([](const Field& one) {
      Pool pool{one["id"].text()};
      one["name"].fill(pool.name, &Field::text);
      pool.resources = one["resource_list"].list(staff);
      return pool;
    });
    if (const Field allocation = root["resource_allocation"]) {
      read_.allocation = static_cast<Allocation>(one_of(allocation, {"longest_idle", "on_duty"}));
    }
    read_.work = root["task_resource_distribution"].list([](const Field& one) {
      return Work{one["task_id"].text(), one["resources"].list(performer)};
    });
  }

  static Staff staff(const Field& field) {
    Staff read{field["id"].text()};
    field["name"].fill(read.name, &Field::text);
    field["amount"].fill(read.amount, &Field::count);
    field["cost_per_hour"].fill(read.cost_per_hour, &Field::number);
    field["calendar"].fill(read.calendar, &Field::text);
    return read;
  }

  static Performer performer(const Field& field) {
    Performer read{.duration = read_distribution(field)};
    field["resource_id"].fill(read.resource, &Field::text);
    return read;
  }

  void read_behaviour(const Field& root) {
    read_.forks = root["gateway_branching_probabilities"].list([](const Field& one) {
      return Fork{one["gateway_id"].text(), one["probabilities"].list(path)};
    });
    read_.event_delays = root["event_distribution"].list([](const Field& one) {
      EventDelay delay{one["event_id"].text(), read_distribution(one)};
      one["probability"].fill(delay.probability, &Field::number);
      return delay;
    });
    read_.case_attributes = root["case_attributes"].list(read_attribute);
    read_.global_attributes = root["global_attributes"].list(read_attribute);
    read_.event_attributes = root["event_attributes"].list([](const Field& one) {
      return EventAttributes{one["event_id"].text(), one["attributes"].list(read_attribute)};
    });
    read_.branch_rules = root["branch_rules"].list(
        [](const Field& one) { return BranchRule{one["id"].text(), read_rule(one)}; });
    read_.priority_rules = root["prioritisation_rules"].list([](const Field& one) {
      return PriorityRule{one["priority_level"].count(), read_rule(one)};
    });
    root["gateway_execution_limit"].fill(read_.execution_limit, &Field::count);
  }

  static Path path(const Field& field) {
    Path read{field["path_id"].text()};
    field["value"].fill(read.probability, &Field::number);
    field["condition_id"].fill(read.rule, &Field::text);
    return read;
  }

  /// From the start of the run. The file may give a date instead.
  [[nodiscard]] Seconds moment(const Field& field) const {
    if (!field || field.text().find('-') != 4) return field.seconds();
    Seconds since{};
    try {
      since = parse_time(field.text()) - parse_time(read_.start_time);
    } catch (const Error&) {
      field.refuse("an ISO 8601 time here and in start_time");
    }
    if (since < 0s) field.refuse("a time from the start on, which is " + read_.start_time);
    return since;
  }

  [[nodiscard]] JobFailure job_failure(const Field& field) const {
    JobFailure read{field["task_id"].text(), field["probability"].number()};
    field["error_code"].fill(read.error_code, &Field::text);
    field["tries"].fill(read.tries, &Field::count);
    field["back_off"].fill(read.back_off, &Field::seconds);
    field["repair"].fill(read.repair, read_distribution);
    if (field["from"]) read.from = moment(field["from"]);
    if (field["until"]) read.until = moment(field["until"]);
    return read;
  }

  [[nodiscard]] Change change(const Field& field) const {
    Change read{moment(field["at"]), field["deploy"].list([this](const Field& name) {
                  const std::filesystem::path beside{read_.source.name};
                  const std::filesystem::path file = beside.parent_path() / name.text();
                  try {
                    return load_resource(file);
                  } catch (const Error& error) {
                    throw Error{ErrorCode::invalid_argument, name.spot.say(error.message())};
                  }
                })};
    field["subscribe"].fill(read.subscribe, read_subscription);
    field["migrate_subscriptions"].fill(read.migrate_subscriptions, read_move);
    field["migrate_instances"].fill(read.migrate_instances, read_move);
    if (const Field route = field["route"]) {
      for (const auto& tag : route.object()) read.route[tag.key()] = route[tag.key()].number();
    }
    return read;
  }

  Parameters read_;
};

}  // namespace

Parameters read_parameters(const Resource& file, const std::string& start_time) {
  return FileReader{file}.read(start_time);
}

Parameters read_parameters(const Resource& file) {
  return read_parameters(file, {});
}

}  // namespace signalbox::simulation
