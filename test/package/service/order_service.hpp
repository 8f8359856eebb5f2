#pragma once

#include "warehouse.hpp"

#include <signalbox/engine.hpp>

#include <filesystem>
#include <string>

struct Order {
  std::string number{};
  int items = 1;
  std::string address{};
  bool on_canary = false;  ///< Takes the version that is being rolled out.
};

/// A shop's orders and returns. Any thread may call it, and each call that returns is on disk.
class OrderService {
 public:
  OrderService(const std::filesystem::path& models, const std::filesystem::path& store,
               Warehouse& warehouse);

  /// Placing an order twice is the same as once.
  signalbox::Instance place(const Order& order);
  /// A payment may come before its order, or more than once.
  signalbox::Receipt pay(const std::string& number, int cents);
  /// Sends a parcel that could not be shipped on its way.
  void correct_address(const std::string& number, const std::string& address);

  /// Opens a case, whose first task is for the group `support`.
  signalbox::Instance open_return(const std::string& number);
  void record_inspection(const std::string& number, const std::string& clerk, bool damaged);

  /// For reports and backups.
  signalbox::Engine& engine() { return engine_; }

 private:
  void serve_jobs(Warehouse& warehouse);

  signalbox::Engine engine_;
};
