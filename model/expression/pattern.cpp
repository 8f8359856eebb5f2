#include "model/expression/pattern.hpp"

#include "model/expression/text.hpp"
#include "model/refusal.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/iterator/iterator_adaptor.hpp>
#include <boost/regex.hpp>

namespace signalbox::model::expression {

struct Pattern::Compiled {
  std::string source;
  boost::wregex regex;
};

namespace {

constexpr std::size_t max_pattern_bytes = 4096;
constexpr std::size_t steps_to_compile_a_byte = 20;

/// Charges for each character read, which is what stops runaway backtracking.
class MeteredIterator : public boost::iterator_adaptor<MeteredIterator, const wchar_t*> {
 public:
  MeteredIterator() = default;
  MeteredIterator(const wchar_t* at, Budget* budget) : iterator_adaptor_{at}, budget_{budget} {}

 private:
  friend class boost::iterator_core_access;

  [[nodiscard]] const wchar_t& dereference() const {
    budget_->spend(1);
    return *base();
  }

  Budget* budget_ = nullptr;
};

using Match = boost::match_results<MeteredIterator>;

std::string between(MeteredIterator first, MeteredIterator last) {
  return narrowed({first.base(), last.base()});
}

/// A text that is being searched.
class Search {
 public:
  Search(const Pattern::Compiled& pattern, std::string_view text, Budget* budget)
      : pattern_{pattern},
        text_{widened(text)},
        done_{text_.data(), budget},
        end_{text_.data() + text_.size(), budget} {}

  bool matches_all() {
    return bounded([&] { return boost::regex_match(done_, end_, match_, pattern_.regex); });
  }

  /// Moves on to the next match.
  bool next() {
    MeteredIterator from = done_;
    if (found_) {
      from = done_ = match_[0].second;
      const bool was_empty = match_[0].first == from;
      if (was_empty && from == end_) return found_ = false;
      if (was_empty) ++from;
    }
    const MeteredIterator start = end_ - static_cast<std::ptrdiff_t>(text_.size());
    const auto flags = from == start ? boost::match_default : boost::match_prev_avail;
    return found_ = bounded([&] {
             return boost::regex_search(from, end_, match_, pattern_.regex, flags, start);
           });
  }

  /// The text from the end of the match before to this match.
  [[nodiscard]] std::string skipped() const { return between(done_, match_[0].first); }
  /// The text from the end of the match before.
  [[nodiscard]] std::string rest() const { return between(done_, end_); }
  [[nodiscard]] std::string group(int number) const {
    return match_[number].matched ? between(match_[number].first, match_[number].second) : "";
  }

 private:
  template <class Attempt>
  bool bounded(Attempt attempt) const {
    try {
      return attempt();
    } catch (const Error&) {
      throw;
    } catch (const std::runtime_error&) {
      throw refusal(ErrorCode::limit_exceeded,
                    "expected a regular expression that backtracks less, found '{}'",
                    abridged(pattern_.source, 60));
    }
  }

  const Pattern::Compiled& pattern_;
  std::wstring text_;
  MeteredIterator done_;
  MeteredIterator end_;
  Match match_;
  bool found_ = false;
};

/// Gives Java's Unicode classes the names that Boost knows them by.
std::string with_boost_classes(std::string source) {
  for (const auto& [java, ours] :
       std::initializer_list<std::pair<const char*, const char*>>{{"{L}", "{alpha}"},
                                                                  {"{Lu}", "{upper}"},
                                                                  {"{Ll}", "{lower}"},
                                                                  {"{N}", "{digit}"},
                                                                  {"{Nd}", "{digit}"}}) {
    boost::replace_all(source, fmt::format("\\p{}", java), fmt::format("\\p{}", ours));
    boost::replace_all(source, fmt::format("\\P{}", java), fmt::format("\\P{}", ours));
  }
  return source;
}

std::shared_ptr<const Pattern::Compiled> compile(const std::string& source) {
  constexpr auto java = boost::regex::perl | boost::regex::no_mod_m | boost::regex::no_mod_s;
  try {
    const std::string translated = with_boost_classes(source);
    boost::wregex regex;
    regex.imbue(translated == source ? std::locale::classic() : unicode_locale());
    regex.assign(widened(translated), java);
    return std::make_shared<Pattern::Compiled>(source, std::move(regex));
  } catch (const std::runtime_error&) {
    throw mismatch("a regular expression", Value(source));
  }
}

void append_replacement(std::string& result, std::string_view replacement, const Search& search,
                        Budget& budget) {
  budget.spend(replacement.size());
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    const char next = at + 1 < replacement.size() ? replacement[at + 1] : '\0';
    if (replacement[at] == '$' && next >= '0' && next <= '9') {
      const std::string group = search.group(replacement[++at] - '0');
      budget.spend_on_text(group.size());
      result += group;
    } else {
      if (replacement[at] == '\\' && next != '\0') ++at;
      result += replacement[at];
    }
  }
}

}  // namespace

Pattern::Pattern(std::string_view pattern, std::string_view flags, Budget& budget)
    : budget_{&budget} {
  if (pattern.size() > max_pattern_bytes) {
    throw refusal(ErrorCode::limit_exceeded,
                  "expected a regular expression of at most {} bytes, found {}", max_pattern_bytes,
                  pattern.size());
  }
  if (flags.find_first_not_of("imsx") != std::string_view::npos) {
    throw mismatch("flags out of i, m, s and x", Value(flags));
  }
  const std::string source =
      flags.empty() ? std::string{pattern} : fmt::format("(?{}){}", flags, pattern);
  // A filter applies one pattern to each item, so the last one is worth keeping.
  thread_local std::shared_ptr<const Compiled> last;
  if (!last || last->source != source) {
    budget.spend(source.size() * steps_to_compile_a_byte);
    last = compile(source);
  }
  compiled_ = last;
}

bool Pattern::matches_all_of(std::string_view text) const {
  return Search{*compiled_, text, budget_}.matches_all();
}

bool Pattern::occurs_in(std::string_view text) const {
  return Search{*compiled_, text, budget_}.next();
}

std::string Pattern::replace(std::string_view text, std::string_view replacement,
                             std::size_t most) const {
  std::string result;
  Search search{*compiled_, text, budget_};
  for (; search.next() && most > 0; --most) {
    result += search.skipped();
    append_replacement(result, replacement, search, *budget_);
  }
  return result + search.rest();
}

boost::json::array Pattern::split(std::string_view text, std::size_t most) const {
  boost::json::array parts;
  Search search{*compiled_, text, budget_};
  while (search.next() && parts.size() + 1 < most) {
    budget_->spend(1);
    const std::string part = search.skipped();
    if (!parts.empty() || !part.empty() || !search.group(0).empty()) parts.emplace_back(part);
  }
  parts.emplace_back(search.rest());
  return parts;
}

boost::json::array Pattern::extract(std::string_view text) const {
  boost::json::array matches;
  for (Search search{*compiled_, text, budget_}; search.next(); budget_->spend(1)) {
    matches.emplace_back(search.group(0));
  }
  return matches;
}

}  // namespace signalbox::model::expression
