#include "persistence/copy.hpp"

#include "persistence/checksum.hpp"
#include "persistence/cursor.hpp"

#include <optional>

namespace signalbox::persistence {
namespace {

/// A commit that must grow the source waits for one slice at most.
constexpr std::size_t slice_bytes = std::size_t{4} << 20U;

/// Returns the key at which the next slice begins.
std::optional<Key> copy_slice(Cursor& rows, TableCursor& copy) {
  std::size_t bytes = 0;
  while (const auto row = rows.next()) {
    if (bytes >= slice_bytes) return row->key;
    // In a table and in the journal alike, a row's checksum follows its bytes.
    const std::string_view sealed{row->bytes.data(), row->bytes.size() + sizeof(Checksum)};
    copy.put(row->key, sealed, true);
    bytes += sealed.size();
  }
  return std::nullopt;
}

}  // namespace

void copy_tables(Environment& source, Transaction& held, const std::filesystem::path& folder) {
  Environment target{folder, Environment::Mode::create_unsynced};
  for (std::size_t index = 0; index < table_count; ++index) {
    const auto table = static_cast<Table>(index);
    for (std::optional<Key> next = Key{}; next;) {
      target.write([&, from = *next](Transaction& transaction) {
        const auto staying = source.stay();
        Cursor rows{source, held, table};
        TableCursor copy{target, transaction, table};
        rows.start_at(from);
        next = copy_slice(rows, copy);
      });
    }
  }
  target.finish();
}

}  // namespace signalbox::persistence
