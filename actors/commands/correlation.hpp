#pragma once

#include "actors/commands/prepare.hpp"
#include "model/deployment/catalog.hpp"

#include <signalbox/views.hpp>

#include <boost/container/small_vector.hpp>

#include <string>
#include <vector>

namespace signalbox::actors {

/// A start event that applies.
struct Opening {
  model::DeclaredStart start{};
  std::string unique_key{};
};

using Openings = boost::container::small_vector<Opening, 1>;

/// What the correlation starts, if its waits let it. Says in `near` why other starts do not apply.
Openings openings_for(Context& context, const Correlation& correlation,
                      std::vector<NearMiss>* near = nullptr);

/// Correlate, else start, else buffer. A single wait has taken the message when this returns; the
/// rest is at the front of the errand's outbox. Throws `ambiguous`. If it reaches nothing, the
/// receipt says so.
Routine<Receipt> route(Context& context, Errand& errand, Correlation& correlation,
                       std::uint32_t depth);

/// Whether a call is refused if it reaches nothing.
inline bool must_reach(const Correlation& correlation) {
  return !correlation.all || correlation.reach == CorrelateMessage::Reach::start_only;
}

/// Enters a message or event that reached nothing in the log. For a signal, that is no news.
void log_if_unmatched(Context& context, const Correlation& correlation, const Receipt& receipt);

/// What it almost reaches, the likeliest cause first. The time that this takes is bounded.
Routine<std::vector<NearMiss>> near_misses(Context& context, Errand& errand,
                                           const Correlation& correlation);

/// `message 'paid' (business key "A-17")`.
std::string describe(const model::Envelope& envelope);
/// That it reached nothing, with a line for each near miss.
std::string no_match_text(const model::Envelope& envelope, const std::vector<NearMiss>& near);
Error ambiguity(const Correlation& correlation);

}  // namespace signalbox::actors
