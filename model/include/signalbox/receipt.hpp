#pragma once

#include <signalbox/ids.hpp>
#include <signalbox/time.hpp>

#include <optional>
#include <string>
#include <vector>

namespace signalbox {

struct Started {
  InstanceId instance{};
  DefinitionId definition{};

  friend bool operator==(const Started&, const Started&) = default;
};

/// What became of a message, signal, event or record.
struct Receipt {
  std::vector<WaitId> delivered{};
  std::vector<Started> started{};
  std::optional<TimePoint> buffered_until{};
  bool queued = false;      ///< A record waits for its paused run; `started` has its future id.
  bool duplicate = false;   ///< Its id was used before, and this is the receipt of that time.
  std::string unmatched{};  ///< Why it reached nothing, if it did not and was not kept.
};

}  // namespace signalbox
