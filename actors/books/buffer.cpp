#include "actors/books/buffer.hpp"

#include "model/limits.hpp"
#include "model/refusal.hpp"

namespace signalbox::actors {
namespace {

using persistence::BufferedRecord;
using persistence::UnmatchedRecord;

constexpr std::uint64_t log_length = 1000;

std::size_t weight(const model::Envelope& envelope) {
  return envelope.name.size() + envelope.business_key.size() + envelope.correlation_key.size() +
         model::size_of(envelope.filters) + model::size_of(envelope.local_filters) +
         model::size_of(envelope.variables) + model::size_of(envelope.local_variables);
}

}  // namespace

Search search_for(const model::Envelope& envelope) {
  return {.mode = envelope.kind == WaitKind::event ? Search::Mode::asking : Search::Mode::having,
          .address = address(envelope.kind, envelope.name),
          .terms = envelope_terms(envelope),
          .instance = envelope.instance};
}

Buffer::Buffer(persistence::Reader& reader, Journal& journal, Sets& sets, const Options& options)
    : journal_{journal}, sets_{sets}, options_{options} {
  persistence::for_each<BufferedRecord>(
      reader, [this](auto key, auto record) { hold(key.first, std::move(record)); });
  if (const auto last = reader.last(UnmatchedRecord::table)) logged_ = last->key.first;
}

void Buffer::keep(BufferedRecord record, Cause cause) {
  if (kept_.size() >= options_.max_buffered ||
      bytes_ + weight(record.envelope) > options_.max_buffered_bytes) {
    throw refusal(ErrorCode::limit_exceeded,
                  "'{}' reached nothing, and the buffer is full: it holds {} (max_buffered) with "
                  "{} bytes (max_buffered_bytes)",
                  record.envelope.name, kept_.size(), bytes_);
  }
  const std::uint64_t id = journal_.new_serial();
  journal_.put({id}, record);
  hold(id, std::move(record));
  offer(id, cause);
}

void Buffer::offer(std::uint64_t id, Cause cause) {
  const BufferedRecord& record = *kept_.at(id);
  Offer offer{id, search_for(record.envelope), record.expires};
  const std::uint8_t set = offer.search.address.set;
  sets_.at(set).trays.offers.emplace_back(std::move(offer), cause);
}

void Buffer::offer_all() {
  for (const auto& [id, record] : kept_) offer(id, {});
  for (SubscriptionSet& set : sets_) set.update();
}

void Buffer::remove(std::uint64_t id) {
  expiries_.remove(kept_.at(id)->expires, id);
  bytes_ -= weight(envelope(id));
  kept_.erase(id);
  journal_.erase<BufferedRecord>({id});
}

void Buffer::expire(TimePoint now, std::size_t limit) {
  for (std::size_t count = 0; count < limit; ++count) {
    const auto id = expiries_.take_due(now);
    if (!id) return;
    const BufferedRecord& record = *kept_.at(*id);
    const model::Envelope& envelope = record.envelope;
    sets_.at(address(envelope.kind, envelope.name).set).trays.withdrawn.push_back(*id);
    log(envelope, record.received, "its time to live ended before a wait for it opened",
        record.expires);
    remove(*id);
  }
}

void Buffer::log(const model::Envelope& envelope, TimePoint received, std::string reason,
                 std::optional<TimePoint> expired) {
  const UnmatchedRecord record{.envelope = {.kind = envelope.kind,
                                            .name = envelope.name,
                                            .business_key = envelope.business_key,
                                            .correlation_key = envelope.correlation_key,
                                            .version_tag = envelope.version_tag,
                                            .instance = envelope.instance,
                                            .filters = envelope.filters,
                                            .local_filters = envelope.local_filters},
                               .received = received,
                               .expired = expired,
                               .reason = std::move(reason)};
  journal_.put({++logged_}, record);
  if (logged_ > log_length) journal_.erase<UnmatchedRecord>({logged_ - log_length});
}

void Buffer::hold(std::uint64_t id, BufferedRecord record) {
  expiries_.add(record.expires, id);
  bytes_ += weight(record.envelope);
  kept_.emplace(id, std::make_unique<BufferedRecord>(std::move(record)));
}

}  // namespace signalbox::actors
