#include "markup.hpp"
#include "persistence/state_edits.hpp"
#include "targets.hpp"
#include "walk.hpp"

namespace signalbox::fuzz {
namespace {

/// Sends an event with every field through the channel, and has the channel read it.
void carry(const model::ChannelDefinition& channel, const model::EventDefinition& event) {
  Variables payload;
  for (const model::EventField& field : event.fields) payload[field.name] = "17";
  accepted([&] {
    const Variables typed = event.typed(payload, payload);
    std::ignore = event.correlation(typed);
    std::ignore = channel.decode(channel.encode(event, typed).body);
  });
}

void feed_model(std::string_view input) {
  using Format = model::ChannelDefinition::Format;
  const model::Reading reading = read_file(input);
  std::vector<const model::Definition*> definitions;
  definitions.reserve(reading.definitions.size());
  for (const auto& definition : reading.definitions) definitions.push_back(definition.get());
  std::ignore = model::lint(definitions, definitions);

  for (const auto& channel : reading.channels) carry(*channel, {"order", "", {{"type"}, {"id"}}});
  for (const auto& event : reading.events) {
    for (const Format format : {Format::json, Format::xml}) carry({.format = format}, *event);
  }
  walk(reading, [](const model::State& state) {
    const std::string row{persistence::encode_whole(state)};
    model::State loaded;
    persistence::apply_edits(row, persistence::Detail::whole, loaded);
    require(persistence::encode_whole(loaded) == row, "a state is loaded as it was saved");
    require(loaded.size() == state.size(), "a state's size follows from what it holds");
  });
}

void mutate_model(std::string& input, unsigned seed) {
  static const std::vector<std::string> donors = model_files();
  mutate_markup(input, donors, seed);
}

}  // namespace

const Target models{feed_model, model_files, mutate_model};

}  // namespace signalbox::fuzz
