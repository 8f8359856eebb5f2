#pragma once

#include "model/bpmn/process.hpp"
#include "model/elements/reporter.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// What the parts of the reader share.

namespace signalbox::model::bpmn {

enum class Dialect : std::uint8_t { specification, camunda, flowable, zeebe };

/// A BPMN file, with its references resolved.
class Source {
 public:
  explicit Source(const xml::Document& document);

  Dialect dialect;
  bool speaks_feel;  ///< FEEL is the language of conditions that name none.

  [[nodiscard]] Rules rules() const;
  /// The element that an id or a qualified name refers to, or null.
  [[nodiscard]] const xml::Element* find(std::string_view reference) const;
  /// The message flows that leave or reach the element.
  [[nodiscard]] std::span<const xml::Element* const> message_flows(const xml::Element& end) const;
  /// What associations join to the element, in either direction.
  [[nodiscard]] std::span<const xml::Element* const> associates(const xml::Element& end) const;

 private:
  using Links = boost::unordered_flat_map<const xml::Element*, std::vector<const xml::Element*>>;

  boost::unordered_flat_map<std::string_view, const xml::Element*> by_id_;
  Links message_flows_;
  Links associates_;
};

/// One node as it is being read.
struct Site {
  const Source& source;
  Process& process;
  const xml::Element& element;
  ElementIndex index;
  Reporter reporter;

  [[nodiscard]] Node& node() const { return process.nodes[index]; }
  [[nodiscard]] bool speaks(Dialect dialect) const { return source.dialect == dialect; }
  void problem(std::string_view message) const { reporter.problem(element, message); }

  /// The node of this process that an id or a qualified name refers to.
  [[nodiscard]] std::optional<ElementIndex> node_named(std::string_view reference) const;
  [[nodiscard]] const xml::Element* zeebe(std::string_view extension) const {
    return element.extension(extension, {xml::Namespace::zeebe});
  }

  /// The text of `at` as an expression or a literal, in whichever language it is written. `at` may
  /// be null.
  [[nodiscard]] Expression value(const xml::Element* at) const;
  /// As `value`, but text that is no expression is a problem.
  [[nodiscard]] Expression condition(const xml::Element* at) const;
  /// A name or a code, which may hold expressions.
  [[nodiscard]] Expression name(const xml::Element& at, OptionalText text) const;
  /// A script in JUEL or FEEL. Empty for another language.
  [[nodiscard]] std::optional<Expression> script(const xml::Element& at, std::string_view language,
                                                 std::string_view text) const;

  void mention(Mention::Kind kind, const Expression& name) const;
};

inline Expression literal(std::string_view text) {
  return Expression::constant(Value(text));
}

// read_activities.cpp
void read_activity(const Site& site);
void read_export(const Site& site);
/// The work that a task or a message event hands to code, if it names any.
std::optional<Work> read_implementation(const Site& site, const xml::Element& carrier);

// read_events.cpp
void read_event(const Site& site);
void read_receive_task(const Site& site);
TimerSpec read_timer_definition(const Site& site, const xml::Element& definition);
/// What a send task or a message throw does; `carrier` has the `messageRef`.
std::optional<Work> read_send(const Site& site, const xml::Element& carrier);
/// Empty if it is no link event.
OptionalText link_name(const Site& site);

// read_starts.cpp
/// Finds where tokens begin in each container, and what starts an instance.
void read_starts(std::span<const Site> sites);

// read_additions.cpp
/// Reads what any node can have: loops, mappings, listeners, data objects and exports.
void read_additions(const Site& site);

// read_listeners.cpp
std::vector<Listener> read_listeners(const Site& site);

// read_structure.cpp
/// Joins the nodes, each already read from its site, by flows, boundaries, links and handlers.
void connect(std::span<const Site> sites);

}  // namespace signalbox::model::bpmn
