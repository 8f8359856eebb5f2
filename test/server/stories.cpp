// Plays the files in stories/, each against a fresh server, and holds every response to
// openapi.json. A story is made of requests, each with its expected response on the next line:
//
//     POST /api/instances {"definitionKey": "order"}
//     200 {"id": "$order", "state": "running"}
//
// An expected object may lack fields. "$name" takes the value that it meets, and from then on
// stands for it anywhere. "~text" is any text that contains `text`. An indented line continues the
// line before. A body such as `@shop.bpmn name=value` is sent as a multipart form.

#include "contract.hpp"

#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace signalbox::test {
namespace {

namespace fs = std::filesystem;
using Names = std::map<std::string, std::string>;

const fs::path source = SIGNALBOX_SOURCE;
const fs::path openapi_file = source / "addons/server/openapi.json";

std::vector<std::string> lines_of(const fs::path& story) {
  std::vector<std::string> lines;
  std::ifstream file{story};
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(' ')) lines.back() += line;
    if (!line.empty() && !line.starts_with(' ') && !line.starts_with('#')) lines.push_back(line);
  }
  return lines;
}

std::string next_word(std::string& line) {
  std::string word = line.substr(0, line.find(' '));
  line.erase(0, line.find_first_not_of(' ', word.size()));
  return word;
}

std::string form_of(std::string parts) {
  std::string body;
  while (!parts.empty()) {
    const std::string part = next_word(parts);
    body += "--cut\r\nContent-Disposition: form-data; ";
    if (part.starts_with('@')) {
      const fs::path own = source / "test/server/models" / part.substr(1);
      const Resource file =
          load_resource(exists(own) ? own : source / "samples/models" / part.substr(1));
      body += fmt::format("name=data; filename=\"{}\"\r\nContent-Type: text/xml\r\n\r\n{}\r\n",
                          part.substr(1), file.bytes);
    } else {
      const std::size_t equals = part.find('=');
      body +=
          fmt::format("name=\"{}\"\r\n\r\n{}\r\n", part.substr(0, equals), part.substr(equals + 1));
    }
  }
  return body + "--cut--\r\n";
}

class Player {
 public:
  Player(Contract& contract, Names names) : contract_{contract}, names_{std::move(names)} {}

  void play(const std::string& story) {
    const auto lines = lines_of(source / "test/server/stories" / (story + ".http"));
    BOOST_TEST_REQUIRE((!lines.empty() && lines.size() % 2 == 0), story);
    for (std::size_t i = 0; i < lines.size(); i += 2) {
      BOOST_TEST_CONTEXT(story << ": " << lines[i]) {
        step(filled(lines[i]), filled(lines[i + 1]));
      }
    }
  }

 private:
  /// A longer name goes before one that it begins with.
  [[nodiscard]] std::string filled(std::string line) const {
    for (int pass = 0; pass < 2; ++pass) {
      for (auto name = names_.rbegin(); name != names_.rend(); ++name) {
        for (std::size_t at = 0; (at = line.find(name->first)) != std::string::npos;) {
          line.replace(at, name->first.size(), name->second);
        }
      }
    }
    return line;
  }

  bool matches(const Value& found, const Value& wanted) {
    if (wanted.is_object() && found.is_object() && !wanted.get_object().empty()) {
      return std::ranges::all_of(wanted.get_object(), [&](const auto& field) {
        const Value* value = found.get_object().if_contains(field.key());
        return value != nullptr && matches(*value, field.value());
      });
    }
    if (wanted.is_array() && found.is_array()) {
      return std::ranges::equal(found.get_array(), wanted.get_array(),
                                [this](auto& one, auto& other) { return matches(one, other); });
    }
    if (wanted.is_string() && found.is_string()) {
      const std::string text = to_text(wanted);
      if (text.starts_with('~')) return to_text(found).find(text.substr(1)) != std::string::npos;
      if (text.starts_with('$')) return names_.emplace(text, to_text(found)).second;
    }
    return same_value(found, wanted);
  }

  Reply ask(const std::string& method, const std::string& target, const std::string& body) {
    const bool is_form = body.starts_with('@') || body.starts_with("deployment-");
    Reply reply =
        client_.ask(is_form ? request(method, target, form_of(body),
                                      "Content-Type: multipart/form-data; boundary=\"cut\"\r\n")
                            : request(method, target, body));
    BOOST_TEST(contract_.check(method, target.substr(0, target.find('?')), reply) == "");
    return reply;
  }

