#pragma once

#include "actors/routing/context.hpp"

#include <optional>
#include <string_view>

namespace signalbox::actors {

/// Nothing if the command has no id.
inline std::optional<persistence::Key> request_key(std::string_view kind, std::string_view name,
                                                   std::string_view business_key,
                                                   std::string_view id) {
  if (id.empty()) return std::nullopt;
  return stable_key({kind, name, business_key, id});
}

/// The message id or request id of a command, if it has one, for as long as that command runs.
class Request {
 public:
  Request(Context& context, std::optional<persistence::Key> id) : context_{context}, id_{id} {}
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() {
    if (claimed_) context_.receipts.claimed.erase(*id_);
  }

  /// False while another command with the same id is under way: ask again in the next round.
  bool claim() {
    claimed_ = id_ && context_.receipts.claimed.insert(*id_).second;
    return claimed_ || !id_;
  }

  /// The answer that this id was given before, marked as a duplicate.
  [[nodiscard]] std::optional<persistence::ReceiptRecord> earlier() const {
    auto record = id_ ? context_.receipts.find(*id_) : std::nullopt;
    if (!record || record->expires <= context_.now) return std::nullopt;
    record->receipt.duplicate = true;
    return record;
  }

  /// Call it in the round of the command's first effect, so that both are in one commit.
  void remember(const Receipt& receipt, InstanceState state = InstanceState::running) {
    if (!id_) return;
    if (!given_) given_ = context_.now;
    const TimePoint expires = std::max(later(*given_, context_.options.id_window),
                                       receipt.buffered_until.value_or(*given_));
    context_.receipts.remember(*id_, {receipt, *given_, expires, state});
    context_.retention.note(expires);
  }

 private:
  Context& context_;
  std::optional<persistence::Key> id_;
  std::optional<TimePoint> given_;
  bool claimed_ = false;
};

}  // namespace signalbox::actors
