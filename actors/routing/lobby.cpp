#include "actors/routing/lobby.hpp"

#include "model/refusal.hpp"

namespace signalbox::actors {

Lobby::Ticket::Ticket(Lobby& lobby, Errand& errand, std::vector<Subject> subjects,
                      TimePoint deadline)
    : Ticket{lobby, errand, deadline} {
  subjects_ = std::move(subjects);
  if (lobby.closed_) throw Error{ErrorCode::invalid_state, "the engine is closing"};
  if (lobby.tickets_.size() >= lobby.seats_) {
    throw refusal(ErrorCode::overloaded,
                  "expected at most {} commands to wait for jobs or results (max_in_flight)",
                  lobby.seats_);
  }
  lobby.tickets_[number_] = this;
  lobby.by_errand_[&errand] = this;
  lobby.deadlines_.add(deadline, number_);
  for (const Subject& subject : subjects_) lobby.interests_.emplace(subject, number_);
}

Lobby::Ticket::~Ticket() {
  lobby_.tickets_.erase(number_);
  lobby_.by_errand_.erase(&errand_);
  lobby_.deadlines_.remove(deadline_, number_);
  for (const Subject& subject : subjects_) lobby_.interests_.erase({subject, number_});
}

Errand::Pause Lobby::Ticket::wait() {
  return std::exchange(has_news_, false) || expired ? Errand::Pause{} : errand_.sit_in_lobby();
}

void Lobby::seat(std::unique_ptr<Errand> errand) {
  Ticket& ticket = *by_errand_.at(errand.get());
  ticket.seated_ = std::move(errand);
}

void Lobby::announce(const Subject& subject, std::optional<model::Trigger> result) {
  for (auto interest = interests_.lower_bound({subject, 0});
       interest != interests_.end() && interest->first == subject; ++interest) {
    Ticket& ticket = *tickets_.at(interest->second);
    if (!ticket.result) ticket.result = std::exchange(result, {});
    call(ticket);
  }
}

void Lobby::close() {
  closed_ = true;
  for (const auto& [number, ticket] : tickets_) expire(*ticket);
}

bool Lobby::expire_blocking() {
  for (const auto& [number, ticket] : tickets_) {
    if (ticket->errand_.direct) expire(*ticket);
  }
  return !called_.empty();
}

std::vector<std::unique_ptr<Errand>> Lobby::take_due(TimePoint now) {
  while (const auto number = deadlines_.take_due(now)) expire(*tickets_.at(*number));
  return std::exchange(called_, {});
}

void Lobby::call(Ticket& ticket) {
  if (ticket.seated_) {
    called_.push_back(std::move(ticket.seated_));
  } else {
    ticket.has_news_ = true;
  }
}

void Lobby::expire(Ticket& ticket) {
  ticket.expired = true;
  call(ticket);
}

}  // namespace signalbox::actors
