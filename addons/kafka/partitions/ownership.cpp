#include "partitions/ownership.hpp"

#include "channels/group_claim.hpp"
#include "channels/site.hpp"
#include "client/wire.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <limits>
#include <system_error>

namespace signalbox::kafka {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view mark_source = "kafka-owner:";
/// A former owner or a rival writes only a few records before it gives up.
constexpr std::int64_t tail = 64;
constexpr std::string_view unconfirmed =
    "expected a broker to confirm that this process still owns its partitions, found none that "
    "does";

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return fmt::format("{} (process {})", name.data(), ::getpid());
}

/// Unlike the steady clock, this goes on while the machine is suspended.
std::int64_t nanoseconds_since_boot() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return (std::chrono::seconds{now.tv_sec} + std::chrono::nanoseconds{now.tv_nsec}).count();
}

/// The fields of a beat that say where a store is. A folder is known by its inode and its birth,
/// which outlast a restart of the machine. Where births are not kept, nothing does.
Beat beat_from(const std::filesystem::path& folder) {
  struct statx facts{};
  if (::statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_BTIME, &facts) != 0) {
    throw Trouble{fmt::format("expected to examine the folder {}, found: {}", folder.string(),
                              std::generic_category().message(errno))};
  }
  const std::string mount =
      fmt::format("{} {}:{}", boot_id(), facts.stx_dev_major, facts.stx_dev_minor);
  const std::string birth =
      (facts.stx_mask & STATX_BTIME) == 0
          ? mount
          : fmt::format("{}.{}", facts.stx_btime.tv_sec, facts.stx_btime.tv_nsec);
  return {
      .host = host_name(), .folder = fmt::format("{} {}", facts.stx_ino, birth), .mount = mount};
}

Error refused(std::uint32_t partition, std::string_view why) {
  return {ErrorCode::invalid_state, fmt::format("partition {}: {}", partition, why)};
}

/// Odd, so that a release can add one and still be behind the next claim.
std::uint64_t mark_at(std::int64_t offset) {
  return (2 * static_cast<std::uint64_t>(offset)) + 1;
}

}  // namespace

Error no_lease() {
  return {ErrorCode::overloaded, fmt::format("{}: check the brokers, and try again", unconfirmed)};
}

Error lease_lost_meanwhile() {
  return {ErrorCode::storage,
          fmt::format("{}: the command may or may not have taken effect", unconfirmed)};
}

Ownership::Ownership(Host& host)
    : host_{host},
      consumer_{host.client, host.share.application},
      producer_{host.client},
      seen_(host.share.count) {
  Offsets from;
  std::vector<std::int64_t> ends;
  for (std::uint32_t partition = 0; partition < host.share.count; ++partition) {
    const Place place = place_in(host.owners_topic(), partition);
    const Client::Extent extent = consumer_.extent(place);
    from[place] = seen_[partition].next = std::max(extent.low, extent.high - tail);
    ends.push_back(extent.high);
  }
  consumer_.assign(from);
  const auto deadline = Steady::now() + 20s;
  while (!std::ranges::equal(seen_, ends, std::greater_equal{}, &Seen::next)) {
    listen(100ms);
    if (Steady::now() > deadline) {
      throw consumer_.trouble("to read " + host.owners_topic(), RD_KAFKA_RESP_ERR__TIMED_OUT);
    }
  }
}

void Ownership::listen(std::chrono::milliseconds patience) {
  using Kind = Consumer::Fetched::Kind;
  const Consumer::Fetched fetched = consumer_.next(patience);
  if (fetched.kind == Kind::out_of_range) {
    host_.halt(fmt::format("expected the topic '{}' to last, found it made again or cut short",
                           host_.owners_topic()));
  }
  if (fetched.kind == Kind::corrupt) pass_corrupt_beat(fetched.record);
  if (fetched.kind != Kind::record) return;
  const Record& record = fetched.record;
  const auto partition = static_cast<std::uint32_t>(record.place.partition);
  const std::scoped_lock lock{mutex_};
  Seen& seen = seen_.at(partition);
  seen.next = record.offset + 1;
  Beat beat;
  try {
    beat = wire::decode<Beat>(record.body.value_or(""));
  } catch (const Error&) {
    return;
  }
  if (beat.term < seen.owner.term || (beat.is_claim && beat.term != record.offset)) return;
  seen = {std::move(beat), record.offset, Steady::now(), seen.next};
  if (const auto mine = claims_.find(partition);
      mine != claims_.end() && seen.owner.term > mine->second.term) {
    host_.halt(
        fmt::format("partition {}: expected to be its only owner, found that {} has taken "
                    "it over; this store is stale now",
                    partition, seen.owner.host));
  }
  if (claims_.contains(partition)) renew_lease();
}

