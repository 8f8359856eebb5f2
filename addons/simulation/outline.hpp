#pragma once

#include <signalbox/check.hpp>
#include <signalbox/value.hpp>

#include <map>
#include <string>
#include <vector>

// What parameters and the report need to know of a model. What it means is the engine's business.

namespace signalbox::simulation {

/// A flow node, or a plan item with its definition.
struct Part {
  std::string id{};
  std::string element{};  ///< What the engine calls it: for a plan item, its definition's id.
  std::string type{};
  std::string name{};
  std::string parent{};
  std::string attached_to{};  ///< Of a boundary event or a criterion.
  std::string trigger{};      ///< Of an event, such as `timer`; empty for none.
  std::string default_flow{};
  bool interrupts = true;
  bool repeats = false;
  bool loops = false;              ///< It repeats for as long as a condition holds.
  bool manual = false;             ///< A plan item with a manual activation rule.
  bool aside = false;              ///< A boundary event, or the start of an event sub-process.
  std::vector<std::size_t> out{};  ///< Places in `Outline::links`.

  [[nodiscard]] bool is_task() const { return type == "task" || type.ends_with("Task"); }
  /// A task that someone or something performs, as opposed to one that waits or calls.
  [[nodiscard]] bool is_work() const {
    return is_task() && type != "receiveTask" && type != "processTask" && type != "caseTask";
  }
  /// It stops its token until something comes from outside.
  [[nodiscard]] bool catches() const {
    return type == "receiveTask" || (type == "intermediateCatchEvent" && trigger != "link");
  }
  [[nodiscard]] bool listens() const { return aside || type.ends_with("ventListener"); }
};

/// A sequence flow, or a sentry's on-part.
struct Link {
  std::string id{};
  std::string name{};
  std::string from{};
  std::string to{};
  bool conditional = false;
};

struct Outline {
  std::string file{};
  std::string key{};
  std::string name{};
  DefinitionKind kind = DefinitionKind::process;
  std::vector<Part> parts{};
  std::vector<Link> links{};
  std::map<std::string, std::size_t, std::less<>> by_id{};  ///< By `id` and by `element`.
  std::vector<std::string> calls{};                         ///< The keys that it calls.
  Variables layout{};          ///< By id: a shape's bounds, or an edge's points.
  Variables labels{};          ///< By id: the bounds of a label.
  boost::json::array lanes{};  ///< Each an id and a name; pools too.
  Variables needs{};  ///< Variables that its expressions cannot do without, each with an example.

  [[nodiscard]] const Part* find(std::string_view id) const;
  /// Whether a token there may take some of its flows and not others.
  [[nodiscard]] bool forks(const Part& part) const;
  /// Whether it is an exclusive gateway that does not say how it chooses.
  [[nodiscard]] bool leaves_open(const Part& part) const;
  [[nodiscard]] Value diagram() const;
};

/// Files that the engine will deploy, and their outlines.
struct Bundle {
  std::vector<Resource> resources{};
  std::vector<Outline> outlines{};
  std::vector<std::string> notes{};
};

/// A model that was drawn for simulation often leaves out what an engine needs: a timer's time, a
/// message's name, a condition that is more than prose. This fills those in, and notes each.
/// Throws `invalid_model` for any other problem.
Bundle read_bundle(std::vector<Resource> files);

/// The model that arrivals start unless the parameters name one: the first that no other calls,
/// and if there is a choice, that needs no event to start.
const Outline& main_model(const Bundle& bundle);

}  // namespace signalbox::simulation
