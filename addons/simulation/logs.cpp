#include "logs.hpp"

#include <signalbox/error.hpp>

#include <fmt/core.h>
#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace signalbox::simulation {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view xes_head = R"(<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1849-2016" xes.features="" xmlns="http://www.xes-standard.org/">
<extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
<extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
<extension name="Lifecycle" prefix="lifecycle" uri="http://www.xes-standard.org/lifecycle.xesext"/>
<extension name="Organizational" prefix="org" uri="http://www.xes-standard.org/org.xesext"/>
<classifier name="Activity" keys="concept:name"/>
<string key="lifecycle:model" value="standard"/>
)";

/// A spreadsheet takes a cell for a formula by its first character, unless that is an apostrophe.
void append_cell(std::string& out, std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool formula = first != std::string_view::npos && text.find_first_of("=+-@\t\r\n") == first;
  const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  if (quoted) out += '"';
  if (formula) out += '\'';
  for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
  if (quoted) out += '"';
}

/// A character that XML does not have becomes a space.
void append_xml(std::string& out, std::string_view text) {
  for (const char letter : text) {
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"' || letter == '\n' ||
        letter == '\r' || letter == '\t') {
      out += fmt::format("&#{};", static_cast<int>(letter));
      continue;
    }
    out += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    if (out.ends_with("\uFFFE") || out.ends_with("\uFFFF")) out.replace(out.size() - 3, 3, " ");
  }
}

/// What goes before an attribute's name, so that no reader takes it for one of the log's own.
std::string_view prefix_for(std::string_view name) {
  constexpr auto taken = std::to_array<std::string_view>(
      {"case_id", "activity", "enable_time", "start_time", "end_time", "resource", "concept:name",
       "org:resource", "lifecycle:transition", "time:timestamp"});
  return std::ranges::find(taken, name) != taken.end() ? "attribute:" : "";
}

void append_attributes(std::string& out, const Variables& attributes) {
  for (const auto& [name, value] : attributes) {
    if (value.is_null()) continue;
    std::string_view type = value.is_number() ? "int" : "string";
    if (value.is_double()) type = "float";
    if (value.is_bool()) type = "boolean";
    out.append("<").append(type).append(" key=\"").append(prefix_for(name));
    append_xml(out, name);
    out += "\" value=\"";
    append_xml(out, to_text(value));
    out += "\"/>";
  }
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path)
    : path_{std::move(path)}, file_{std::fopen(path_.c_str(), "wb"), &std::fclose} {
  if (!file_) fail();
  std::setvbuf(file_.get(), nullptr, _IONBF, 0);
}

void OutputFile::flush() {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail();
  text.clear();
}

void OutputFile::fail() const {
  throw Error{ErrorCode::storage, fmt::format("cannot write {}: {}", path_.string(),
                                              std::generic_category().message(errno))};
}

Label::Label(std::string_view name) {
  append_cell(csv, name);
  append_xml(xml, name);
}

Logs::Logs(const std::filesystem::path& folder, bool csv, bool xes,
           std::vector<std::string> columns, Duration offset)
    : columns_{std::move(columns)},
      offset_{offset},
      zone_{fmt::format("{}{:02}:{:02}", offset < 0ms ? '-' : '+', abs(offset) / 1h,
                        abs(offset) % 1h / 1min)} {
  if (xes) xes_.emplace(folder / "log.xes").text = xes_head;
  if (!csv) return;
  std::string& head = csv_.emplace(folder / "log.csv").text;
  head = "case_id,activity,enable_time,start_time,end_time,resource";
  for (const std::string& column : columns_) {
    append_cell(head += ',', std::string{prefix_for(column)} + column);
  }
  head += '\n';
  messages_.emplace(folder / "messages.csv").text =
      "stream,kind,name,case_id,sent_time,arrival_time,fate,fate_time,detail\n";
}

