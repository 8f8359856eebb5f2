#include "model/deployment/reading.hpp"

#include "model/bpmn/reader.hpp"
#include "model/cmmn/reader.hpp"
#include "model/encoding.hpp"
#include "model/events/reader.hpp"
#include "model/limits.hpp"
#include "model/refusal.hpp"
#include "model/spelling.hpp"
#include "model/xml/document.hpp"
#include "model/xml/text.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <tuple>
#include <utility>

namespace signalbox::model {
namespace {

void sort_by_place(std::vector<Problem>& problems) {
  std::ranges::stable_sort(
      problems, {}, [](const Problem& problem) { return std::tie(problem.file, problem.line); });
}

/// Messages and history repeat these many times over. Throws `TextFault`.
void check_names(const xml::Element& element) {
  try {
    check_name_size("a tag", element.name);
    check_name_size("an id", element.attribute("id").value_or(""));
    check_name_size("a name", element.attribute("name").value_or(""));
  } catch (const Error& error) {
    throw TextFault{element.line, std::string{error.message()}};
  }
  for (const xml::Element& child : element.children) check_names(child);
}

/// What the engine does instead of using a file that the peers' users deploy beside their models.
/// Empty for any other file.
std::string_view instead_of_using(std::string_view file) {
  const auto is_any = [file](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](auto one) { return boost::iends_with(file, one); });
  };
  if (is_any({".dmn", ".dmn11.xml"})) {
    return "a decision becomes a job, for a handler or worker to decide";
  }
  if (is_any({".js", ".groovy", ".ftl"})) {
    return "a script becomes a job, for a handler or worker to run";
  }
  if (is_any({".form", ".html"})) return "a task only names its form";
  return is_any({".png", ".svg", ".jpg"}) ? "diagrams are drawn from the models" : "";
}

class BundleReader {
 public:
  void add(const Resource& resource) {
    if (const std::string_view instead = instead_of_using(resource.name); !instead.empty()) {
      return pass_over(resource, instead);
    }
    const std::size_t problems = reading_.report.problems.size();
    read(resource);
    if (reading_.report.problems.size() == problems) doubt_accents(resource);
  }

  Reading finish() && {
    sort_by_place(reading_.report.problems);
    sort_by_place(reading_.report.warnings);
    return std::move(reading_);
  }

 private:
  void read(const Resource& resource) {
    const auto is = [&](std::string_view ending) {
      return boost::iends_with(resource.name, ending);
    };
    if (is(".bpmn") || is(".cmmn") || is(".xml")) {
      add_model(resource);
    } else if (is(".event")) {
      keep(read_event(resource, reading_.report), "event key", resource, reading_.events);
    } else if (is(".channel")) {
      keep(read_channel(resource, reading_.report), "channel key", resource, reading_.channels);
    } else {
      refuse({.file = resource.name,
              .message =
                  "expected a file name that ends in .bpmn, .cmmn, .xml, .event or .channel, "
                  "found another"});
    }
  }

  void pass_over(const Resource& resource, std::string_view instead) try {
    check_file_size(resource.bytes.size());
    reading_.report.warnings.push_back(
        {.file = resource.name, .message = fmt::format("is stored but not used: {}", instead)});
  } catch (const TextFault& fault) {
    refuse({.file = resource.name, .message = fault.what()});
  }

  void doubt_accents(const Resource& resource) {
    const std::string text = xml::document_text(resource.bytes);
    const std::size_t letter = find_loose_accent(text);
    if (letter == std::string::npos) return;
    reading_.report.warnings.push_back(
        {.file = resource.name,
         .line = LineCounter{text}.line_at(letter),
         .message =
             fmt::format("found an accent apart from its letter, in {}, which does not match "
                         "the usual spelling; save the file in Unicode's composed form, NFC",
                         spelled_out(text.substr(letter, 3)))});
  }

  void refuse(Problem problem) { reading_.report.problems.push_back(std::move(problem)); }

  /// Refuses a name that something else in the bundle has.
  void claim(std::string_view what, const std::string& name, Problem place) {
    const auto [owner, is_new] = owners_.try_emplace({std::string{what}, name}, place.file);
    if (is_new || name.empty()) return;
    place.message = fmt::format("expected each {} once in a deployment, found '{}' here and in {}",
                                what, name, owner->second);
    refuse(std::move(place));
  }

  template <class Read>
  void keep(std::optional<Read> read, std::string_view what, const Resource& resource,
            std::vector<std::shared_ptr<const Read>>& kept) {
    if (!read) return;
    claim(what, read->key, {.file = resource.name, .line = 1});
    if (trimmed(read->key) != read->key) {
      reading_.report.warnings.push_back(
          {resource.name,
           1,
           {},
           fmt::format("no model can name the {} {}, which has spaces around it", what,
                       excerpt(read->key))});
    }
    kept.push_back(std::make_shared<const Read>(*std::move(read)));
  }

