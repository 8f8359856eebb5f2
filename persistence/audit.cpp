#include "persistence/audit.hpp"

#include "persistence/failure.hpp"
#include "persistence/folder.hpp"
#include "persistence/table_cursor.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <utility>

namespace signalbox::persistence {
namespace {

/// The child's notes each begin with one of these, and end with a zero byte.
enum class Note : char { part = 'p', problem = '!', done = '.' };

/// The child's only open file besides the store's.
constexpr int to_parent = STDOUT_FILENO;

void tell(Note note, std::string_view text = {}) {
  const std::string bytes = fmt::format("{}{}{}", static_cast<char>(note), text, '\0');
  if (::write(to_parent, bytes.data(), bytes.size()) != std::ssize(bytes)) std::_Exit(1);
}

class Auditor {
 public:
  // It does not share the parent's environment, whose locks belong to the parent.
  explicit Auditor(const std::filesystem::path& folder)
      : environment_{folder, Environment::Mode::open},
        transaction_{environment_.begin_reading()},
        page_size_{environment_.size_of(*transaction_, Table::meta).ms_psize},
        taken_(std::filesystem::file_size(folder / data_file) / page_size_) {}

  void check_all() {
    for (std::size_t index = 0; index <= table_count; ++index) {
      const auto table = static_cast<Table>(index);
      tell(Note::part, fmt::format("the table {}", to_string(table)));
      noting_errors([&] { check_table(table); });
    }
    tell(Note::part, "the list of free pages");
    noting_errors([&] { check_free_pages(); });
  }

 private:
  template <class Check>
  void noting_errors(Check check) {
    try {
      check();
    } catch (const Error& error) {
      if (++problems_ <= most_problems) tell(Note::problem, error.message());
    }
  }

  void require(bool sound, std::string_view expected, std::string_view where) const {
    if (sound) return;
    fail(environment_.folder(),
         fmt::format("expected {} in {}, found a damaged page. Restore the store from a backup.",
                     expected, where));
  }

  void check_table(Table table) {
    const std::string_view name = to_string(table);
    TableCursor rows{environment_, *transaction_, table};
    std::optional<Key> previous;
    std::uintptr_t previous_page = 0;
    std::size_t count = 0;
    for (bool found = rows.to_first(); found; found = rows.to_next(), ++count) {
      const Key key = rows.key();
      require(std::exchange(previous, key) < key, "rising keys", name);
      // A fresh cursor comes down from the root, and so tries the branches.
      TableCursor search{environment_, *transaction_, table};
      const std::uintptr_t page = search.page_of(key, page_size_);
      require(page != 0 && search.key() == key, "to find each row by its key", name);
      if (std::exchange(previous_page, page) != page) take_leaf(page, name);
      noting_errors([&] { static_cast<void>(rows.row()); });
    }
    const std::size_t counted = environment_.size_of(*transaction_, table).ms_entries;
    require(count == counted, fmt::format("{} rows", counted), name);
  }

  /// A page begins with its own number, which a writer trusts when it frees the page.
  void take_leaf(std::uintptr_t page, std::string_view where) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): LMDB does not say where its map is.
    const std::size_t number = number_at(reinterpret_cast<const char*>(page * page_size_));
    if (!first_page_) first_page_ = page - number;
    require(page - number == first_page_, "each page to know its place", where);
    take(number, where);
  }

  /// Each record of LMDB's table 0 is a count, and that many page numbers.
  void check_free_pages() {
    constexpr std::string_view where = "the list of free pages";
    constexpr std::size_t width = sizeof(std::size_t);
    MDB_cursor* handle = nullptr;
    environment_.check(mdb_cursor_open(transaction_->handle, 0, &handle), "read");
    const std::unique_ptr<MDB_cursor, decltype(&mdb_cursor_close)> cursor{handle, mdb_cursor_close};
    MDB_val key{};
    MDB_val list{};
    for (int status = 0;
         (status = mdb_cursor_get(handle, &key, &list, MDB_NEXT)) != MDB_NOTFOUND;) {
      environment_.check(status, "read the list of free pages");
      const auto* numbers = static_cast<const char*>(list.mv_data);
      const std::size_t count = number_at(numbers);
      require(count < list.mv_size / width, "whole records", where);
      for (std::size_t at = 1; at <= count; ++at) take(number_at(numbers + (at * width)), where);
    }
  }

  void take(std::size_t page, std::string_view where) {
    constexpr std::size_t header_pages = 2;
    require(page >= header_pages && page < taken_.size() && !taken_[page],
            "pages that have no other use", where);
    taken_[page] = true;
  }

  static std::size_t number_at(const char* bytes) {
    std::size_t number = 0;
    std::memcpy(&number, bytes, sizeof number);
    return number;
  }

  Environment environment_;
  std::unique_ptr<Transaction> transaction_;
  std::size_t page_size_;
  std::vector<bool> taken_;
  std::optional<std::uintptr_t> first_page_;
  std::size_t problems_ = 0;
};

/// A crash must not run the host's handlers, print, or dump core; and the host's sockets must close
/// when it closes them.
void leave_the_host_behind(int pipe) {
  for (const int crash : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE}) std::signal(crash, SIG_DFL);
  ::prctl(PR_SET_DUMPABLE, 0);
  ::dup2(pipe, to_parent);
  ::dup2(::open("/dev/null", O_WRONLY), STDERR_FILENO);
  ::closefrom(STDERR_FILENO + 1);
}

[[noreturn]] void audit_as_child(const std::filesystem::path& folder, int pipe) noexcept {
  leave_the_host_behind(pipe);
  try {
    Auditor{folder}.check_all();
  } catch (const Error& error) {
    tell(Note::problem, error.message());
  }
  tell(Note::done);
  std::_Exit(0);
}

std::string read_to_end(int pipe) {
  std::string bytes;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = ::read(pipe, buffer.data(), buffer.size())) != 0;) {
    if (size > 0) bytes.append(buffer.data(), static_cast<std::size_t>(size));
    if (size < 0 && errno != EINTR) break;
  }
  return bytes;
}

/// The exit status is of no use: a host may reap all children itself.
std::string notes_of_child(const std::filesystem::path& folder) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_to(folder, "make a pipe");
  const Descriptor from_child{ends[0]};
  pid_t child = 0;
  {
    const Descriptor for_child{ends[1]};
    child = ::fork();
    if (child < 0) fail_to(folder, "start a process to check it");
    if (child == 0) audit_as_child(folder, for_child.number);
  }
  std::string notes = read_to_end(from_child.number);
  while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  return notes;
}

}  // namespace

std::vector<std::string> audit(const std::filesystem::path& folder) {
  require_store(folder);
  const OpenerLock onlooker{folder, OpenerLock::Mode::shared};
  std::istringstream notes{notes_of_child(folder)};
  std::vector<std::string> problems;
  std::string part = "the list of tables";
  for (std::string note; std::getline(notes, note, '\0');) {
    switch (static_cast<Note>(note[0])) {
      case Note::part: part = note.substr(1); break;
      case Note::problem: problems.push_back(note.substr(1)); break;
      case Note::done: return problems;
    }
  }
  problems.push_back(
      fmt::format("store '{}': expected to read {}, found a damaged page on which LMDB crashes. "
                  "Restore the store from a backup.",
                  folder.string(), part));
  return problems;
}

}  // namespace signalbox::persistence
