// summary.json as tables for a terminal, and as a page. The page draws itself: see report/.

#include "field.hpp"
#include "report_page.hpp"

#include <signalbox/simulation/summary.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace signalbox::simulation {
namespace {

using Row = std::vector<std::string>;
using Format = std::string (*)(double);

std::string as_time(double seconds) {
  constexpr std::array<std::pair<double, const char*>, 3> units{
      {{86400, "d"}, {3600, "h"}, {60, "min"}}};
  for (const auto& [size, unit] : units) {
    if (std::abs(seconds) >= 2 * size) return fmt::format("{:.1f} {}", seconds / size, unit);
  }
  return fmt::format("{:.1f} s", seconds);
}

std::string as_count(double count) {
  return fmt::format("{:.{}f}", count, count == std::floor(count) ? 0 : 1);
}

std::string as_money(double amount) {
  return fmt::format("{:.2f}", amount);
}

std::string as_share(double share) {
  return fmt::format("{:.1f}%", share * 100);
}

std::string shown(const Field& figure, Format format) {
  return figure ? format(figure.number()) : "-";
}

std::string with_margin(const Field& holder, const std::string& name, Format format) {
  const Field margin = holder[name + "_margin"];
  const bool uncertain = margin && margin.number() > 0;
  return shown(holder[name], format) + (uncertain ? " ± " + format(margin.number()) : "");
}

/// A model's text must not move the terminal's cursor.
std::string printable(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto letter = static_cast<unsigned char>(text[at]);
    const bool c1 = letter == 0xC2 && static_cast<unsigned char>(text[at + 1]) < 0xA0;
    if (letter < ' ' || letter == 0x7F || c1) text.replace(at, c1 ? 2 : 1, " ");
  }
  return text;
}

std::string name_of(const Field& named, std::string_view id) {
  return printable(named["name"].text().empty() ? std::string{id} : named["name"].text());
}

/// The first row is its head. With no other, it is empty.
std::string table(const std::vector<Row>& rows) {
  if (rows.size() < 2) return {};
  const auto letters = [](const std::string& text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }));
  };
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at)
      widths[at] = std::max(widths[at], letters(row[at]));
  }
  std::string text = "\n";
  for (const Row& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string gap(widths[at] - letters(row[at]), ' ');
      text += at == 0 ? row[at] + gap : "  " + gap + row[at];
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

/// Calls `visit(id, entry)` for each member of an object.
template <class Visit>
void for_each_entry(const Field& entries, Visit visit) {
  for (const auto& entry : entries.object()) visit(std::string{entry.key()}, entries[entry.key()]);
}

/// A figure that is worth comparing.
struct Headline {
  std::string label;
  Field holder;
  std::string name;
  Format format;
};

std::vector<Headline> headlines(const Field& run) {
  std::vector<Headline> all{{"Cases arrived", run["cases"], "arrived", as_count},
                            {"  completed", run["cases"], "completed", as_count}};
  for (std::string name : {"cancelled", "stuck", "never_started", "unfinished"}) {
    std::string label = "  " + name;
    std::ranges::replace(label, '_', ' ');
    all.push_back({label, run["cases"], std::move(name), as_count});
  }
  all.insert(all.end(), {{"Cycle time, mean", run["cycle_time"], "mean", as_time},
                         {"  median", run["cycle_time"], "median", as_time},
                         {"  90% within", run["cycle_time"], "p90", as_time},
                         {"  99% within", run["cycle_time"], "p99", as_time},
                         {"Queueing per case", run, "waiting", as_time},
                         {"Work per case", run, "working", as_time},
                         {"Cost per case", run, "cost", as_money}});
  return all;
}

bool is_zero_count(const Headline& line) {
  return line.format == as_count && line.name != "completed" &&
         line.holder[line.name].number() == 0;
}

std::string model_tables(const Field& run) {
  std::vector<Row> models{{"Model", "started", "completed", "mean cycle time"}};
  std::vector<Row> elements{{"Element", "done", "in queue", "work", "in all", "failures"}};
  const bool several = run["models"].object().size() > 1;
  for_each_entry(run["models"], [&](const std::string& title, const Field& model) {
    models.push_back({printable(title), shown(model["started"], as_count),
                      shown(model["completed"], as_count),
                      with_margin(model["cycle_time"], "mean", as_time)});
    std::vector<std::pair<double, Row>> timed;
    for_each_entry(model["elements"], [&](const std::string& id, const Field& element) {
      if (!element["duration"] && !element["working"]) return;
      timed.emplace_back(
          element["duration"] ? element["duration"].number() * element["completed"].number() : 0,
          Row{name_of(element, id) + (several ? printable(" (" + title + ")") : ""),
              shown(element["completed"], as_count), with_margin(element, "waiting", as_time),
              shown(element["working"], as_time), shown(element["duration"], as_time),
              shown(element["failures"], as_count)});
    });
    std::ranges::sort(timed, std::greater{});
    for (auto& [total, row] : timed) elements.push_back(std::move(row));
  });
  return (several ? table(models) : "") + table(elements);
}

std::string resource_table(const Field& run) {
  std::vector<Row> rows{{"Resource", "amount", "utilisation", "tasks", "cost"}};
  for_each_entry(run["resources"], [&](const std::string& id, const Field& one) {
    rows.push_back({name_of(one, id), shown(one["amount"], as_count),
                    with_margin(one, "utilisation", as_share), shown(one["tasks"], as_count),
                    shown(one["cost"], as_money)});
  });
  return table(rows);
}

constexpr std::array fates{"sent",    "delivered", "started",   "buffered",
                           "expired", "duplicate", "unmatched", "lost"};

std::string stream_table(const Field& run) {
  std::vector<Row> rows{{"Stream"}};
  rows.front().insert(rows.front().end(), fates.begin(), fates.end());
  std::string reasons;
  for_each_entry(run["streams"], [&](const std::string& id, const Field& one) {
    Row& row = rows.emplace_back(Row{printable(id)});
    for (const char* fate : fates) row.push_back(shown(one[fate], as_count));
    for_each_entry(one["unmatched_because"], [&](const std::string& why, const Field& count) {
      reasons +=
          printable(fmt::format("  {}: {} unmatched: {}", id, shown(count, as_count), why)) + '\n';
    });
    if (one["strays"].number() == 0) return;
    reasons += fmt::format("  {}: {} deliveries were to another case than its own\n", printable(id),
                           shown(one["strays"], as_count));
  });
  return table(rows) + reasons;
}

std::string remarks(const Field& run) {
  std::string text;
  const auto add = [&text](const std::string& line) { text += printable(line) + '\n'; };
  for (const Field& mark : run["timeline"].items()) {
    add(fmt::format("After {}: {}", shown(mark["at"], as_time), mark["what"].text()));
  }
  for_each_entry(run["stuck"], [&](const std::string& /*id*/, const Field& one) {
    add(fmt::format("Stuck: {} in {} at '{}', which {}", shown(one["instances"], as_count),
                    one["model"].text(), one["element"].text(), one["why"].text()));
  });
  for (const Field& note : run["notes"].items()) add("Note: " + note.text());
  return text.empty() ? text : '\n' + text;
}

std::vector<Headline> all_lines(const Field& run) {
  std::vector<Headline> lines = headlines(run);
  for_each_entry(run["resources"], [&](const std::string& id, const Field& one) {
    lines.push_back({"Utilisation of " + printable(id), one, "utilisation", as_share});
  });
  for_each_entry(run["streams"], [&](const std::string& id, const Field& one) {
    for (const char* fate : fates)
      lines.push_back({printable(id) + ": " + fate, one, fate, as_count});
    lines.push_back({printable(id) + ": to another case", one, "strays", as_count});
  });
  return lines;
}

std::string change_between(const Headline& first, const Headline& second) {
  const Field from = first.holder[first.name];
  const Field to = second.holder[second.name];
  if (!from || !to || from.number() == to.number()) return {};
  const double change = to.number() - from.number();
  return (change > 0 ? "+" : "") + first.format(change);
}

/// Reads all that the page needs of it, so that another file is refused here.
Value parse_summary(const Resource& file) {
  Value parsed = parse_file(file);
  const Field run{&parsed, Spot{file}};
  if (!parsed.is_object() || !run["charts"]) run.refuse("the summary.json of a simulation");
  all_lines(run);
  return parsed;
}

}  // namespace

