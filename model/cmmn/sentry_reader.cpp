#include "model/cmmn/compilation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace signalbox::model::cmmn {
namespace {

/// The cue for `key` among `cues`, added if it is new.
template <class Key>
CueIndex cue_for(std::vector<std::pair<Key, CueIndex>>& cues, Key key, CasePlan& plan) {
  const auto known = std::ranges::find(cues, key, &std::pair<Key, CueIndex>::first);
  if (known != cues.end()) return known->second;
  plan.cues.emplace_back();
  return cues.emplace_back(key, static_cast<CueIndex>(plan.cues.size() - 1)).second;
}

class SentryReader {
 public:
  explicit SentryReader(Compilation& compilation)
      : compilation_{compilation}, plan_{compilation.plan} {
    for (ElementIndex index = 1; index < plan_.items.size(); ++index) {
      copies_[plan_.items[index].id].push_back(index);
    }
  }

  void read(ElementIndex index) {
    index_ = index;
    Item& item = plan_.items[index];
    const Origin origin = compilation_.origins[index];
    // A listener has no entry criteria, but a timer may have a start trigger.
    if (!item.listens && index != 0) read_side(item.entry, *origin.item, "entry");
    if (const xml::Element* trigger = origin.definition->child("planItemStartTrigger")) {
      Criterion& criterion = item.entry.emplace_back();
      read_on_part(criterion, *trigger, "start", compilation_.reporter.about(*origin.definition));
    }
    if (const xml::Element* trigger = origin.definition->child("caseFileItemStartTrigger")) {
      compilation_.reporter.about(*origin.definition)
          .warning(
              *trigger,
              "expected a start trigger on a plan item, found one on a case file item, which is "
              "ignored, so the timer starts at once");
    }
    read_side(item.exit, *origin.item, "exit");
    if (origin.item != origin.definition) read_side(item.exit, *origin.definition, "exit");
    copy_entries_from_outside(item);
    for (const Side side : {Side::entry, Side::exit, Side::entry_from_outside}) enlist(side);
  }

 private:
  void read_side(std::vector<Criterion>& criteria, const xml::Element& owner,
                 const std::string& side) {
    const Reporter reporter = compilation_.reporter.about(owner);
    std::istringstream references{std::string{owner.attribute(side + "CriteriaRefs").value_or("")}};
    for (std::string reference; references >> reference;) {
      add(criteria, owner, reference, side, reporter);
    }
    for (const xml::Element* element : owner.children_named(side + "Criterion")) {
      OptionalText reference = element->attribute("sentryRef");
      if (!reference) reference = element->vendor_attribute("sentryRef");
      if (Criterion* added = add(criteria, *element, reference.value_or(""), side, reporter)) {
        read_exit_types(*added, *element, reporter);
      }
    }
  }

  Criterion* add(std::vector<Criterion>& criteria, const xml::Element& at,
                 std::string_view reference, std::string_view side, const Reporter& reporter) {
    const xml::Element* sentry = compilation_.find(reference);
    if (sentry == nullptr || sentry->name != "sentry") {
      reporter.problem(at,
                       fmt::format("expected a sentry with the id '{}', found none", reference));
      return nullptr;
    }
    Criterion criterion = read_sentry(*sentry, fmt::format("{}:{}:", side, reference));
    if (criterion.on_parts.empty() && !criterion.condition) {
      if (plan_.rules.empty_sentries_are_ignored) return nullptr;
      criterion.condition = Expression::constant(Value(true));
    }
    return &criteria.emplace_back(std::move(criterion));
  }

  Criterion read_sentry(const xml::Element& sentry, const std::string& note) {
    const Reporter reporter = compilation_.reporter.about(sentry);
    Criterion criterion{.condition_note = note + "if"};
    if (plan_.rules.if_parts_latch) criterion.memory = Criterion::Memory::all_parts;
    if (const OptionalText mode = filled_setting(sentry, "triggerMode")) {
      criterion.memory = read_choice<Criterion::Memory>(
          sentry, *mode, {{"default", criterion.memory}, {"onEvent", Criterion::Memory::this_step}},
          reporter);
    }
    if (const xml::Element* part = sentry.child("ifPart")) {
      criterion.condition = reporter.juel(*part, expression_text(part->child("condition")));
    }
    const auto note_of = [&](const xml::Element& part) {
      const OptionalText id = part.attribute("id");
      return id ? fmt::format("{}#{}", note, *id)
                : note + std::to_string(criterion.on_parts.size());
    };
    for (const xml::Element* part : sentry.children_named("planItemOnPart")) {
      if (plan_.rules.on_parts_need_a_plan_item || part->attribute("sourceRef")) {
        read_on_part(criterion, *part, note_of(*part), reporter);
      } else {
        report_foreign_on_part(*part, "no sourceRef", reporter);
      }
    }
    for (const xml::Element* part : vendor_extensions(sentry, "variableOnPart")) {
      criterion.on_parts.push_back({.cue = variable_cue(*part, reporter), .note = note_of(*part)});
    }
    for (const xml::Element* part : sentry.children_named("caseFileItemOnPart")) {
      report_foreign_on_part(*part, "one of a case file item", reporter);
    }
    return criterion;
  }

  void report_foreign_on_part(const xml::Element& at, std::string_view found,
                              const Reporter& reporter) const {
    const bool refused = plan_.rules.on_parts_need_a_plan_item;
    const std::string message = fmt::format(
        "expected an event of a plan item, found {}, {}; to wait for data, test a variable in an "
        "if-part",
        found, refused ? "which is not supported" : "so the sentry does not wait for it");
    if (refused) return reporter.problem(at, message);
    reporter.warning(at, message);
  }