/// The next beat says all that it did, and a release that is lost only makes a successor careful.
void Ownership::pass_corrupt_beat(const Record& beat) {
  std::unique_lock lock{mutex_};
  std::int64_t& next = seen_.at(static_cast<std::size_t>(beat.place.partition)).next;
  next = std::max(next, beat.offset) + 1;
  Offsets from;
  for (std::uint32_t partition = 0; partition < seen_.size(); ++partition) {
    from[place_in(host_.owners_topic(), partition)] = seen_[partition].next;
  }
  lock.unlock();
  try {
    consumer_.assign(from);
  } catch (const Trouble& trouble) {
    host_.halt(trouble.what());
  }
}

/// It counts from when a beat was sent, and a successor's wait from after that beat was written.
void Ownership::renew_lease() {
  std::int64_t end = std::numeric_limits<std::int64_t>::max();
  for (const auto& [partition, claim] : claims_) {
    const Beat& owner = seen_[partition].owner;
    end = std::min(
        end, owner.term == claim.term ? owner.sent + std::chrono::nanoseconds{lease}.count() : 0);
  }
  lease_end_ = end;
}

void Ownership::await_silence() {
  const auto may_run_elsewhere = [this](std::uint32_t partition) {
    const Seen& seen = seen_[partition];
    const Beat here = beat_from(host_.store_of(partition));
    // If the last owner ran in this very folder, the store's lock shows that it is gone.
    const bool ran_here = seen.owner.folder == here.folder && seen.owner.mount == here.mount;
    return seen.offset >= 0 && !seen.owner.released && !ran_here;
  };
  const std::vector<std::uint32_t>& wanted = host_.share.partitions;
  const std::vector<Seen> before = seen_;
  // Even with no rival, the last beat of an owner that was killed just now may be on its way.
  const Steady::duration wait = std::ranges::any_of(wanted, may_run_elsewhere) ? lease + 1s : 50ms;
  for (const auto end = Steady::now() + wait; Steady::now() < end;) {
    listen(10ms);
    for (const std::uint32_t partition : wanted) {
      const Seen& seen = seen_[partition];
      if (seen.offset == before[partition].offset || !may_run_elsewhere(partition)) continue;
      throw refused(partition, fmt::format("expected no other owner, found it running on {}: stop "
                                           "that, and then copy its store",
                                           seen.owner.host));
    }
  }
}

/// Why the store may lack work that was acknowledged. Marks lag by a beat or two, so only a release
/// vouches for a copy.
std::optional<std::string> Ownership::doubt_of(std::uint32_t partition, const Beat& claim) const {
  const Beat& last = seen_[partition].owner;
  const std::string store = host_.store_of(partition).string();
  if (last.lineage.empty()) {
    if (claim.lineage.empty()) return std::nullopt;
    return fmt::format(
        "expected the topic '{}' to know the store {}, found it empty: check the brokers and the "
        "application's name, or use --take-over if the topics are lost",
        host_.owners_topic(), store);
  }
  if (claim.lineage != last.lineage || claim.mark < last.mark) {
    return fmt::format(
        "expected the store that last ran on {}, found {} one in {}: copy that store, or use "
        "--take-over if it is lost",
        last.host, claim.mark == 0 ? "an empty" : "a stale", store);
  }
  if (last.released || last.folder == claim.folder) return std::nullopt;
  return fmt::format(
      "expected {} to have released it, found only silence, so the copy in {} may lack work that "
      "was acknowledged: start and stop it there and copy it again, or use --take-over if that "
      "store is lost",
      last.host, store);
}

Beat Ownership::claim_for(std::uint32_t partition) {
  const Engine& engine = host_.engines.at(partition);
  Beat claim = beat_from(host_.store_of(partition));
  claim.term = seen_[partition].next;
  claim.is_claim = true;
  claim.lineage = seen_[partition].owner.lineage;
  for (const Source& source : engine.execute(FindSources{}).items) {
    if (!source.name.starts_with(mark_source)) continue;
    claim.lineage = source.name.substr(mark_source.size());
    claim.mark = source.watermark;
  }
  if (const auto doubt = doubt_of(partition, claim)) {
    if (!host_.share.take_over) throw refused(partition, *doubt);
    engine.log(LogLevel::warning, "taking over with a store that may not be the latest");
    // It may give the ids of letters again, which under the old lineage would pass for repeats.
    engine.execute(ForgetSource{std::string{mark_source} + claim.lineage});
    claim.lineage.clear();
    claim.mark = 0;
  }
  if (claim.lineage.empty()) claim.lineage = fmt::format("{:016x}", random_number());
  return claim;
}

