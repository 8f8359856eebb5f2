#pragma once

#include <cstddef>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>

/// Stands for another system: one that is sometimes busy, and takes each key only once.
class Warehouse {
 public:
  static constexpr int bulk = 10;

  /// Turns a bulk order away the first time.
  void reserve(const std::string& key, int items) {
    const std::scoped_lock lock{mutex_};
    if (items >= bulk && turned_away_.insert(key).second) {
      throw std::runtime_error{"the warehouse is busy"};
    }
  }

  void ship(const std::string& key) {
    const std::scoped_lock lock{mutex_};
    parcels_.insert(key);
  }

  std::size_t turned_away() const {
    const std::scoped_lock lock{mutex_};
    return turned_away_.size();
  }

  std::size_t parcels() const {
    const std::scoped_lock lock{mutex_};
    return parcels_.size();
  }

 private:
  mutable std::mutex mutex_;
  std::set<std::string> turned_away_;
  std::set<std::string> parcels_;
};