  void read_on_part(Criterion& criterion, const xml::Element& part, std::string note,
                    const Reporter& reporter) {
    const std::string reference = reporter.required(part, "sourceRef");
    const ElementIndex source = nearest(reference);
    if (source == 0) {
      if (reference.empty()) return;
      return reporter.problem(
          part, fmt::format("expected a plan item with the id '{}', found none", reference));
    }
    Transition transition =
        read_transition(part, text_of(part.child("standardEvent")).value_or(""), reporter);
    Item& from = plan_.items[source];
    if (!plan_.rules.on_parts_cross_stages && from.parent != plan_.items[index_].parent) {
      reporter.warning(part, fmt::format("expected an item of the same stage, found '{}'; in "
                                         "Camunda's dialect this on-part never occurs",
                                         reference));
      transition = Transition::never;
    }
    criterion.on_parts.push_back({source, cue_for(from.cues, transition, plan_), std::move(note)});
  }

  /// A stage that is used twice has its items twice: this is the one nearest to the current item.
  [[nodiscard]] ElementIndex nearest(const std::string& id) const {
    const auto found = copies_.find(id);
    if (found == copies_.end()) return 0;
    const std::vector<ElementIndex>& copies = found->second;
    for (ElementIndex around = index_; around != 0; around = plan_.items[around].parent) {
      const auto inside = std::ranges::lower_bound(copies, around);
      if (inside != copies.end() && *inside < plan_.items[around].end) return *inside;
    }
    return copies.front();
  }

  CueIndex variable_cue(const xml::Element& part, const Reporter& reporter) {
    using enum VariableChange::Kind;
    const auto kind = read_choice<VariableChange::Kind>(
        part, text_of(part.child("variableEvent")).value_or(""),
        {{"create", created}, {"update", updated}, {"delete", removed}}, reporter);
    return cue_for(plan_.variables[reporter.required(part, "variableName")].cues, kind, plan_);
  }

  void read_exit_types(Criterion& criterion, const xml::Element& element,
                       const Reporter& reporter) const {
    using Reach = Criterion::Reach;
    using Ending = Criterion::Ending;
    criterion.reach =
        read_choice<Reach>(element, filled_setting(element, "exitType").value_or("default"),
                           {{"default", Reach::all},
                            {"activeInstances", Reach::active},
                            {"activeAndEnabledInstances", Reach::active_and_enabled}},
                           reporter);
    const auto ending =
        read_choice<Ending>(element, filled_setting(element, "exitEventType").value_or("exit"),
                            {{"exit", Ending::exit},
                             {"complete", Ending::complete},
                             {"forceComplete", Ending::force_complete}},
                            reporter);
    if (plan_.items[index_].stage() != nullptr) criterion.ending = ending;
  }

  [[nodiscard]] bool is_outside(const OnPart& part) const {
    const ElementIndex stage = plan_.items[index_].parent;
    return part.source != 0 && (part.source <= stage || part.source >= plan_.items[stage].end);
  }

  void copy_entries_from_outside(Item& item) const {
    if (!plan_.rules.on_parts_cross_stages || item.listens) return;
    for (const Criterion& criterion : item.entry) {
      if (std::ranges::none_of(criterion.on_parts, [&](auto& part) { return is_outside(part); })) {
        continue;
      }
      Criterion& copy = item.entry_from_outside.emplace_back(criterion);
      const std::string prefix = fmt::format("outside {} ", item.id);
      copy.condition_note.insert(0, prefix);
      for (OnPart& part : copy.on_parts) part.note.insert(0, prefix);
    }
  }

  /// Makes the on-parts known to their cues, and the item to the listeners that it uses.
  void enlist(Side side) {
    const std::vector<Criterion>& criteria = plan_.criteria(index_, side);
    for (std::uint32_t number = 0; number < criteria.size(); ++number) {
      for (std::uint32_t place = 0; place < criteria[number].on_parts.size(); ++place) {
        const OnPart& part = criteria[number].on_parts[place];
        if (side == Side::entry_from_outside && !is_outside(part)) continue;
        plan_.cues[part.cue].push_back({index_, side, number, place});
        Item& source = plan_.items[part.source];
        if (!source.listens || index_ == 0 || side == Side::entry_from_outside) continue;
        source.users.push_back({index_, side == Side::exit});
        plan_.items[index_].listeners.push_back(part.source);
      }
    }
  }

  Compilation& compilation_;
  CasePlan& plan_;
  boost::unordered_flat_map<std::string, std::vector<ElementIndex>> copies_;
  ElementIndex index_ = 0;  ///< The item whose criteria are being read.
};

}  // namespace

Transition read_transition(const xml::Element& at, std::string_view name,
                           const Reporter& reporter) {
  using enum Transition;
  return read_choice<Transition>(at, name,
                                 {{"complete", complete},
                                  {"occur", occur},
                                  {"create", create},
                                  {"enable", enable},
                                  {"disable", disable},
                                  {"reenable", reenable},
                                  {"start", start},
                                  {"manualStart", manual_start},
                                  {"exit", exit},
                                  {"terminate", terminate},
                                  {"parentTerminate", exit},
                                  {"fault", fault},
                                  {"reactivate", reactivate},
                                  {"initiate", initiate},
                                  {"dismiss", dismiss},
                                  {"suspend", never},
                                  {"resume", never},
                                  {"parentSuspend", never},
                                  {"parentResume", never},
                                  {"close", never}},
                                 reporter);
}

void read_criteria(Compilation& compilation) {
  SentryReader reader{compilation};
  for (ElementIndex index = 0; index < compilation.plan.items.size(); ++index) reader.read(index);
}

}  // namespace signalbox::model::cmmn
