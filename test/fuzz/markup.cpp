#include "markup.hpp"

#include <algorithm>
#include <random>

namespace signalbox::fuzz {
namespace {

constexpr auto npos = std::string_view::npos;

/// Places in a text that is taken to be well-formed. Each function gives a part of the text.
class Picker {
 public:
  explicit Picker(unsigned seed) : random_{seed} {}

  std::size_t below(std::size_t count) { return random_() % count; }

  /// With all that it contains.
  std::string_view element(std::string_view text) {
    const std::size_t start = after("<", text);
    if (start == npos || text.substr(start).starts_with('/')) return text.substr(0, 0);
    std::size_t open = start - 1;
    for (int depth = 0; open != npos; open = text.find('<', open + 1)) {
      const std::size_t close = text.find('>', open);
      if (close == npos) break;
      if (text[close - 1] != '/') depth += text[open + 1] == '/' ? -1 : 1;
      if (depth == 0) return text.substr(start - 1, close + 2 - start);
    }
    return text.substr(0, 0);
  }

  /// With the space before it.
  std::string_view attribute(std::string_view text) {
    const std::string_view quoted = value(text);
    const std::size_t end = offset(quoted, text) + quoted.size();
    const std::size_t start = text.rfind(' ', offset(quoted, text));
    return start == npos ? text.substr(0, 0) : text.substr(start, end + 1 - start);
  }

  /// Of an attribute, without its quotes.
  std::string_view value(std::string_view text) { return up_to('"', after("=\"", text), text); }
  /// What follows a tag, which for an expression is its source.
  std::string_view content(std::string_view text) { return up_to('<', after(">", text), text); }
  /// Of a tag.
  std::string_view name(std::string_view text) {
    const std::string_view tag = element(text);
    return tag.empty() ? tag : tag.substr(1, tag.find_first_of(" />") - 1);
  }

  static std::size_t offset(std::string_view part, std::string_view text) {
    return static_cast<std::size_t>(part.data() - text.data());
  }

 private:
  std::size_t after(std::string_view mark, std::string_view text) {
    const std::size_t found = text.find(mark, below(text.size() + 1));
    return found == npos ? npos : found + mark.size();
  }

  static std::string_view up_to(char mark, std::size_t start, std::string_view text) {
    return start == npos ? text.substr(0, 0) : text.substr(start, text.find(mark, start) - start);
  }

  std::mt19937 random_;
};

void replace(std::string& text, std::string_view part, std::string_view with) {
  text.replace(Picker::offset(part, text), part.size(), std::string{with});
}

void rename(std::string& text, std::string_view element, const std::string& name) {
  if (element.empty()) return;
  std::string renamed{element};
  if (!renamed.ends_with("/>")) renamed.replace(renamed.rfind('<'), npos, "</" + name + '>');
  renamed.replace(1, renamed.find_first_of(" />") - 1, name);
  replace(text, element, renamed);
}

}  // namespace

void mutate_markup(std::string& text, std::span<const std::string> donors, unsigned seed) {
  Picker pick{seed};
  const std::string_view donor = pick.below(3) == 0 ? text : donors[pick.below(donors.size())];
  switch (pick.below(9)) {
    case 0: return replace(text, pick.element(text), {});
    case 1: return replace(text, pick.attribute(text), {});
    case 2: return replace(text, pick.value(text), pick.value(text));
    case 3: return replace(text, pick.value(text), pick.value(donor));
    case 4: return replace(text, pick.content(text), pick.content(donor));
    case 5: return replace(text, pick.attribute(text).substr(0, 0), pick.attribute(donor));
    case 6: return rename(text, pick.element(text), std::string{pick.name(donor)});
    default: return replace(text, pick.content(text).substr(0, 0), pick.element(donor));
  }
}

}  // namespace signalbox::fuzz
