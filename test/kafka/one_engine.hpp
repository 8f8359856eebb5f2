#pragma once

#include "broker.hpp"

namespace signalbox::kafka::test {

using Numbers = std::vector<std::int64_t>;

/// The member of a channel file that gives it these client properties.
inline std::string custom(const Properties& properties) {
  boost::json::array list;
  for (const auto& [name, value] : properties) {
    list.push_back(Variables{{"name", name}, {"value", value}});
  }
  return R"(, "customProperties": )" + to_json(list);
}

/// An engine with its connector, on topics of its own.
struct OneEngine : Topics {
  std::optional<Engine> engine{std::in_place, Options{.store = folder.path() / "store"}};
  std::optional<Connector> connector;

  void start(const Deploy& deploy) {
    engine->execute(deploy);
    connector.emplace(*engine, settings);
  }

  /// Closes the engine, and opens it again afterwards.
  void while_closed(const std::function<void()>& meanwhile) {
    connector.reset();
    engine.reset();
    meanwhile();
    engine.emplace(Options{.store = folder.path() / "store"});
    connector.emplace(*engine, settings);
  }

  [[nodiscard]] bool has_echoed(std::size_t count) const {
    return eventually([&] { return instances_of(*engine, "echo") >= count; }) &&
           instances_of(*engine, "echo") == count;
  }

  [[nodiscard]] bool fails_with(std::string_view part) const {
    return eventually([&] {
      return std::ranges::any_of(connector->status(), [&](const ChannelStatus& channel) {
        return contains(channel.failure, part);
      });
    });
  }

  [[nodiscard]] Properties transactional() const {
    Properties properties = direct;
    properties["transactional.id"] = name;
    return properties;
  }

  /// Once the channel has found where to read, and the group stands there.
  [[nodiscard]] bool reads_from(std::int64_t offset) const {
    Consumer group{direct, in};
    return eventually([&] {
      const Consumer::Commit commit = group.committed({{{in, 0}, 0}})[{in, 0}];
      return commit.offset == offset && !commit.note.empty();
    });
  }

  [[nodiscard]] std::vector<std::int64_t> numbers_sent(std::size_t count) const {
    std::vector<std::int64_t> numbers;
    std::ranges::transform(read(out, count), std::back_inserter(numbers), number_in);
    return numbers;
  }
};

}  // namespace signalbox::kafka::test
