#include "model/deployment/reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

namespace signalbox::model {
namespace {

using Kind = Mention::Kind;

bool exports(const Definition& definition) {
  return std::ranges::count(definition.mentions, Kind::exports, &Mention::kind) > 0;
}

/// What a set of definitions catches and serves.
class Receivers {
 public:
  /// A definition takes its signal ID over from those added before it.
  void add(const Definition& definition) {
    for (const Mention& mention : definition.mentions)
      mentioned_.emplace(mention.kind, mention.name);
    for (const Start& start : definition.starts) {
      if (start.kind == Start::Kind::message) mentioned_.emplace(Kind::catches_message, start.name);
      if (start.kind == Start::Kind::signal) mentioned_.emplace(Kind::catches_signal, start.name);
    }
    if (!definition.signal_id.empty()) callee_exports_[definition.signal_id] = exports(definition);
  }

  /// What is probably wrong with a mention; empty if nothing is.
  [[nodiscard]] std::string doubt(const Mention& mention) const {
    switch (mention.kind) {
      case Kind::throws_message: return uncaught(Kind::catches_message, "message", mention.name);
      case Kind::throws_signal: return uncaught(Kind::catches_signal, "signal", mention.name);
      case Kind::calls_signal_id_and_waits: return unanswered(mention.name);
      case Kind::needs_handler:
        return fmt::format("waits until a handler or worker serves the topic '{}'", mention.name);
      default: return {};
    }
  }

 private:
  [[nodiscard]] std::string uncaught(Kind catches, std::string_view what,
                                     std::string_view name) const {
    // A computed name could turn out to be any.
    if (mentioned_.contains({catches, name}) || mentioned_.contains({catches, ""})) return {};
    return fmt::format("throws the {} '{}', which nothing deployed catches", what, name);
  }

  [[nodiscard]] std::string unanswered(std::string_view signal_id) const {
    const auto callee = callee_exports_.find(signal_id);
    if (callee != callee_exports_.end() && callee->second) return {};
    return fmt::format("waits for a result from the signal ID '{}', {}", signal_id,
                       callee == callee_exports_.end()
                           ? "which no deployed process has"
                           : "whose process has no export step; add <signalbox:export> there");
  }

  std::set<std::pair<Kind, std::string_view>> mentioned_;
  std::map<std::string_view, bool> callee_exports_;
};

Problem warning_at(const Definition& definition, ElementIndex index, std::string_view doubt) {
  const ElementLabel& element = definition.elements.at(index);
  return {definition.file, element.line, element.id,
          fmt::format("{} '{}': {}", element.type, element.id, doubt)};
}

}  // namespace

std::vector<Problem> lint(std::span<const Definition* const> fresh,
                          std::span<const Definition* const> deployed) {
  Receivers receivers;
  for (const Definition* definition : deployed) receivers.add(*definition);
  for (const Definition* definition : fresh) receivers.add(*definition);

  std::vector<Problem> warnings;
  for (const Definition* definition : fresh) {
    std::set<std::pair<Kind, std::string_view>> seen;
    for (const Mention& mention : definition->mentions) {
      if (!seen.emplace(mention.kind, mention.name).second) continue;
      const std::string doubt = receivers.doubt(mention);
      if (!doubt.empty()) warnings.push_back(warning_at(*definition, mention.element, doubt));
    }
  }
  return warnings;
}

}  // namespace signalbox::model
