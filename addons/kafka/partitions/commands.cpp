// The typed ends of a call: a command on its way to its partitions, and its arrival at one.

#include "client/wire.hpp"
#include "partitions/routes.hpp"

#include <fmt/core.h>

#include <numeric>

namespace signalbox::kafka {
namespace {

template <class Command>
constexpr std::string_view name_of{};
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define SIGNALBOX_NAME(Command) \
  template <>                   \
  [[maybe_unused]] constexpr std::string_view name_of<Command>{#Command};
SIGNALBOX_FOR_EACH_COMMAND(SIGNALBOX_NAME)
#undef SIGNALBOX_NAME

template <class Command>
concept Travels = !ForAny<Command> && !ForOneStore<Command> && !is_one_of<Command, Undeploy, void>;

template <class Command>
Call call_of(const Command& command) {
  return {std::string{name_of<Command>}, wire::encode(command)};
}

Error unknown_outcome(const Answers& answers) {
  return {ErrorCode::storage,
          fmt::format("expected an answer from partition {}, found none: the command may or may "
                      "not have taken effect",
                      answers.silent.front())};
}

/// `stored` says that partitions which are silent will get the command later.
template <class Answer>
Result<Answer> merged(const Result<Answers>& answers, bool stored) try {
  const auto& [results, silent] = answers.value();
  constexpr bool is_receipt = std::is_same_v<Answer, Receipt>;
  if (!silent.empty() && (!stored || (results.empty() && !is_receipt))) {
    return unknown_outcome(answers.value());
  }
  Answer sum = results.empty() ? Answer{} : wire::decode<Answer>(results.front());
  if constexpr (requires { merge(sum, sum); }) {
    for (std::size_t at = 1; at < results.size(); ++at) {
      auto more = wire::decode<Answer>(results[at]);
      merge(sum, more);
    }
  }
  if constexpr (is_receipt) {
    sum.queued = sum.queued || !silent.empty();
    if (sum.queued) sum.unmatched.clear();
  }
  return sum;
} catch (const Error& refusal) {
  return refusal;
}

/// What a callback throws is dropped, as by an engine.
template <class Answer>
void call_back(Callback<Answer>& done, std::type_identity_t<Result<Answer>> result) {
  try {
    done(std::move(result));
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

template <class Answer>
Callback<Answers> merging(Callback<Answer> done, bool stored) {
  return [done = std::move(done), stored](const Result<Answers>& answers) mutable {
    call_back(done, merged<Answer>(answers, stored));
  };
}

template <class Item>
Callback<Page<Item>> cutting(Callback<Page<Item>> done, Paging wanted, bool newest_first) {
  return [done = std::move(done), wanted, newest_first](Result<Page<Item>> page) mutable {
    if (page) cut(page.value(), wanted, newest_first);
    done(std::move(page));
  };
}

template <class Command>
void send_to(Application& application, std::uint32_t partition, Command command,
             Callback<typename Command::Result> done) {
  if (const auto own = application.host.engines.find(partition);
      own != application.host.engines.end()) {
    return own->second.execute_async(std::move(command), std::move(done));
  }
  Duration longer{};
  if constexpr (std::is_same_v<Command, SendRecordAndWait>) longer = command.wait;
  application.exchange.ask({&partition, 1}, call_of(command), longer,
                           merging(std::move(done), false));
}

template <class Command>
void send_to_each(Application& application, Command& command,
                  Callback<typename Command::Result> done) {
  if constexpr (requires { command.paging; }) {
    bool newest_first = false;
    if constexpr (requires { command.in; }) newest_first = command.in.newest_first;
    done = cutting(std::move(done), command.paging, newest_first);
    command.paging = widened(command.paging, std::type_identity<typename Command::Result>{});
  }
  std::vector<std::uint32_t> all(application.host.share.count);
  std::iota(all.begin(), all.end(), 0);
  application.exchange.ask(all, call_of(command), {}, merging(std::move(done), false));
}

/// Asks the running partitions in turn until one has jobs, and then again until its time is up. To
/// wait on all at once would lock more jobs than the worker asked for.
struct JobSearch : std::enable_shared_from_this<JobSearch> {
  JobSearch(Application& within, LockJobs wish, Callback<LockJobs::Result> callback)
      : application{within},
        deadline{Steady::now() +
                 std::min<Duration>(std::exchange(wish.wait, {}), std::chrono::hours{24})},
        command{std::move(wish)},
        done{std::move(callback)},
        first{within.next_of_all()} {}

  void ask(std::uint32_t turn) {
    const std::uint32_t count = application.host.share.count;
    if (turn < count) {
      send_to(application, (first + turn) % count, command,
              [self = shared_from_this(), turn](Result<LockJobs::Result> jobs) {
                const bool is_away = !jobs && (jobs.error().code() == ErrorCode::overloaded ||
                                               jobs.error().code() == ErrorCode::storage);
                if (is_away || (jobs && jobs->empty())) return self->ask(turn + 1);
                call_back(self->done, std::move(jobs));
              });
    } else if (Steady::now() < deadline && application.is_running()) {
      application.exchange.soon([self = shared_from_this()] {
        self->ask(self->application.is_running() ? 0 : self->application.host.share.count);
      });
    } else {
      call_back(done, LockJobs::Result{});
    }
  }

  Application& application;
  Steady::time_point deadline;
  LockJobs command;
  Callback<LockJobs::Result> done;
  std::uint32_t first;
};

/// A process that was frozen or cut off in the middle of a command may have a successor by now.
template <class Answer>
Callback<Answer> within_lease(const Ownership& ownership, Callback<Answer> done) {
  return [&ownership, done = std::move(done)](Result<Answer> result) mutable {
    if (result && !ownership.holds()) return done(lease_lost_meanwhile());
    done(std::move(result));
  };
}

/// Throws to refuse, and only before it has used `done`.
template <class Command>
void send(Application& application, Command& command, Callback<typename Command::Result>& done) {
  application.check_running();
  done = within_lease(application.ownership, std::move(done));
  if constexpr (std::is_same_v<Command, Undeploy>) {
    throw Error{ErrorCode::invalid_argument,
                "expected every partition to keep the same deployments, found a call to undeploy, "
                "which those with instances would refuse: suspend the definitions instead"};
  } else if constexpr (ForOneStore<Command>) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("expected {} on one of engines(), found it on the whole application",
                            name_of<Command>)};
  } else if constexpr (ForAny<Command>) {
    application.host.first().execute_async(std::move(command), std::move(done));
  } else if constexpr (std::is_same_v<Command, LockJobs>) {
    std::make_shared<JobSearch>(application, std::move(command), std::move(done))->ask(0);
  } else if constexpr (ForAllInOrder<Command>) {
    if constexpr (std::is_same_v<Command, Deploy>) application.prepare(command);
    application.tell_all_in_order(call_of(command), merging(std::move(done), true));
  } else if (const Owner owner = owner_of(application, command)) {
    send_to(application, *owner, std::move(command), std::move(done));
  } else if constexpr (Broadcast<Command>) {
    application.broadcast(call_of(command), merging(std::move(done), true));
  } else if constexpr (requires(typename Command::Result sum) { merge(sum, sum); }) {
    send_to_each(application, command, std::move(done));
  }
}

template <class Answer>
Callback<Answer> encoding(Callback<std::string> done) {
  return [done = std::move(done)](const Result<Answer>& result) mutable {
    done(result ? Result<std::string>{wire::encode(result.value())} : result.error());
  };
}

template <class Command>
void arrive(Host& host, std::uint32_t partition, const Call& call, const Origin& origin,
            Callback<std::string>& done) {
  if constexpr (Travels<Command>) {
    auto command = wire::decode<Command>(call.arguments);
    if constexpr (std::is_same_v<Command, MigrateInstances>) {
      const auto is_elsewhere = [&](InstanceId id) {
        return id.value % host.share.count != partition;
      };
      if (command.instances) std::erase_if(*command.instances, is_elsewhere);
    }
    host.engines.at(partition).execute_async(
        std::move(command), encoding<typename Command::Result>(std::move(done)), origin);
  } else {
    // Not the command's fault: a partition that runs a newer version would carry it out.
    done(Error{ErrorCode::storage,
               fmt::format("expected a command that this version of Signalbox knows, found "
                           "'{:.40}': run the same version everywhere",
                           call.command)});
  }
}

}  // namespace

void perform(Host& host, std::uint32_t partition, const Call& call, const Origin& origin,
             Callback<std::string> done) {
  using Arrive = decltype(&arrive<Deploy>);
#define SIGNALBOX_ROW(Command) {name_of<Command>, arrive<Command>},
  static const std::map<std::string_view, Arrive> table{SIGNALBOX_FOR_EACH_COMMAND(SIGNALBOX_ROW)};
#undef SIGNALBOX_ROW
  try {
    const auto row = table.find(call.command);
    (row == table.end() ? arrive<void> : row->second)(host, partition, call, origin, done);
  } catch (const Error& unreadable) {
    done(unreadable);
  }
}

template <class Command>
void Partitions::execute_async(Command command, Callback<typename Command::Result> done) const {
  try {
    send(*application_, command, done);
  } catch (const Error& refusal) {
    call_back(done, refusal);
  }
}

#define SIGNALBOX_INSTANTIATE(Command) \
  template void Partitions::execute_async(Command, Callback<Command::Result>) const;
SIGNALBOX_FOR_EACH_COMMAND(SIGNALBOX_INSTANTIATE)
#undef SIGNALBOX_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace signalbox::kafka
