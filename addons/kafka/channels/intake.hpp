#pragma once

#include "channels/feed.hpp"

#include <signalbox/channel.hpp>

#include <memory>
#include <string>

namespace signalbox::kafka {

/// A record on its way from the partition that read it to those that it is for.
struct Forwarded {
  static constexpr std::string_view kind = "record";

  std::string channel{};
  Record record{};
  bool for_all = false;
};

/// Turns the records of an inbound channel into commands, and those that fail into dead letters.
class Intake final : public Taker {
 public:
  Intake(const Site& site, const ChannelFile& channel, const Variables& file,
         std::shared_ptr<Health> health);

  void begin() override;
  void take(Ticket ticket, const std::stop_token& stop) override;
  void reject(Ticket ticket, std::string_view reason) const override;

  /// A `copy` is for a partition that did not read the record, of one that all get.
  void carry_out(Ticket ticket, bool copy = false) const;

 private:
  [[nodiscard]] bool is_for_all() const;
  [[nodiscard]] bool needs_key() const;
  void add_place(const Record& record, Variables& fields) const;
  [[nodiscard]] ReceiveEvent event_of(const Record& record) const;
  template <class Use>
  void with_command(const Record& record, Use use) const;
  void refuse(Ticket ticket, const Error& error, bool copy) const;

  const Site& site_;
  std::string channel_;
  InboundRules rules_;
  ChannelReader reader_;
  std::shared_ptr<Health> health_;
};

/// Whether every partition would refuse the same command for the same reason. Then only one of them
/// makes a dead letter of it.
inline bool is_refused_by_all(const Error& error) {
  return error.code() == ErrorCode::invalid_argument || error.code() == ErrorCode::not_found;
}

}  // namespace signalbox::kafka
