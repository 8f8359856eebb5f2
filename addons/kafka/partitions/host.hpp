#pragma once

#include "client/client.hpp"

#include <signalbox/kafka/partitions.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>

namespace signalbox::kafka {

/// This process's part of the application: its engines, and how to reach the topics.
class Host {
 public:
  /// Opens the stores, and creates the topics or checks them.
  Host(const Options& options, Settings kafka, Share wanted);

  Settings settings;
  Share share;
  Properties client;
  std::filesystem::path folder;
  std::map<std::uint32_t, Engine> engines;

  // Each of these has a partition for each of the application's.
  [[nodiscard]] std::string owners_topic() const { return share.application + ".owners"; }
  [[nodiscard]] std::string letters_topic() const { return share.application + ".letters"; }
  [[nodiscard]] std::string calls_topic() const { return share.application + ".calls"; }
  [[nodiscard]] Place deployments() const { return {share.application + ".deployments", 0}; }

  [[nodiscard]] std::filesystem::path store_of(std::uint32_t partition) const {
    return folder / ("partition-" + std::to_string(partition));
  }
  [[nodiscard]] Engine& first() { return engines.begin()->second; }

  /// Deletes the letters that its partitions have had, once they are a week old. Until then a
  /// backup that takes over can read them again. Throws `Trouble`.
  void trim_letters() const;

  /// Says that the partitions cannot go on. The first reason stays.
  void halt(const std::string& why);
  /// Empty while they run.
  [[nodiscard]] std::string halted() const;

 private:
  void settle_count(int existing);
  void open(Options options);
  void create_topics(Consumer& brokers) const;

  mutable std::mutex mutex_;
  std::string halted_;
};

inline Place place_in(std::string topic, std::uint32_t partition) {
  return {std::move(topic), static_cast<std::int32_t>(partition)};
}

/// The lowest offset of a source that is not finished.
inline std::uint64_t watermark_of(const Executor& engine, const std::string& source) {
  const Page<Source> found = engine.execute(FindSources{source});
  return found.items.empty() ? 0 : found.items.front().watermark;
}

}  // namespace signalbox::kafka