  void add_model(const Resource& resource) {
    xml::Malformed fault;
    const auto document = xml::parse(resource.bytes, fault);
    if (!document) {
      refuse({.file = resource.name, .line = fault.line, .message = std::move(fault.message)});
      return;
    }
    const std::size_t first_found = reading_.report.definitions.size();
    const std::size_t first_compiled = reading_.definitions.size();
    try {
      check_names(document->root);
      compile(*document, resource.name);
    } catch (const TextFault& stop) {
      refuse({.file = resource.name, .line = stop.line(), .message = stop.what()});
    }

    std::map<std::string_view, std::size_t> lines;
    for (const xml::Element& child : document->root.children) {
      lines[child.attribute("id").value_or("")] = child.line;
    }
    const auto place = [&](const std::string& key) {
      return Problem{resource.name, lines[key], key};
    };
    for (const auto& found : std::span{reading_.report.definitions}.subspan(first_found)) {
      if (found.skipped) continue;
      claim(found.kind == DefinitionKind::process ? "process key" : "case key", found.key,
            place(found.key));
    }
    for (const auto& definition : std::span{reading_.definitions}.subspan(first_compiled)) {
      claim("signal ID", definition->signal_id, place(definition->key));
    }
  }

  void compile(const xml::Document& document, const std::string& file) {
    using xml::Namespace;
    const xml::Element& root = document.root;
    const bool is_cmmn = root.space == Namespace::cmmn10 || root.space == Namespace::cmmn11;
    if (root.name == "definitions" && root.space == Namespace::bpmn) {
      bpmn::read(document, file, reading_);
    } else if (root.name == "definitions" && is_cmmn) {
      cmmn::read(document, file, reading_);
    } else {
      refuse({.file = file,
              .line = root.line,
              .message = fmt::format("expected <definitions> in the namespace of BPMN 2.0 "
                                     "(http://www.omg.org/spec/BPMN/20100524/MODEL) or CMMN 1.1 "
                                     "(http://www.omg.org/spec/CMMN/20151109/MODEL), found <{}>{}",
                                     root.name,
                                     root.name == "definitions" ? " in another namespace" : "")});
    }
  }

  Reading reading_;
  /// The file that has each name, by what it names.
  std::map<std::pair<std::string, std::string>, std::string> owners_;
};

}  // namespace

Reading read_bundle(std::span<const Resource> resources) {
  BundleReader reader;
  for (const Resource& resource : resources) reader.add(resource);
  return std::move(reader).finish();
}

}  // namespace signalbox::model

namespace signalbox {

Resource load_resource(const std::filesystem::path& file) {
  const auto unreadable = [&](std::string_view found) {
    return refusal(ErrorCode::not_found, "{}: expected a readable file, found {}", file.string(),
                   found);
  };
  std::error_code fault;
  const auto status = std::filesystem::status(file, fault);
  if (status.type() == std::filesystem::file_type::not_found) throw unreadable("none");
  if (is_directory(status)) throw unreadable("a folder");
  Resource resource{.name = file.string()};
  std::ifstream stream{file, std::ios::binary};
  if (!stream) throw unreadable("one that cannot be opened; check its permissions");
  std::array<char, 16384> chunk{};
  while (stream.read(chunk.data(), chunk.size()).gcount() > 0) {
    resource.bytes.append(chunk.data(), static_cast<std::size_t>(stream.gcount()));
    if (resource.bytes.size() > model::max_file_size) {
      throw refusal(ErrorCode::limit_exceeded,
                    "{}: expected a size within the limit of {} MiB, found more", file.string(),
                    model::max_file_size >> 20U);
    }
  }
  if (stream.bad()) throw unreadable("one that fails to read");
  return resource;
}

std::string text_of(const Resource& resource) {
  try {
    return model::xml::document_text(resource.bytes);
  } catch (const model::TextFault& fault) {
    throw Error{ErrorCode::invalid_model,
                to_string({resource.name, fault.line(), {}, fault.what()})};
  }
}

std::string to_string(const Problem& problem) {
  if (problem.line == 0) return fmt::format("{}: {}", problem.file, problem.message);
  return fmt::format("{}:{}: {}", problem.file, problem.line, problem.message);
}

CheckReport check(const std::vector<Resource>& resources) {
  model::Reading reading = model::read_bundle(resources);
  std::vector<const model::Definition*> definitions;
  definitions.reserve(reading.definitions.size());
  for (const auto& definition : reading.definitions) definitions.push_back(definition.get());
  std::ranges::move(model::lint(definitions, definitions), back_inserter(reading.report.warnings));
  model::sort_by_place(reading.report.warnings);
  return std::move(reading.report);
}

}  // namespace signalbox
