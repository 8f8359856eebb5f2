// Two days in the life of a shop, with a backup and a restart between them. Each claim is checked,
// and the exit status is 1 if one is false.

#include "order_service.hpp"

#include <signalbox/store.hpp>

#include <future>
#include <iostream>
#include <vector>

namespace {

namespace fs = std::filesystem;

constexpr std::size_t threads = 8;
constexpr std::size_t orders = 400;
constexpr std::size_t paid_early = orders / 4;
constexpr std::size_t on_canary = orders / 5;
constexpr std::size_t in_bulk = orders / 10;
constexpr std::size_t with_no_address = 12;  ///< One of those that are paid early.

bool pays_early(std::size_t n) {
  return n % 4 == 0;
}

Order order(std::size_t n) {
  return {.number = "A-" + std::to_string(n),
          .items = n % 10 == 0 ? Warehouse::bulk : 1,
          .address = n == with_no_address ? "" : "1 Quay Street",
          .on_canary = n % 5 == 0};
}

int price(std::size_t n) {
  return 1000 + static_cast<int>(n);
}

void confirm(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error{"expected this to be true: " + claim};
  std::cout << claim << '\n';
}

/// Shares the orders out among the threads, and counts those for which `act` returns true.
template <class Act>
std::size_t count_in_parallel(Act act) {
  const auto share = [&act](std::size_t first) {
    std::size_t count = 0;
    for (std::size_t n = first; n < orders; n += threads) count += act(n) ? 1 : 0;
    return count;
  };
  std::vector<std::future<std::size_t>> shares(threads);
  for (std::size_t at = 0; at < threads; ++at)
    shares[at] = std::async(std::launch::async, share, at);
  std::size_t total = 0;
  for (auto& one : shares) total += one.get();
  return total;
}

void take_orders(OrderService& shop, const Warehouse& warehouse) {
  const std::size_t buffered = count_in_parallel([&](std::size_t n) {
    const bool kept = pays_early(n) && shop.pay(order(n).number, price(n)).buffered_until;
    shop.place(order(n));
    return kept;
  });
  shop.engine().wait_idle();
  confirm(buffered == paid_early, "Payments that came before their orders were kept.");
  confirm(warehouse.turned_away() == in_bulk, "The warehouse turned each bulk order away once.");
  confirm(warehouse.parcels() == paid_early - 1, "All paid orders but one were shipped.");
}

void check_first_evening(signalbox::Engine& engine) {
  confirm(engine.create_wait_query().name("paid").count() == orders - paid_early,
          "The unpaid orders wait for their money.");
  const auto stuck = engine.create_incident_query().single_result().value();
  confirm(stuck.business_key == order(with_no_address).number &&
              stuck.message == "the order has no address",
          "The order with no address has run out of tries, and says why.");
}

void check_backup(const fs::path& folder) {
  confirm(signalbox::verify(folder).sound(), "The backup is sound.");
  signalbox::Engine copy{{.store = folder, .read_only = true}};
  check_first_evening(copy);
}

void check_restart(OrderService& shop) {
  check_first_evening(shop.engine());
  confirm(shop.engine().create_definition_query().count() == 3, "The restart made no new version.");
  confirm(shop.place(order(1)).duplicate, "An order from before the restart is not placed again.");
}

void settle_orders(OrderService& shop, const Warehouse& warehouse) {
  const std::size_t repeats = count_in_parallel(
      [&](std::size_t n) { return shop.pay(order(n).number, price(n)).duplicate; });
  confirm(repeats == paid_early, "The bank sent every payment, and the early ones were known.");

  shop.correct_address(order(with_no_address).number, "2 Mill Lane");
  shop.engine().wait_idle();
  confirm(warehouse.parcels() == orders, "Each order was shipped once.");
}

void check_books(signalbox::Engine& engine) {
  const std::size_t right = count_in_parallel([&](std::size_t n) {
    const auto ended =
        engine.create_instance_query().ended().business_key(order(n).number).single_result();
    const signalbox::Variables outcome = engine.variables(ended.value().id);
    return signalbox::variable_of<int>(outcome, "cents") == price(n) &&
           outcome.contains("thanked") == order(n).on_canary;
  });
  confirm(right == orders, "Each order got its own payment, and only the canary's were thanked.");
  confirm(engine.create_instance_query().ended().version_tag("canary").count() == on_canary,
          "A fifth of the orders ran on the canary.");
}

void settle_return(OrderService& shop, const signalbox::Instance& claim) {
  shop.record_inspection(claim.business_key, "clerk-1", true);
  shop.engine().wait_idle();
  confirm(signalbox::variable_of<bool>(shop.engine().variables(claim.id), "refunded"),
          "A parcel that came back damaged was refunded.");
}

void run(const fs::path& models, const fs::path& work) {
  Warehouse warehouse;
  signalbox::Instance claim;
  {
    OrderService shop{models, work / "store", warehouse};
    take_orders(shop, warehouse);
    claim = shop.open_return(order(0).number);
    check_first_evening(shop.engine());
    shop.engine().backup(work / "backup");
  }
  OrderService shop{models, work / "store", warehouse};
  check_restart(shop);
  settle_orders(shop, warehouse);
  check_books(shop.engine());
  settle_return(shop, claim);
  confirm(shop.engine().create_instance_query().count() == 0, "Nothing is left running.");
  check_backup(work / "backup");
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    std::cerr << "usage: order-service MODELS WORK, where WORK is a missing or empty folder\n";
    return 2;
  }
  try {
    run(arguments[1], arguments[2]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