// Five times are written for each task, and a formatting library would take most of a run's time.
void Logs::append_time(std::string& out, TimePoint time) const {
  const auto day = std::chrono::floor<std::chrono::days>(time + offset_);
  const std::chrono::year_month_day date{day};
  const auto within = static_cast<unsigned>((time + offset_ - day).count());
  auto text = std::to_array("0000-00-00T00:00:00.000");
  const auto put = [&text](std::size_t last, unsigned number) {
    for (; number > 0; number /= 10) text[last--] = static_cast<char>('0' + (number % 10));
  };
  put(3, static_cast<unsigned>(static_cast<int>(date.year())) % 10'000);
  put(6, static_cast<unsigned>(date.month()));
  put(9, static_cast<unsigned>(date.day()));
  put(12, within / 3'600'000);
  put(15, within / 60'000 % 60);
  put(18, within / 1000 % 60);
  put(22, within % 1000);
  out.append(text.data(), text.size() - 1).append(zone_);
}

void Logs::write_task(std::uint64_t case_id, TaskRecord task, const Variables& attributes,
                      const Variables& globals, std::vector<TaskRecord>& trace) {
  if (csv_) {
    std::string& out = csv_->text;
    out.append(std::to_string(case_id)).append(1, ',').append(task.activity->csv);
    for (const TimePoint time : {task.enabled, task.start, task.end}) append_time(out += ',', time);
    out += ',';
    if (task.resource != nullptr) out += task.resource->csv;
    for (const std::string& column : columns_) {
      out += ',';
      const Value* value = globals.if_contains(column);
      if (value == nullptr) value = attributes.if_contains(column);
      if (value == nullptr || value->is_null()) continue;
      if (value->is_number()) {
        out += to_text(*value);
      } else {
        append_cell(out, to_text(*value));
      }
    }
    out += '\n';
    csv_->spill();
  }
  if (xes_) trace.push_back(std::move(task));
}

void Logs::append_event(const TaskRecord& task, bool complete) {
  std::string& out = xes_->text;
  out.append(R"(<event><string key="concept:name" value=")").append(task.activity->xml);
  if (task.resource != nullptr) {
    out.append(R"("/><string key="org:resource" value=")").append(task.resource->xml);
  }
  out.append(R"("/><string key="lifecycle:transition" value=")");
  out.append(complete ? "complete" : "start").append(R"("/><date key="time:timestamp" value=")");
  append_time(out, complete ? task.end : task.start);
  out += "\"/>";
  if (complete) append_attributes(out, task.set);
  out += "</event>\n";
}

void Logs::write_trace(std::uint64_t case_id, const Variables& attributes,
                       const std::vector<TaskRecord>& trace) {
  if (!xes_ || trace.empty()) return;
  std::string& out = xes_->text;
  out.append(R"(<trace><string key="concept:name" value=")").append(std::to_string(case_id));
  append_attributes(out += "\"/>", attributes);
  out += '\n';
  // Each task is two events: an even one for its start and an odd one for its end.
  boost::container::small_vector<std::pair<TimePoint, std::size_t>, 32> events;
  for (const TaskRecord& task : trace) {
    events.emplace_back(task.start, events.size());
    events.emplace_back(task.end, events.size());
  }
  std::ranges::sort(events);
  for (const auto& [time, event] : events) append_event(trace[event / 2], event % 2 == 1);
  out += "</trace>\n";
  xes_->spill();
}

void Logs::write_message(const MessageRecord& message) {
  if (!messages_) return;
  std::string& out = messages_->text;
  for (const std::string_view text : {message.stream, message.kind, message.name}) {
    append_cell(out, text);
    out += ',';
  }
  if (message.case_id) out += std::to_string(*message.case_id);
  append_time(out += ',', message.sent);
  out += ',';
  if (message.arrived) append_time(out, *message.arrived);
  out.append(1, ',').append(message.fate);
  append_time(out += ',', message.settled);
  append_cell(out += ',', message.detail);
  out += '\n';
  messages_->spill();
}

void Logs::finish() {
  if (xes_) xes_->text += "</log>\n";
  for (std::optional<OutputFile>* file : {&csv_, &messages_, &xes_}) {
    if (*file) (*file)->flush();
  }
}

}  // namespace signalbox::simulation
