#pragma once

#include <signalbox/check.hpp>
#include <signalbox/value.hpp>

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

// What a simulation found. Times are in seconds.

namespace signalbox::simulation {

/// A mean over the replications. It is NaN if there was nothing to measure.
struct Estimate {
  double value = 0;
  /// Half the width of its 95% confidence interval; NaN with one replication.
  double margin = std::numeric_limits<double>::quiet_NaN();

  Estimate() = default;
  Estimate(double measured) : value{measured} {}
  operator double() const { return value; }
};

/// The percentiles are exact to 1%.
struct Spread {
  Estimate mean{}, min{}, median{}, p90{}, p99{}, max{};
};

struct CaseCounts {
  Estimate arrived{};  ///< Also those that a timer or a recurring stream started.
  Estimate completed{};
  Estimate cancelled{};
  Estimate stuck{};
  Estimate never_started{};  ///< Their start message was lost or reached nothing.
  Estimate unfinished{};     ///< Under way when the run was interrupted.
};

struct ElementFigures {
  std::string name{};
  std::string type{};
  Estimate completed{};
  Estimate interrupted{};
  Estimate failures{};
  Estimate duration{};  ///< The mean time from when its wait opens until it is served.
  Estimate waiting{};   ///< The mean time until work starts.
  Estimate longest_wait{};
  Estimate working{};  ///< The mean time of work, less the hours outside the calendar.
  Estimate cost{};     ///< In all.
};

/// One version of a process or case.
struct ModelFigures {
  std::string key{};
  std::string name{};
  std::uint32_t version = 0;
  std::string version_tag{};
  Estimate started{};
  Estimate completed{};
  Spread cycle_time{};
  std::map<std::string, ElementFigures> elements{};
  std::map<std::string, Estimate> flows{};
};

struct ResourceFigures {
  std::string name{};
  std::string pool{};
  std::uint32_t amount = 0;
  Estimate utilisation{};  ///< `worked` over `available`.
  Estimate tasks{};
  Estimate worked{};
  Estimate available{};
  Estimate cost{};
};

/// `sent` is the sum of the six members after it.
struct StreamFigures {
  std::string kind{};
  std::string name{};
  bool thrown = false;  ///< By a model, not from outside.
  Estimate sent{};
  Estimate delivered{};
  Estimate started{};
  Estimate buffered{};  ///< Kept, and delivered when a wait opened or still kept at the end.
  Estimate expired{};
  Estimate duplicate{};
  Estimate unmatched{};
  Estimate lost{};          ///< These were never sent.
  Estimate repeated{};      ///< Second copies, whatever became of them.
  Estimate out_of_order{};  ///< Those that came before the one that they follow.
  Estimate receivers{};
  Estimate strays{};  ///< Receivers in another case than the one that it was meant for.
  std::map<std::string, Estimate> unmatched_because{};
};

struct Stuck {
  std::string model{};
  std::string element{};
  std::string name{};
  std::string why{};
  Estimate instances{};
};

/// What an entry of the timeline did in the first replication.
struct Mark {
  double at = 0;
  std::string what{};
};

struct Summary {
  std::string title{};
  std::string parameters{};            ///< The name of their file.
  std::vector<std::uint64_t> seeds{};  ///< Of each replication.
  bool interrupted = false;
  std::string start{};
  Estimate span{};  ///< From the first arrival until the last case ended or moved.
  CaseCounts cases{};
  Spread cycle_time{};
  Estimate waiting{};  ///< These three are sums over the tasks of a case, as a mean over cases.
  Estimate working{};
  Estimate cost{};
  std::map<std::string, ModelFigures> models{};  ///< By key and version: `order v1`.
  std::map<std::string, ResourceFigures> resources{};
  std::map<std::string, StreamFigures> streams{};
  std::map<std::string, Stuck> stuck{};
  std::vector<Mark> timeline{};
  std::vector<std::string> notes{};
  Value charts{};  ///< The diagrams, and the first replication over time, for the report.
};

/// The text of summary.json.
std::string summary_json(const Summary& summary);

// These take the text of summary.json, so that runs can be compared later. They throw
// `invalid_argument` for any other.

/// Tables for a terminal.
std::string summary_text(const Resource& summary);
std::string comparison_text(const Resource& first, const Resource& second);
/// A page that needs no other file, of one run or of two side by side, each under its name.
std::string report_html(const std::vector<Resource>& summaries);

}  // namespace signalbox::simulation
