#include "../actors/models.hpp"
#include "../model/cmmn/case_text.hpp"
#include "confined.hpp"

#include <signalbox/check.hpp>
#include <signalbox/engine.hpp>
#include <signalbox/temporary_folder.hpp>

#include <sys/inotify.h>

#include <fstream>

namespace signalbox::test {
namespace {

/// The last problem is the one that ended the reading.
std::string read(const std::string& name, std::string text) {
  std::vector<Resource> files;
  files.push_back({name, std::move(text)});
  const CheckReport report = check(files);
  return report.problems.empty() ? works : report.problems.back().message;
}

std::string read(const Process& process) {
  return read("file.bpmn", bpmn(process));
}

/// They lie three levels below the root.
std::string with_extensions(const std::string& elements) {
  return bpmn({"p", {extended(test::task("t"), elements)}});
}

std::string with_condition(const std::string& expression) {
  return read({"p", {compute("c", expression)}});
}

std::string padded(std::string text, std::size_t size) {
  text.resize(size, ' ');
  return text;
}

std::string nested(std::string_view open, std::string_view close, std::size_t levels,
                   std::string_view middle = {}) {
  return repeated(open, levels).append(middle) + repeated(close, levels);
}

BOOST_AUTO_TEST_SUITE(limits_of_files)

BOOST_AUTO_TEST_CASE(a_file_has_at_most_32_mib) {
  expect_limit(32 * mib, 200 * mib, "limit of 32 MiB",
               [](std::size_t size) { return read("a.bpmn", padded(bpmn({"p"}), size)); });
  expect_limit(32 * mib, 200 * mib, "limit of 32 MiB",
               [](std::size_t size) { return read("a.event", padded(R"({"key": "e"})", size)); });
}

BOOST_AUTO_TEST_CASE(a_huge_file_is_not_read_to_its_end) {
  const TemporaryFolder folder{std::filesystem::temp_directory_path()};
  const auto file = folder.path() / "sparse.bpmn";
  std::ofstream{file}.close();
  resize_file(file, 4096 * mib);
  expect("limit of 32 MiB", {}, [&] { return load_resource(file).name; });
}

BOOST_AUTO_TEST_CASE(xml_nests_at_most_256_deep) {
  expect_limit(256, 900'000, "limit of 256 levels", [](std::size_t depth) {
    return read("a.bpmn", with_extensions(nested("<a>", "</a>", depth - 4)));
  });
}

BOOST_AUTO_TEST_CASE(xml_has_at_most_two_million_tags) {
  const auto others = static_cast<std::size_t>(std::ranges::count(with_extensions(""), '<'));
  expect_limit(2'000'000, 8'000'000, "limit of 2000000 tags",
               [&](std::size_t tags) {
                 return read("a.bpmn", with_extensions(repeated("<a/>", tags - others)));
               },
               {1024 * mib});
}

BOOST_AUTO_TEST_CASE(json_nests_at_most_128_deep) {
  expect_limit(128, 10'000'000, "limit of 128 levels", [](std::size_t depth) {
    return read("a.event", R"({"key": "e", "more": )" + nested("[", "]", depth - 1) + '}');
  });
  expect_limit(128, 10'000'000, "limit of 128 levels",
               [](std::size_t depth) { return parse_json(nested("[", "]", depth)), works; });
}

BOOST_AUTO_TEST_CASE(an_id_or_name_has_at_most_4096_bytes) {
  expect_limit(4096, 8 * mib, "an id of at most 4096 bytes",
               [](std::size_t size) { return read({std::string(size, 'p')}); });
  expect_limit(4096, 8 * mib, "a name of at most 4096 bytes", [](std::size_t size) {
    return read({"p", {on_message(std::string(size, 'm'), "wait")}});
  });
  expect_limit(4096, 8 * mib, "at most 4096 bytes", [](std::size_t size) {
    return read("a.event", R"({"key": ")" + std::string(size, 'e') + "\"}");
  });
}

BOOST_AUTO_TEST_CASE(an_event_has_at_most_10000_fields) {
  expect_limit(10'000, 500'000, "at most 10000 items", [](std::size_t count) {
    std::string fields;
    while (count-- > 0)
      fields += R"(,{"type": "string", "name": "f)" + std::to_string(count) + "\"}";
    return read("a.event", R"({"key": "e", "payload": [)" + fields.substr(1) + "]}");
  });
}

BOOST_AUTO_TEST_CASE(an_expression_has_at_most_1_mib) {
  expect_limit(mib, 30 * mib, "at most 1048576 bytes",
               [](std::size_t size) { return with_condition(padded("${1", size - 1) + '}'); });
}

