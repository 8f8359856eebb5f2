#include "persistence/snapshot.hpp"

#include "chance.hpp"
#include "persistence/archive.hpp"

#include <signalbox/error.hpp>

#include <boost/test/unit_test.hpp>

#include <iterator>

namespace signalbox::persistence {
namespace {

using model::OpenWait;
using model::Scope;
using model::State;
using test::Chance;
using test::exactly;

/// All of a state, with each of its lists in order.
std::string describe(const State& state) {
  std::string text{encode(state.header, state.header.held)};
  for (const Scope* scope : State::subtree(state.root())) {
    text += encode(scope->number, scope->element, scope->phase, scope->children.size());
    text += exactly(scope->variables) + exactly(scope->notes);
    for (const OpenWait& wait : scope->waits) text += encode(wait.number);
  }
  for (const OpenWait& wait : state.waits()) {
    text += encode(wait.number, wait.scope->number, static_cast<const model::Wait&>(wait));
  }
  return text;
}

model::Wait random_wait(Chance& chance) {
  model::Wait wait{.kind = WaitKind::job, .name = chance.bytes(8)};
  if (chance.one_in(3)) wait.details = model::JobDetails{.headers = chance.variables(1)};
  return wait;
}

bool is_within(const Scope* scope, const Scope& ancestor) {
  while (scope != nullptr && scope != &ancestor) scope = scope->parent;
  return scope != nullptr;
}

void edit_wait(Chance& chance, State& state, const Scope& scope) {
  if (state.waits().empty() || chance.one_in(3)) {
    state.open_wait(scope, random_wait(chance));
    return;
  }
  const auto place = static_cast<std::ptrdiff_t>(chance.below(state.waits().size()));
  const OpenWait& wait = *std::next(state.waits().begin(), place);
  if (chance.one_in(3)) {
    state.close_wait(wait);
  } else {
    state.replace_wait(wait, random_wait(chance), chance.one_in(3) ? nullptr : &scope);
  }
}

void edit_at_random(Chance& chance, State& state) {
  const auto scopes = State::subtree(state.root());
  const Scope& scope = *scopes[chance.below(scopes.size())];
  const Scope& other = *scopes[chance.below(scopes.size())];
  const std::string name = std::to_string(chance.below(5));
  const auto small = static_cast<std::uint8_t>(chance.below(256));
  switch (chance.below(14)) {
    case 0:
    case 1: state.open_scope(scope, small, small / 2); break;
    case 2:
      if (scope.parent != nullptr && scopes.size() > 5) state.close_scope(scope);
      break;
    case 3: state.set_phase(scope, small); break;
    case 4:
    case 5:
      if (!is_within(&other, scope)) state.move_scope(scope, other, small);
      break;
    case 6: state.set_variable(scope, name, chance.value(1)); break;
    case 7: state.remove_variable(scope, name); break;
    case 8: state.set_note(scope, name, chance.value(1)); break;
    case 9: state.remove_note(scope, name); break;
    default: edit_wait(chance, state, scope);
  }
}

void edit_header(Chance& chance, model::Header& header) {
  header.business_key = chance.bytes(5);
  if (chance.one_in(8)) {
    header.held.clear();
  } else if (chance.one_in(2)) {
    header.held.emplace_back(model::Occur{WaitNumber{chance.number()}});
  }
}

struct Saved {
  Saved() { state.header.id = InstanceId{5}; }

  /// Ends a step, and returns the bytes that it wrote.
  std::size_t end_step() {
    Batch batch;
    save(state, footprint, batch);
    state.settle();
    store.commit(batch);
    return batch.bytes();
  }

  void check_loads_equal() {
    Reader reader{store};
    Footprint found;
    BOOST_REQUIRE(load(reader, state.header.id, loaded, found));
    BOOST_REQUIRE(describe(loaded) == describe(state));
    BOOST_REQUIRE(found == footprint);
  }

  void add_document(std::size_t size) {
    state.set_variable(state.root(), "document", to_value(std::string(size, 'x')));
  }

  [[nodiscard]] std::size_t rows() const {
    std::size_t count = 0;
    Reader reader{store};
    for (Scan scan{reader, Table::snapshots, {}}; scan.next();) ++count;
    return count;
  }