std::string summary_text(const Resource& summary) {
  const Value parsed = parse_summary(summary);
  const Field run{&parsed, Spot{summary}};
  const std::size_t replications = run["seeds"].items().size();
  std::string text = fmt::format("{}: {} of simulated time", printable(run["title"].text()),
                                 shown(run["span"], as_time));
  if (replications > 1) {
    text += fmt::format(". Means of {} replications, ± 95% confidence", replications);
  }
  text += run["interrupted"].flag() ? ". INTERRUPTED: this is what was done until then.\n" : ".\n";
  std::vector<Row> rows;
  for (const Headline& line : headlines(run)) {
    if (!is_zero_count(line))
      rows.push_back({line.label, with_margin(line.holder, line.name, line.format)});
  }
  return text + table(rows) + model_tables(run) + resource_table(run) + stream_table(run) +
         remarks(run);
}

std::string comparison_text(const Resource& first, const Resource& second) {
  const std::array parsed{parse_summary(first), parse_summary(second)};
  const std::vector<Headline> before = all_lines({&parsed.front(), Spot{first}});
  const std::vector<Headline> after = all_lines({&parsed.back(), Spot{second}});
  const auto value = [](const Headline& line) {
    return with_margin(line.holder, line.name, line.format);
  };
  std::vector<Row> rows{{"", printable(first.name), printable(second.name), "change"}};
  for (const Headline& line : before) {
    const auto twin = std::ranges::find(after, line.label, &Headline::label);
    if (is_zero_count(line) && (twin == after.end() || is_zero_count(*twin))) continue;
    rows.push_back(twin == after.end()
                       ? Row{line.label, value(line), "-"}
                       : Row{line.label, value(line), value(*twin), change_between(line, *twin)});
  }
  for (const Headline& line : after) {
    const bool fresh = std::ranges::count(before, line.label, &Headline::label) == 0;
    if (fresh && !is_zero_count(line)) rows.push_back({line.label, "-", value(line)});
  }
  return table(rows).substr(1);
}

std::string report_html(const std::vector<Resource>& summaries) {
  if (summaries.empty() || summaries.size() > 2) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("expected one run or two, found {}", summaries.size())};
  }
  boost::json::array runs;
  for (const Resource& summary : summaries) {
    runs.push_back(parse_summary(summary));
    runs.back().as_object()["label"] = summary.name;
  }
  std::string page{page_before_data};
  // With no `<` in it, nothing can end the element that holds the data.
  for (const char letter : to_json(runs)) page += letter == '<' ? "\\u003c" : std::string{letter};
  return page.append(page_after_data);
}

}  // namespace signalbox::simulation
