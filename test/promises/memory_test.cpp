#include "models.hpp"

#include <signalbox/temporary_folder.hpp>

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <cstdlib>
#include <new>
#include <random>

// One allocation fails while the engine is at work. A call that is stuck shows as CTest's time-out.

namespace {

std::atomic<std::size_t> counted = 0;
std::atomic<std::size_t> doomed = 0;  ///< Which of those fails, from 1.
std::atomic<std::size_t> smallest_counted = SIZE_MAX;
thread_local bool spared = false;

}  // namespace

// NOLINTBEGIN(*-no-malloc, *-owning-memory)
void* operator new(std::size_t size) {
  const bool fails = size >= smallest_counted && !spared && ++counted == doomed;
  void* memory = fails ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc{};
  return memory;
}

void* operator new(std::size_t size, const std::nothrow_t& /*unused*/) noexcept {
  return std::malloc(size);
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
  ::operator delete(memory);
}
// NOLINTEND(*-no-malloc, *-owning-memory)

namespace signalbox::test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t orders = 24;

/// An order is paid, and then signals its parcel, which notes that and has a job.
Deploy shop() {
  const std::string shipped = signal("shipped", "shipped-${number}");
  return {{process("order", message("paid") + shipped,
                   element("startEvent", "start") + catching("wait", on_message("paid")) +
                       element("intermediateThrowEvent", "ship", on_signal("shipped")) +
                       path({"start", "wait", "ship"})),
           process("parcel", shipped,
                   element("startEvent", "start") + catching("wait", on_signal("shipped")) +
                       note("note", "'shipped'") +
                       element("serviceTask", "label", {},
                               R"(camunda:type="external" camunda:topic="label")") +
                       path({"start", "wait", "note", "label"}))}};
}

StartInstance start_of(const std::string& key, std::size_t number) {
  return {.definition_key = key,
          .business_key = key + std::to_string(number),
          .variables = {{"number", number}}};
}

/// What became of a command.
struct Fate {
  std::atomic<int> answers = 0;
  bool acknowledged = false;
};

class Trial {
 public:
  explicit Trial(std::optional<std::uint64_t> seed) { options_.scheduler_seed = seed; }

  /// Whether the engine has halted.
  bool run(std::size_t failing, std::size_t smallest) {
    Engine engine{options_};
    engine.execute(shop());
    for (std::size_t number = 0; number < orders; ++number) {
      parcels_.push_back(engine.execute(start_of("parcel", number)).id);
    }
    spared = true;
    counted = 0;
    doomed = failing;
    smallest_counted = smallest;
    send(engine, LockJobs{.worker = "idle", .topics = {{"none", 1min}}, .wait = 1h}, fetch_);
    for (std::size_t number = 0; number < orders; ++number) {
      const StartInstance order = start_of("order", number);
      send(engine, order, starts_.at(number));
      send(engine, CorrelateMessage{.name = "paid", .business_key = order.business_key},
           payments_.at(number));
    }
    spared = !options_.scheduler_seed;
    try {
      engine.wait_idle();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the metrics tell.
    }
    smallest_counted = SIZE_MAX;
    const bool halted = !engine.metrics().stopped.empty();
    if (halted) {
      const auto next = outcome_of(engine, start_of("order", orders));
      BOOST_TEST((!next && next.error().code() == ErrorCode::storage));
    }
    return halted;
  }

  void expect_a_whole_store() {
    Engine engine{options_};
    BOOST_TEST(fetch_.answers == 1);
    for (std::size_t number = 0; number < orders; ++number) {
      BOOST_TEST(starts_.at(number).answers == 1);
      BOOST_TEST(payments_.at(number).answers == 1);
      const std::string key = start_of("order", number).business_key;
      const bool waits = engine.create_instance_query().business_key(key).count() == 1;
      const bool shipped = log_of(engine, parcels_.at(number)) == Tokens{"shipped"};
      BOOST_TEST(!(waits && shipped));
      if (starts_.at(number).acknowledged) BOOST_TEST((waits || shipped));
      if (payments_.at(number).acknowledged) BOOST_TEST(shipped);
    }
    BOOST_TEST(engine.create_incident_query().count() == 0U);
  }

 private:
  template <class Command>
  static void send(Engine& engine, Command command, Fate& fate) {
    engine.execute_async(std::move(command), [&fate](const auto& result) {
      fate.acknowledged = result.has_value();
      ++fate.answers;
    });
  }

  TemporaryFolder folder_{std::filesystem::temp_directory_path()};
  Options options_{.store = folder_.path() / "store"};
  std::vector<InstanceId> parcels_;
  Fate fetch_;
  std::array<Fate, orders> starts_;
  std::array<Fate, orders> payments_;
};

void fail_allocations(std::optional<std::uint64_t> seed, std::size_t smallest) {
  BOOST_TEST(!Trial{seed}.run(0, smallest));
  std::uniform_int_distribution<std::size_t> any{1, counted};
  std::mt19937 random{1};  // NOLINT(cert-msc*)
  const std::size_t trials = setting("SIGNALBOX_MEMORY_FAULTS", 60);
  std::size_t halts = 0;
  for (std::size_t done = 0; done < trials; ++done) {
    const std::size_t failing = any(random);
    BOOST_TEST_INFO_SCOPE("allocation " << failing << " of " << any.max() << " failed");
    Trial trial{seed};
    if (trial.run(failing, smallest)) ++halts;
    trial.expect_a_whole_store();
  }
  BOOST_TEST_MESSAGE(halts << " of " << trials << " halted, among " << any.max() << " allocations");
  BOOST_TEST(halts > trials / 4);
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_failed_allocation_halts_the_engine_and_loses_nothing) {
  fail_allocations(0, 1);
}

// CAF cannot go on without the few bytes of a message.
BOOST_AUTO_TEST_CASE(the_same_holds_on_the_engines_own_threads) {
  fail_allocations(std::nullopt, 256);
}

}  // namespace signalbox::test
