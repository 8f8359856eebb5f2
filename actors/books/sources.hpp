#pragma once

#include "actors/routing/journal.hpp"

#include <signalbox/commands/transport.hpp>

#include <map>
#include <string>
#include <vector>

namespace signalbox::actors {

/// Which offsets of each source are finished.
class Sources {
 public:
  Sources(persistence::Reader& reader, Journal& journal);

  [[nodiscard]] bool is_finished(const Origin& origin) const;
  void finish(const Origin& origin);
  void forget(const std::string& name);
  /// Writes each source that has changed, once for the whole group.
  void save();

  [[nodiscard]] std::vector<Source> all() const;

 private:
  struct Entry {
    persistence::SourceRecord record{};
    bool changed = false;
  };

  Journal& journal_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::vector<Entry*> changed_;
};

}  // namespace signalbox::actors
