#pragma once

#include <signalbox/commands/queries.hpp>

#include <filesystem>

namespace signalbox::store {

/// What to list, and how. Each list reads the filters that apply to it.
struct Inspection {
  std::filesystem::path store{};
  InstanceFilter in{};
  WaitFilter wait{};
  FindInstances::Among among = FindInstances::Among::unfinished;
  bool latest = false;
  Paging paging{};
  bool json = false;
};

// Each prints to the standard output, a page at a time, what one commit of the store holds.
void list_definitions(const Inspection& inspection);
void list_instances(const Inspection& inspection);
void list_waits(const Inspection& inspection);
void list_subscriptions(const Inspection& inspection);
void list_incidents(const Inspection& inspection);

}  // namespace signalbox::store
