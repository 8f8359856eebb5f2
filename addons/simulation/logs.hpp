#pragma once

#include <signalbox/value.hpp>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace signalbox::simulation {

/// A file that is written in large pieces. A failure throws `storage`.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);

  std::string text;  ///< Append here, and call `spill` now and then.

  void spill() {
    constexpr std::size_t piece = 1U << 16U;
    if (text.size() >= piece) flush();
  }
  void flush();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// A name as it is written in each log, where it stays text.
struct Label {
  Label() = default;
  explicit Label(std::string_view name);

  std::string csv;
  std::string xml;
};

struct TaskRecord {
  const Label* activity = nullptr;
  const Label* resource = nullptr;  ///< Null for no one.
  TimePoint enabled{};
  TimePoint start{};
  TimePoint end{};
  Variables set{};
};

struct MessageRecord {
  std::string_view stream{};
  std::string_view kind{};
  std::string_view name{};
  std::optional<std::uint64_t> case_id{};
  TimePoint sent{};
  std::optional<TimePoint> arrived{};
  std::string_view fate{};
  TimePoint settled{};
  std::string_view detail{};
};

/// log.csv, log.xes and messages.csv, as they happen.
class Logs {
 public:
  /// Writes nothing.
  Logs() = default;
  /// Times are written `offset` ahead of UTC.
  Logs(const std::filesystem::path& folder, bool csv, bool xes, std::vector<std::string> columns,
       Duration offset);

  /// XES wants a case's tasks together, so they are kept in `trace` until `write_trace`.
  void write_task(std::uint64_t case_id, TaskRecord task, const Variables& attributes,
                  const Variables& globals, std::vector<TaskRecord>& trace);
  void write_trace(std::uint64_t case_id, const Variables& attributes,
                   const std::vector<TaskRecord>& trace);
  void write_message(const MessageRecord& message);
  void finish();

 private:
  void append_time(std::string& out, TimePoint time) const;
  void append_event(const TaskRecord& task, bool complete);

  std::optional<OutputFile> csv_;
  std::optional<OutputFile> messages_;
  std::optional<OutputFile> xes_;
  std::vector<std::string> columns_;
  Duration offset_{};
  std::string zone_;
};

}  // namespace signalbox::simulation
