// Each C++ block of README.md and docs/ must be quoted from a sample or from a test in this folder,
// so that it is compiled and run. Indentation and blank lines do not count, and a line that is just
// `// ...` skips ahead.

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

Lines lines_of(const fs::path& file) {
  Lines lines;
  std::ifstream stream{file};
  for (std::string line; std::getline(stream >> std::ws, line);) lines.push_back(line);
  return lines;
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view ending) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator{SIGNALBOX_SOURCE / folder}) {
    if (entry.path().extension() == ending) files.push_back(entry.path());
  }
  return files;
}

std::vector<Lines> blocks_of(const Lines& page) {
  std::vector<Lines> blocks;
  const auto opens = [](const std::string& line) { return line == "```cpp" || line == "```c++"; };
  for (auto line = page.begin(); (line = std::find_if(line, page.end(), opens)) != page.end();) {
    const auto end = std::find(++line, page.end(), "```");
    if (line != end) blocks.emplace_back(line, end);
  }
  return blocks;
}

bool quotes(const Lines& block, const Lines& source) {
  auto place = source.begin();
  for (auto run = block.begin(); run != block.end();) {
    const auto end = std::find(run, block.end(), "// ...");
    place = std::search(place, source.end(), run, end);
    if (place == source.end()) return false;
    place += end - run;
    run = end == block.end() ? end : std::next(end);
  }
  return true;
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_quotation_keeps_the_lines_and_their_order) {
  const Lines source{"a", "b", "c", "d"};
  BOOST_TEST(quotes({"b", "c"}, source));
  BOOST_TEST(quotes({"a", "// ...", "d"}, source));
  BOOST_TEST(!quotes({"a", "c"}, source));
  BOOST_TEST(!quotes({"c", "// ...", "a"}, source));
}

BOOST_AUTO_TEST_CASE(all_code_in_the_manual_is_quoted_from_code_that_runs) {
  std::vector<Lines> sources;
  for (const auto* folder : {"samples", "samples/kafka", "samples/server", "samples/simulation",
                             "test/docs", "test/simulation"}) {
    std::ranges::transform(files_in(folder, ".cpp"), std::back_inserter(sources), lines_of);
  }
  std::size_t checked = 0;
  for (const auto* folder : {".", "docs"}) {
    for (const fs::path& page : files_in(folder, ".md")) {
      for (const Lines& block : blocks_of(lines_of(page))) {
        const auto quoted = [&](const Lines& source) { return quotes(block, source); };
        BOOST_TEST(std::ranges::any_of(sources, quoted),
                   page << ": no source has the block that begins: " << block.front());
        ++checked;
      }
    }
  }
  BOOST_TEST(checked > 0U);
}
