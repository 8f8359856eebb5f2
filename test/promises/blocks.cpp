#include "blocks.hpp"

namespace signalbox::test {
namespace {

using Kind = Blocks::Kind;

std::string id(char prefix, std::size_t at) {
  return prefix + std::to_string(at);
}

std::string report(std::string_view task, std::string_view function, std::size_t at) {
  return element("scriptTask", task,
                 fmt::format("<script>${{{}(execution.processInstanceId, {}, execution.variables)}}"
                             "</script>",
                             function, at),
                 R"(scriptFormat="juel" camunda:resultVariable="trail")");
}

std::string pass(std::size_t at) {
  return report(id('p', at), "pass", at);
}

Kind any_event(Dice& dice) {
  return dice.pick({Kind::message, Kind::timer, Kind::message, Kind::signal});
}

Kind any_kind(Dice& dice, int depth) {
  if (depth == 0 || (depth == 1 && dice.one_in(4))) {
    return dice.pick({Kind::message, Kind::message, Kind::message, Kind::signal, Kind::timer,
                      Kind::job, Kind::post, Kind::shout});
  }
  return dice.pick({Kind::sequence, Kind::guarded, Kind::call, Kind::parallel, Kind::sequence,
                    Kind::guarded, Kind::call, depth == 1 ? Kind::race : Kind::watched});
}

}  // namespace

Blocks::Blocks(Dice dice) {
  add(Kind::watched, 0, dice, 1 + static_cast<int>(dice.pick({0, 1, 2, 3, 3, 3, 3, 3})));
  blocks_.back() = {Kind::message, 0, "open", 0, 0, size()};
}

std::size_t Blocks::add(Kind kind, std::size_t parent, Dice& dice, int depth) {
  const std::size_t at = size();
  blocks_.push_back({kind, parent});
  Block block = blocks_.back();
  if (kind == Kind::message) block.name = dice.pick({"a", "b"});
  if (kind == Kind::signal) block.name = "ping";
  if (kind == Kind::timer) block.name = dice.pick({"PT1S", "PT2S", "PT4S", "PT0S"});
  if (kind >= Kind::call) {
    const Kind first = kind == Kind::race ? any_event(dice) : any_kind(dice, depth - 1);
    block.first = add(first, at, dice, depth - 1);
  }
  if (kind == Kind::watched) {
    block.second = add(dice.pick({Kind::message, Kind::signal}), at, dice, 0);
  } else if (kind > Kind::call) {
    const Kind second = kind >= Kind::race ? any_event(dice) : any_kind(dice, depth - 1);
    block.second = add(second, at, dice, depth - 1);
  }
  // A gateway may not wait for the same thing twice.
  if (kind == Kind::race && blocks_[block.first].name == blocks_[block.second].name)
    blocks_[block.second] = {Kind::timer, at, "PT3S", 0, 0, size()};
  block.end = size();
  blocks_[at] = block;
  return at;
}

std::string Blocks::outline(std::size_t at) const {
  constexpr std::array words{"message", "signal",   "timer",    "job",  "post",    "shout",
                             "call",    "sequence", "parallel", "race", "guarded", "watched"};
  const Block& block = blocks_[at];
  return fmt::format("{}:{}({}{}{})", at, words.at(static_cast<std::size_t>(block.kind)),
                     block.name, block.first != 0 ? outline(block.first) : "",
                     block.second != 0 ? ", " + outline(block.second) : "");
}

void Blocks::enter(Marking& marking, std::size_t at) const {
  const Block& block = blocks_[at];
  if (block.kind <= Kind::call) {
    marking.open.set(at);
    if (block.kind == Kind::post) ++marking.posts;
    return;
  }
  enter(marking, block.first);
  if (block.kind != Kind::sequence) enter(marking, block.second);
}

void Blocks::leave(Marking& marking, std::size_t at) const {
  const Block& around = blocks_[blocks_[at].parent];
  if (at != marking.top && around.kind == Kind::watched && at == around.second) return;
  for (std::size_t within = at; within < blocks_[at].end; ++within) marking.open.reset(within);
  if (at == marking.top) {
    marking.finished = true;
  } else if (around.kind == Kind::sequence && at == around.first) {
    enter(marking, around.second);
  } else if (around.kind == Kind::parallel && !marking.half_done[blocks_[at].parent]) {
    marking.half_done.set(blocks_[at].parent);
  } else {
    leave(marking, blocks_[at].parent);
  }
}

Deploy Blocks::deployment() const {
  const std::string declarations = message("a") + message("b") + message("open") + message("post") +
                                   signal("ping", "ping_${businessKey}") + signal("shout", "shout");
  Deploy deploy{{
      process("root", declarations,
              body(0) + element("startEvent", "opened", on_message("open")) +
                  path({"opened", "begin"})),
      process("echo", declarations,
              element("startEvent", "posted", on_message("post")) +
                  element("startEvent", "shouted", on_signal("shout")) +
                  report("begin", "begin", echo) + path({"posted", "begin"}) +
                  path({"shouted", "begin"})),
  }};
  for (const Block& block : blocks_) {
    if (block.kind == Kind::call)
      deploy.resources.push_back(process(id('c', block.first), declarations, body(block.first)));
  }
  return deploy;
}

std::string Blocks::body(std::size_t top) const {
  std::string xml = element("startEvent", "start") + report("begin", "begin", top);
  const Ends ends = draw(top, xml);
  return xml + path({"start", "begin", ends.entry});
}

std::string Blocks::trigger(std::size_t at) const {
  const Block& block = blocks_[at];
  if (block.kind == Kind::timer) return on_timer(block.name);
  return block.kind == Kind::message ? on_message(block.name) : on_signal(block.name);
}

Blocks::Ends Blocks::draw(std::size_t at, std::string& xml) const {
  const Block& block = blocks_[at];
  Ends ends{id('e', at), id('p', at)};
  switch (block.kind) {
    case Kind::message:
    case Kind::signal:
    case Kind::timer: xml += catching(ends.entry, trigger(at)); break;
    case Kind::job:
      xml +=
          element("serviceTask", ends.entry, {}, R"(camunda:type="external" camunda:topic="work")");
      break;
    case Kind::post:
      xml += element("intermediateThrowEvent", ends.entry, on_message("post"));
      break;
    case Kind::shout:
      xml += element("intermediateThrowEvent", ends.entry,
                     R"(<signalEventDefinition signalRef="shout"><extensionElements>
                        <camunda:in source="trail" target="trail"/>
                        </extensionElements></signalEventDefinition>)");
      std::swap(ends.entry, ends.exit);
      break;
    case Kind::call:
      xml += element("callActivity", ends.entry,
                     extension(R"(<camunda:in businessKey="${execution.processBusinessKey}"/>
                         <camunda:in source="key" target="key"/>
                         <camunda:in source="trail" target="trail"/>
                         <camunda:out source="trail" target="result"/>)"),
                     fmt::format(R"(calledElement="{}")", id('c', block.first)));
      break;
    case Kind::sequence: {
      const Ends first = draw(block.first, xml);
      const Ends second = draw(block.second, xml);
      xml += path({first.exit, second.entry});
      return {first.entry, second.exit};
    }
    case Kind::parallel:
    case Kind::race:
      xml +=
          element(block.kind == Kind::race ? "eventBasedGateway" : "parallelGateway", ends.entry);
      xml += element(block.kind == Kind::race ? "exclusiveGateway" : "parallelGateway", ends.exit);
      for (const std::size_t part : {block.first, block.second}) {
        const Ends branch = draw(part, xml);
        xml += path({ends.entry, branch.entry}) + path({branch.exit, ends.exit});
      }
      return ends;
    case Kind::guarded:
    case Kind::watched: return draw_sub_process(at, xml);
  }
  xml += pass(at) + path({ends.entry, ends.exit});
  return ends;
}

Blocks::Ends Blocks::draw_sub_process(std::size_t at, std::string& xml) const {
  const Block& block = blocks_[at];
  const bool interrupts = block.kind == Kind::guarded;
  Ends ends{id('e', at), id('p', at)};
  std::string inside = element("startEvent", id('s', at));
  const Ends part = draw(block.first, inside);
  xml += element("subProcess", ends.entry, inside + path({id('s', at), part.entry})) +
         element("exclusiveGateway", ends.exit) + path({ends.entry, ends.exit}) +
         element("boundaryEvent", id('e', block.second), trigger(block.second),
                 fmt::format(R"(attachedToRef="{}" cancelActivity="{}")", ends.entry, interrupts)) +
         pass(block.second) + path({id('e', block.second), id('p', block.second)});
  if (interrupts) xml += path({id('p', block.second), ends.exit});
  return ends;
}

}  // namespace signalbox::test