BOOST_AUTO_TEST_CASE(an_expression_nests_at_most_250_deep) {
  const auto juel = [](const std::string& text) { return with_condition("${" + text + '}'); };
  const auto feel = [](const std::string& text) {
    return read({"p", {on_keyed_message("m", text)}});
  };
  const std::string refusal = "at most 250 levels";
  const auto brackets = [](std::size_t levels) { return nested("(", ")", levels - 1, "a"); };
  const auto sum = [](std::size_t levels) { return "a" + repeated("+a", levels - 1); };
  expect_limit(250, 400'000, refusal, [&](std::size_t depth) { return feel(brackets(depth)); });
  expect_limit(250, 400'000, refusal, [&](std::size_t depth) { return feel(sum(depth)); });
  expect_limit(250, 400'000, refusal, [&](std::size_t depth) { return juel(brackets(depth)); });
  // The text around the sum is a level too.
  expect_limit(250, 400'000, refusal, [&](std::size_t depth) { return juel(sum(depth - 1)); });
}

BOOST_AUTO_TEST_CASE(the_expressions_of_a_file_take_at_most_256_mib) {
  const auto with_lists = [](int count) {
    Process process{"p"};
    while (count-- > 0) {
      process.steps.push_back(
          on_keyed_message("m" + std::to_string(count), '[' + repeated("a,", 250'000) + "a]"));
    }
    return read(process);
  };
  expect(works, {1024 * mib}, [&] { return with_lists(6); });
  expect("256 MiB when compiled", {1024 * mib}, [&] { return with_lists(60); });
}

BOOST_AUTO_TEST_CASE(reading_stops_after_1000_problems) {
  expect("1001 problems", {}, [] {
    const std::string flows = repeated("<sequenceFlow/>", 200'000);
    const Process process{"p", {{"subProcess", std::string(4000, 's'), "", flows}}};
    return std::to_string(check({{"a.bpmn", bpmn(process)}}).problems.size()) + " problems";
  });
}

BOOST_AUTO_TEST_CASE(a_case_whose_stages_double_at_each_level_is_refused) {
  std::string stages = "<humanTask id='s0'/>";
  for (int level = 1; level <= 60; ++level) {
    const std::string id = 's' + std::to_string(level);
    const std::string below = " definitionRef='s" + std::to_string(level - 1) + "'/>";
    stages += "<stage id='" + id + "'>";
    for (const char* side : {"Left'", "Right'"})
      stages.append("<planItem id='").append(id).append(side).append(below);
    stages += "</stage>";
  }
  expect("at most 100000 plan items", {1024 * mib},
         [&] { return read("a.cmmn", case_text(plan_item("s60") + stages)); });
}

BOOST_AUTO_TEST_SUITE_END()

/// A DTD that declares an entity, and an element. Whoever opens either is noticed.
struct Bait {
  Bait() {
    std::ofstream{dtd} << "<!ENTITY secret 'from the DTD'>";
    std::ofstream{text} << "<documentation>from the file</documentation>";
    BOOST_REQUIRE(inotify_add_watch(watch, folder.path().c_str(), IN_OPEN) != -1);
  }
  Bait(const Bait&) = delete;
  Bait& operator=(const Bait&) = delete;
  ~Bait() { close(watch); }

  [[nodiscard]] bool taken() const {
    std::array<char, 4096> events{};
    return ::read(watch, events.data(), events.size()) > 0;
  }

  /// Each declares `&secret;`. The last would make it a billion letters.
  [[nodiscard]] std::vector<std::string> doctypes() const {
    std::string laughs = "<!ENTITY e0 'x'>";
    for (int level = 1; level <= 9; ++level) {
      laughs += "<!ENTITY e" + std::to_string(level) + " '" +
                repeated("&e" + std::to_string(level - 1) + ';', 10) + "'>";
    }
    return {"<!DOCTYPE d [<!ENTITY secret 'inline'>]>",
            "<!DOCTYPE d [<!ENTITY secret SYSTEM 'file://" + text + "'>]>",
            "<!DOCTYPE d SYSTEM '" + dtd + "'>",
            "<!DOCTYPE d [<!ENTITY % outside SYSTEM '" + dtd + "'> %outside;]>",
            "<!DOCTYPE d [" + laughs + "<!ENTITY secret '&e9;'>]>"};
  }

  TemporaryFolder folder{std::filesystem::temp_directory_path()};
  std::string dtd = folder.path() / "bait.dtd";
  std::string text = folder.path() / "bait.xml";
  int watch = inotify_init1(IN_NONBLOCK);
};

BOOST_FIXTURE_TEST_SUITE(entities_and_other_files, Bait)

BOOST_AUTO_TEST_CASE(the_bait_notices_a_reader) {
  BOOST_TEST(!taken());
  expect("from the DTD", {}, [&] { return load_resource(dtd).bytes; });
  BOOST_TEST(taken());
}

BOOST_AUTO_TEST_CASE(a_model_that_uses_an_entity_is_refused) {
  for (const std::string& doctype : doctypes()) {
    for (const std::string& model :
         {bpmn({"p", {test::task("t", "name='&secret;'")}}), with_extensions("&secret;"),
          case_text("<documentation>&secret;</documentation>")}) {
      expect("entities are never expanded", {}, [&] { return read("a.xml", doctype + model); });
    }
    expect(works, {}, [&] { return read("a.xml", doctype + bpmn({"p"})); });
  }
  BOOST_TEST(!taken());
}

BOOST_AUTO_TEST_CASE(an_event_that_uses_an_entity_is_refused) {
  for (const std::string& doctype : doctypes()) {
    expect("entities are never expanded", {}, [&] {
      Engine engine{{.throwaway = true, .scheduler_seed = 1}};
      engine.deploy_text("in.channel", R"({"key": "in", "channelType": "inbound", "type": "jms",
        "deserializerType": "xml", "channelEventKeyDetection": {"xmlXPathExpression": "/e/key"}})");
      engine.execute(ReceiveEvent{.channel = "in", .body = doctype + "<e><key>&secret;</key></e>"});
      return works;
    });
  }
  BOOST_TEST(!taken());
}

BOOST_AUTO_TEST_CASE(imports_includes_and_schemas_are_not_followed) {
  std::string model = with_extensions(
      "<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='" + text + "'/>");
  model.insert(model.find('>') + 1, "<import importType='urn:x' location='" + text + "'/>");
  model.insert(model.find('>'),
               " xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance' "
               "xsi:schemaLocation='urn:x " +
                   text + '\'');
  expect(works, {},
         [&] { return read("a.bpmn", "<?xml-stylesheet href='" + text + "'?>" + model); });
  BOOST_TEST(!taken());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace signalbox::test
