#pragma once

#include "model/deployment/definition.hpp"
#include "model/events/registry.hpp"

#include <signalbox/check.hpp>

#include <memory>
#include <span>
#include <vector>

namespace signalbox::model {

/// What some files hold. It can be deployed if the report has no problem.
struct Reading {
  CheckReport report{};
  std::vector<std::shared_ptr<const Definition>> definitions{};
  std::vector<std::shared_ptr<const EventDefinition>> events{};
  std::vector<std::shared_ptr<const ChannelDefinition>> channels{};
};

/// Reads the files of one deployment, and reports all their problems at once.
Reading read_bundle(std::span<const Resource> resources);

/// What is probably a mistake in `fresh`, given everything that is `deployed`, itself included.
std::vector<Problem> lint(std::span<const Definition* const> fresh,
                          std::span<const Definition* const> deployed);

}  // namespace signalbox::model