  void step(std::string body, std::string wanted) {
    const std::string method = next_word(body);
    const std::string target = next_word(body);
    const int status = std::stoi(next_word(wanted));
    const Reply reply = ask(method, target, body);
    const bool is_json = wanted.starts_with('{') || wanted.starts_with('[');
    const bool as_wanted =
        reply.status == status &&
        (wanted.empty() || (is_json ? matches(reply.json(), parse_json(wanted))
                                    : matches(Value(reply.body), Value(wanted))));
    BOOST_TEST(as_wanted, "found " << reply.status << ' ' << reply.body);
    if (as_wanted && method == "GET" && wanted.starts_with('[')) ask_in_other_ways(target, reply);
  }

  /// A list has as many items as its count says, and is the same by POST.
  void ask_in_other_ways(const std::string& target, const Reply& list) {
    const std::string path = target.substr(0, target.find('?'));
    const std::string query = target.substr(path.size());
    if (!contract_.counts_at("GET", path + "/count")) return;
    for (const char* paging : {"first", "maxResults", "limit"}) {
      if (query.find(paging) != std::string::npos) return;
    }
    const std::string count = fmt::format(R"({{"count":{}}})", list.json().as_array().size());
    BOOST_TEST(ask("GET", path + "/count" + query, "").body == count);
    if (!contract_.counts_at("POST", path + "/count") || query.find('%') != std::string::npos)
      return;
    Variables filters;
    std::istringstream pairs{query.empty() ? query : query.substr(1)};
    for (std::string name, text;
         std::getline(pairs, name, '=') && std::getline(pairs, text, '&');) {
      filters[name] = text;
    }
    BOOST_TEST(ask("POST", path, to_json(filters)).body == list.body);
    BOOST_TEST(ask("POST", path + "/count", to_json(filters)).body == count);
  }

  Contract& contract_;
  Names names_;
  Engine engine_{{.history = History::activities,
                  .throwaway = true,
                  .manual_clock = parse_time("2030-01-01T00:00:00Z")}};
  Server server_{engine_, test_options()};
  Client client_{server_};
};

}  // namespace

BOOST_AUTO_TEST_CASE(the_openapi_file_is_what_the_server_says_of_itself) {
  Engine engine{{.throwaway = true}};
  const Server server{engine, test_options()};
  const std::string served = Client{server}.ask(request("GET", "/openapi.json")).body;
  std::ofstream{"openapi.json"} << served;
  BOOST_TEST((served == load_resource(openapi_file).bytes), "if the change is meant, copy "
                                                                << fs::absolute("openapi.json")
                                                                << " to " << openapi_file);
}

BOOST_AUTO_TEST_CASE(the_contract_notices_what_does_not_fit) {
  const Contract contract{load_resource(openapi_file).bytes};
  const Value started = parse_json(R"({"$ref": "#/components/schemas/Started"})");
  const auto violation = [&](const char* text) {
    return contract.violation(parse_json(text), started);
  };
  BOOST_TEST(violation(R"({"instance": "1", "definition": "1"})") == "");
  BOOST_TEST(violation(R"({"instance": "1"})") != "");
  BOOST_TEST(violation(R"({"instance": "1", "definition": 1})") != "");
  BOOST_TEST(violation(R"({"instance": "1", "definition": null})") != "");
  BOOST_TEST(violation(R"({"instance": "1", "definition": "1", "more": 1})") != "");
}

BOOST_AUTO_TEST_CASE(the_stories_go_as_written_and_use_every_operation) {
  Contract contract{load_resource(openapi_file).bytes};
  for (const char* story : {"own-instances", "own-events", "repository", "instances", "messages",
                            "tasks", "external-tasks", "typed-values"}) {
    Player{contract, {}}.play(story);
  }
  for (const char* owner :
       {"process-instance/$order/variables", "execution/$execution/localVariables",
        "task/$task/variables", "task/$task/localVariables"}) {
    Player{contract, {{"$owner", std::string{"/engine-rest/"} + owner}}}.play("variables");
  }
  for (const std::string& operation : contract.untried()) BOOST_ERROR("no story has " + operation);
}

}  // namespace signalbox::test
