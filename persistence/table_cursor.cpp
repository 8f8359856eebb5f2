#include "persistence/table_cursor.hpp"

#include "persistence/checksum.hpp"
#include "persistence/failure.hpp"

#include <boost/endian/conversion.hpp>

#include <array>

namespace signalbox::persistence {
namespace {

constexpr std::size_t number_size = sizeof(std::uint64_t);

/// Big-endian, so that LMDB's order of bytes is the order of numbers. A second number of zero is
/// left out, which sorts first all the same.
class StoredKey {
 public:
  explicit StoredKey(Key key) : size_{key.second == 0 ? number_size : 2 * number_size} {
    boost::endian::store_big_u64(bytes_.data(), key.first);
    boost::endian::store_big_u64(bytes_.data() + number_size, key.second);
  }

  MDB_val view() { return {size_, bytes_.data()}; }

 private:
  std::array<unsigned char, 2 * number_size> bytes_{};
  std::size_t size_;
};

}  // namespace

TableCursor::TableCursor(const Environment& environment, Transaction& transaction, Table table)
    : environment_{environment}, table_{table} {
  environment.check(mdb_cursor_open(transaction.handle, environment.handle(table), &handle_),
                    "read");
}

bool TableCursor::move(Key key, MDB_cursor_op operation) {
  StoredKey stored{key};
  MDB_val place = stored.view();
  const int status = mdb_cursor_get(handle_, &place, &value_, operation);
  if (status == MDB_NOTFOUND) return false;
  environment_.check(status, "read");
  key_ = place;
  return true;
}

std::uintptr_t TableCursor::page_of(Key key, std::size_t page_size) {
  return to_first_from(key) ? reinterpret_cast<std::uintptr_t>(key_.mv_data) / page_size : 0;
}

Key TableCursor::key() const {
  const auto* bytes = static_cast<const unsigned char*>(key_.mv_data);
  if (key_.mv_size == number_size) return {boost::endian::load_big_u64(bytes)};
  if (key_.mv_size != 2 * number_size) {
    fail(environment_.folder(),
         fmt::format("expected a key of 8 or 16 bytes in {}, found {}: the store is damaged",
                     to_string(table_), key_.mv_size));
  }
  return {boost::endian::load_big_u64(bytes), boost::endian::load_big_u64(bytes + number_size)};
}

Row TableCursor::row() const {
  const std::string_view sealed{static_cast<const char*>(value_.mv_data), value_.mv_size};
  const Row found{key(), sealed.substr(0, sealed.size() - sizeof(Checksum))};
  const Checksum sum = checksum(table_, found.key, found.bytes);
  if (!sealed.ends_with(std::string_view{sum.data(), sum.size()})) {
    fail(environment_.folder(),
         fmt::format("expected the record {}/{}/{} to match its checksum, found it damaged. "
                     "Restore the store from a backup.",
                     to_string(table_), found.key.first, found.key.second));
  }
  return found;
}

void TableCursor::put(Key key, std::string_view sealed, bool at_end) {
  StoredKey stored{key};
  MDB_val place = stored.view();
  MDB_val value{sealed.size(), const_cast<char*>(sealed.data())};
  environment_.check(mdb_cursor_put(handle_, &place, &value, at_end ? MDB_APPEND : 0), "write");
}

void TableCursor::erase() {
  environment_.check(mdb_cursor_del(handle_, 0), "write");
}

}  // namespace signalbox::persistence
