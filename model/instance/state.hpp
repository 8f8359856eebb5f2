#pragma once

#include "model/instance/trigger.hpp"
#include "model/instance/wait.hpp"

#include <boost/intrusive/list.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace signalbox::model {

template <class Tag>
using ListHook =
    boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                     boost::intrusive::link_mode<boost::intrusive::normal_link>>;
template <class T, class Tag>
using List = boost::intrusive::list<T, boost::intrusive::base_hook<ListHook<Tag>>>;

struct InParent;
struct InInstance;
struct Scope;

/// A wait as its instance holds it.
struct OpenWait : Wait, ListHook<InParent>, ListHook<InInstance> {
  OpenWait(Wait&& wait, WaitNumber wait_number, const Scope& holder)
      : Wait{std::move(wait)}, number{wait_number}, scope{&holder} {}

  WaitNumber number;
  const Scope* scope;
  bool closed = false;
  bool settled = false;  ///< It was open before this step.
};

/// One activation of an element: the instance itself at the root, then sub-processes, stages,
/// activities, plan items and tokens at rest.
struct Scope : ListHook<InParent> {
  ScopeNumber number{};
  ElementIndex element = 0;
  std::uint8_t phase = 0;  ///< Free for the language.
  bool closed = false;
  const Scope* parent = nullptr;
  Variables variables{};
  Variables notes{};                 ///< The language's own bookkeeping, which users never see.
  List<Scope, InParent> children{};  ///< Oldest first.
  List<OpenWait, InParent> waits{};  ///< Oldest first.
};

/// The facts about an instance that belong to no scope.
struct Header {
  InstanceId id{};
  DefinitionId definition{};
  InstanceState state = InstanceState::running;
  bool finishing = false;  ///< Its model is done, but a message that it threw is not.
  std::string business_key{};
  std::string unique_key{};
  std::uint64_t run = 0;
  Caller caller{};
  TimePoint started{};
  std::uint64_t last_number = 0;  ///< Scopes and waits are numbered from one counter.
  std::vector<Trigger> held{};    ///< Results that came while it was suspended.
};

/// What has changed in a state since `State::settle()`. It lets indexes and snapshots be updated at
/// a cost that follows the step and not the size of the instance. Entries may repeat.
struct Changes {
  struct Entry {
    const Scope* scope = nullptr;
    std::string name{};
    bool note = false;
    bool removed = false;
  };

  /// Scopes numbered above this are new, and have no `entries`.
  std::uint64_t settled_number = 0;
  std::vector<const OpenWait*> closed_waits{};  ///< Only those that were open at `settle()`.
  std::vector<const OpenWait*> opened_waits{};  ///< Some may be `closed` again.
  std::vector<const Scope*> scopes{};           ///< Opened, closed, moved, or in a new phase.
  std::vector<Entry> entries{};                 ///< Variables and notes set or removed.

  [[nodiscard]] bool empty() const {
    return closed_waits.empty() && opened_waits.empty() && scopes.empty() && entries.empty();
  }
};

/// All that an instance is: a tree of scopes and their waits, the same for BPMN and CMMN.
///
/// Scopes and waits are handed out as `const`, so that each change passes through here and is
/// recorded. References stay valid until `settle()`, also to what has been closed. Each operation
/// takes constant time, besides what it closes and the values that it sets or replaces.
class State {
 public:
  /// An index that a language builds from the scopes. It is never stored.
  struct Derived {
    virtual ~Derived() = default;
  };

  Header header;
  std::unique_ptr<Derived> derived;

  State();
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  /// Scope 1, at element 0. It is never closed.
  [[nodiscard]] const Scope& root() const { return root_; }
  /// Null if it is closed.
  [[nodiscard]] const Scope* find(ScopeNumber number) const;
  [[nodiscard]] const OpenWait* find(WaitNumber number) const;
  /// The root if the number is nothing. Throws `not_found`.
  [[nodiscard]] const Scope& scope(ScopeNumber number) const;
  /// Every open wait, oldest first.
  [[nodiscard]] const List<OpenWait, InInstance>& waits() const { return wait_order_; }
  /// `from` and all below it, parents before their children.
  [[nodiscard]] static std::vector<const Scope*> subtree(const Scope& from);
  [[nodiscard]] bool ended() const { return header.state >= InstanceState::completed; }
  /// Of all that is open, with its variables, notes and details, as `size_of` counts.
  [[nodiscard]] std::size_t size() const { return written_ - freed_; }
  /// The size of all that has ever been put into it.
  [[nodiscard]] std::size_t written() const { return written_; }

  const Scope& open_scope(const Scope& parent, ElementIndex element, std::uint8_t phase = 0);
  /// Closes it with all its waits and all below it. Of the root, only what it holds is closed.
  void close_scope(const Scope& scope);
  void set_phase(const Scope& scope, std::uint8_t phase);
  /// Makes it stand for another element, under a parent that may be the same.
  void move_scope(const Scope& scope, const Scope& parent, ElementIndex element);

  void set_variable(const Scope& scope, std::string_view name, Value value);
  void set_variables(const Scope& scope, Variables variables);
  void remove_variable(const Scope& scope, std::string_view name);
  /// A change stores the whole note again: keep what grows in many notes, not in one.
  void set_note(const Scope& scope, std::string_view name, Value value);
  void remove_note(const Scope& scope, std::string_view name);

  const OpenWait& open_wait(const Scope& scope, Wait wait);
  void close_wait(const OpenWait& wait);
  /// Puts `with` in its place, under the same number, and on `scope` if one is given.
  const OpenWait& replace_wait(const OpenWait& wait, Wait with, const Scope* scope = nullptr);

  [[nodiscard]] const Changes& changes() const { return changes_; }
  /// Forgets the changes, and frees what was closed.
  void settle();
  /// Back to a root with nothing on it.
  void clear();

  /// For loading: the scope or wait with that number, made or updated, and last among its siblings
  /// if it is new there. Call `settle()` afterwards.
  Scope& restore_scope(ScopeNumber number, const Scope* parent);
  /// Replaces all that the scope had.
  void restore_entries(const Scope& scope, Variables variables, Variables notes);
  void restore_wait(WaitNumber number, const Scope& scope, Wait wait);

 private:
  Scope& make_scope(ScopeNumber number, const Scope& parent);
  OpenWait& make_wait(WaitNumber number, const Scope& scope, Wait wait);
  void note_entry(const Scope& scope, std::string_view name, bool note, bool removed = false);
  void assign(Variables& entries, std::string_view name, Value value);
  void erase(Variables& entries, std::string_view name);

  Scope root_;
  boost::unordered_flat_map<ScopeNumber, std::unique_ptr<Scope>> scopes_;
  boost::unordered_flat_map<WaitNumber, std::unique_ptr<OpenWait>> waits_;
  List<OpenWait, InInstance> wait_order_;
  std::vector<std::unique_ptr<Scope>> closed_scopes_;
  std::vector<std::unique_ptr<OpenWait>> closed_waits_;
  Changes changes_;
  std::size_t written_ = 0;
  std::size_t freed_ = 0;
};

}  // namespace signalbox::model