  Store store{""};
  State state;
  State loaded;
  Footprint footprint;
};

BOOST_FIXTURE_TEST_SUITE(snapshots, Saved)

BOOST_AUTO_TEST_CASE(random_steps_load_as_they_were_saved) {
  std::size_t steps_with_deltas = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Chance chance{seed};
    state.clear();
    state.header.id = InstanceId{100 - seed};
    footprint = {};
    for (int step = 0; step < 40; ++step) {
      if (step % 20 == 0) add_document(chance.one_in(4) ? 0 : 4000);
      for (auto left = chance.below(40); left > 0; --left) edit_at_random(chance, state);
      edit_header(chance, state.header);
      end_step();
      check_loads_equal();
      if (footprint.deltas != 0) ++steps_with_deltas;
      if (chance.one_in(5)) {
        Reader reader{store};
        load(reader, state.header.id, state, footprint);
      }
    }
  }
  BOOST_TEST(steps_with_deltas > 800U);
  BOOST_TEST(steps_with_deltas < 1400U);
}

BOOST_AUTO_TEST_CASE(a_small_instance_is_one_short_row) {
  state.set_variable(state.root(), "orderId", 17);
  const OpenWait& wait = state.open_wait(state.open_scope(state.root(), 2),
                                         {.kind = WaitKind::message, .name = "orderCancelled"});
  BOOST_TEST(end_step() < 80U);
  state.close_wait(wait);
  end_step();
  BOOST_TEST(rows() == 1U);
  check_loads_equal();
}

BOOST_AUTO_TEST_CASE(a_step_does_not_rewrite_what_it_leaves_alone) {
  add_document(1'000'000);
  state.header.held.emplace_back(model::Cancel{std::string(1000, 'x')});
  end_step();
  for (int step = 0; step < 100; ++step) {
    state.set_variable(state.root(), "step", step);
    state.header.held.emplace_back(model::Occur{});
    BOOST_REQUIRE(end_step() < 50U);
  }
  check_loads_equal();
}

BOOST_AUTO_TEST_CASE(completing_each_of_many_items_writes_a_constant_amount) {
  constexpr std::size_t items = 5000;
  for (std::size_t item = 0; item < items; ++item) {
    state.open_wait(state.open_scope(state.root(), 1), {.name = "review"});
  }
  std::size_t written = end_step();
  for (std::size_t item = 0; item < items; ++item) {
    state.close_scope(state.root().children.front());
    state.set_note(state.root(), "done", item);
    written += end_step();
    BOOST_REQUIRE(footprint.delta_bytes <= footprint.base_bytes + 32);
  }
  BOOST_TEST(written < 200 * items);
  check_loads_equal();
}

BOOST_AUTO_TEST_CASE(erasing_takes_the_deltas_too) {
  Batch batch;
  erase(state.header.id, footprint, batch);
  BOOST_TEST(batch.empty());
  add_document(5000);
  end_step();
  end_step();
  BOOST_TEST(rows() == 2U);
  erase(state.header.id, footprint, batch);
  store.commit(batch);
  BOOST_TEST(rows() == 0U);
  Reader reader{store};
  BOOST_TEST(!load(reader, state.header.id, loaded, footprint));
}

BOOST_AUTO_TEST_CASE(a_scan_can_skip_lists_and_objects) {
  for (std::uint64_t id = 1; id <= 4; ++id) {
    state.clear();
    state.header.id = InstanceId{id};
    footprint = {};
    add_document(id * 1000);
    state.set_variable(state.root(), "list", {1, 2.5, "x", {{"a", nullptr}}});
    end_step();
    state.set_variable(state.root(), "object", Variables{{"a", {1U, true}}});
    end_step();
  }

  std::vector<std::uint64_t> seen;
  Reader reader{store};
  scan_instances(reader, InstanceId{2}, Detail::scalars, loaded, [&](const Footprint& found) {
    const std::uint64_t id = seen.emplace_back(loaded.header.id.value);
    const Variables expected{{"document", std::string(id * 1000, 'x')},
                             {"list", boost::json::array{}},
                             {"object", Variables{}}};
    BOOST_CHECK(exactly(loaded.root().variables) == exactly(expected));
    BOOST_TEST(found.deltas == 1U);
    return id < 3;
  });
  BOOST_TEST(seen == (std::vector<std::uint64_t>{2, 3}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace signalbox::persistence