void Ownership::claim() {
  await_silence();
  for (const auto& [partition, engine] : host_.engines) own_[partition] = claim_for(partition);
  const std::vector<Report> reports = send({});
  auto report = reports.begin();
  for (auto& [partition, beat] : own_) {
    if ((report++)->offset != beat.term) {
      throw refused(partition, "expected no other owner, found one that claimed it just now");
    }
    claims_[partition] = beat;
    beat.is_claim = false;
    mark(partition, beat, mark_at(beat.term));
  }
  send({});
  const auto deadline = Steady::now() + lease;
  while (!holds()) {
    listen(100ms);
    if (Steady::now() > deadline)
      throw Trouble{"expected to read this process's claim, found none"};
  }
  listener_ = std::jthread{[this](const std::stop_token& stop) {
    while (!stop.stop_requested()) listen(100ms);
  }};
  beater_ = std::jthread{[this](const std::stop_token& stop) {
    // A beat that was held up renews the lease only briefly, so the next must follow at once.
    for (auto due = Steady::now() + 1s;
         rest(stop, due - Steady::now()) && host_.halted().empty();) {
      due = Steady::now() + 1s;
      beat(stop);
    }
  }};
}

void Ownership::mark(std::uint32_t partition, Beat& beat, std::uint64_t mark) {
  if (mark <= beat.mark) return;
  host_.engines.at(partition).execute(SkipOffsets{},
                                      {std::string{mark_source} + beat.lineage, mark - 1, 0});
  beat.mark = mark;
}

std::vector<Report> Ownership::send(const std::stop_token& stop) {
  std::vector<Record> records;
  for (auto& [partition, beat] : own_) {
    beat.sent = nanoseconds_since_boot();
    // Compaction keeps the last beat of each term, whatever a rival's claim says.
    records.push_back({place_in(host_.owners_topic(), partition),
                       fmt::format("{}{}", beat.term, beat.is_claim ? " " + beat.host : ""),
                       wire::encode(beat)});
  }
  return producer_.send(records, stop);
}

/// Only a beat that has come back within its term becomes a mark, so a former owner's store can
/// never pass its successor's.
void Ownership::beat(const std::stop_token& stop) {
  try {
    for (auto& [partition, beat] : own_) {
      std::unique_lock lock{mutex_};
      const Seen seen = seen_[partition];
      lock.unlock();
      if (seen.owner.term == beat.term) mark(partition, beat, mark_at(seen.offset));
    }
    send(stop);
  } catch (const Error& failure) {
    host_.halt(std::string{failure.message()});
  } catch (const Trouble&) {  // NOLINT(bugprone-empty-catch): the lease runs out.
  }
}

void Ownership::release() {
  if (!beater_.joinable()) return;
  beater_ = {};
  if (!host_.halted().empty()) return;
  try {
    for (auto& [partition, beat] : own_) {
      mark(partition, beat, beat.mark + 1);
      beat.released = true;
    }
    // No copy runs without this, so it is worth a wait unless the brokers are known to be away.
    std::stop_source hurry;
    if (!holds()) hurry.request_stop();
    send(hurry.get_token());
  } catch (const std::exception& failure) {
    host_.first().log(LogLevel::warning,
                      fmt::format("the partitions are not released, so start and stop them here "
                                  "again before you move them: {}",
                                  failure.what()));
  }
}

std::optional<std::int64_t> Ownership::term_of(std::uint32_t partition) const {
  const std::scoped_lock lock{mutex_};
  const Seen& seen = seen_.at(partition);
  if (seen.offset < 0 || seen.owner.released || Steady::now() - seen.heard > lease) {
    return std::nullopt;
  }
  return seen.owner.term;
}

bool Ownership::holds() const {
  return nanoseconds_since_boot() < lease_end_;
}

std::string Ownership::lineage_of(std::uint32_t partition) const {
  const std::scoped_lock lock{mutex_};
  return claims_.at(partition).lineage;
}

}  // namespace signalbox::kafka
