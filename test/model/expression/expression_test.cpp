#include "model/expression/expression.hpp"

#include <signalbox/error.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <sstream>
#include <vector>

namespace signalbox::model {
namespace {

using Parser = Expression (*)(std::string_view);

std::string read_file(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream{CASES_FOLDER "/" + name}.rdbuf();
  return text.str();
}

/// The variables of variables.json, a clock that stands still, and a small host.
struct Host : Context {
  [[nodiscard]] const Value* variable(std::string_view name) const override {
    return variables.if_contains(name);
  }

  std::optional<Value> call(std::string_view object, std::string_view member,
                            std::span<const Value> arguments) override {
    const std::string name = std::string{object} + '.' + std::string{member};
    if (name == "execution.processBusinessKey") return Value("A-17");
    if (name == "execution.processInstance.getId") return Value(4711);
    if (name == "execution.setVariable") {
      variables[to_text(arguments[0])] = arguments[1];
      return Value();
    }
    if (member == "echo") return boost::json::array(arguments.begin(), arguments.end());
    return std::nullopt;
  }

  [[nodiscard]] TimePoint now() const override { return parse_time("2030-01-31T23:30:00Z"); }
  [[nodiscard]] const Zone& zone() const override { return time_zone; }

  static const Variables& initial() {
    static const Variables parsed = parse_json(read_file("variables.json")).as_object();
    return parsed;
  }

  Variables variables = initial();
  Zone time_zone;
};

/// What the action throws; empty if nothing.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

struct Case {
  std::string source;
  /// JSON, or `!code: part of the message`.
  std::string expected;
};

std::vector<Case> read_cases(const std::string& name) {
  constexpr std::string_view arrow = " ==> ";
  std::vector<Case> cases;
  std::istringstream lines{read_file(name)};
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with("# ")) continue;
    const std::size_t at = line.rfind(arrow);
    BOOST_REQUIRE_MESSAGE(at != std::string::npos, line);
    cases.push_back({line.substr(0, at), line.substr(at + arrow.size())});
  }
  BOOST_REQUIRE(!cases.empty());
  return cases;
}

/// feelin computes with doubles, so the last digits of its numbers may be off.
bool nearly_same(const Value& left, const Value& right) {
  if (left.is_array() && right.is_array()) {
    return std::ranges::equal(left.get_array(), right.get_array(), nearly_same);
  }
  if (!left.is_number() || !right.is_number()) return same_value(left, right);
  const auto expected = right.to_number<double>();
  return std::abs(left.to_number<double>() - expected) <= 1e-11 * std::max(std::abs(expected), 1.0);
}

void play(const std::string& file, Parser parse, bool (*agree)(const Value&, const Value&)) {
  for (const Case& row : read_cases(file)) {
    Host host;
    Value found;
    const std::string error = error_of([&] { found = parse(row.source).evaluate(host); });
    const std::size_t colon = row.expected.find(": ");
    const bool passed = row.expected.starts_with('!')
                            ? error.starts_with(row.expected.substr(1, colon)) &&
                                  error.find(row.expected.substr(colon + 2), error.rfind("`: ")) !=
                                      std::string::npos
                            : error.empty() && agree(found, parse_json(row.expected));
    BOOST_CHECK_MESSAGE(passed, row.source << " ==> " << row.expected << " but found "
                                           << (error.empty() ? to_json(found) : error));
  }
}

std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

Expression juel_in_braces(std::string_view text) {
  return Expression::juel("${" + std::string{text} + "}");
}

BOOST_AUTO_TEST_CASE(juel_cases) {
  play("juel.cases", Expression::juel, same_value);
}

BOOST_AUTO_TEST_CASE(feel_cases) {
  play("feel.cases", Expression::feel, same_value);
}

BOOST_AUTO_TEST_CASE(feel_agrees_with_feelin) {
  play("feelin.cases", Expression::feel, nearly_same);
}

BOOST_FIXTURE_TEST_CASE(a_name_takes_scalars_and_never_null, Host) {
  BOOST_TEST(Expression::juel_name("Signal_${order.id}_$<whole>").text(*this) == "Signal_17_17");
  BOOST_TEST(Expression::juel_name("$<order.id>").text(*this) == "17");
  BOOST_TEST(Expression::juel("$<n>").text(*this) == "$<n>");
  BOOST_TEST(Expression::feel_or_text("=yes").text(*this) == "true");
  for (const char* text : {"a_${nothing}", "${nothing}", "${null}", "a_${tags}"}) {
    const Expression name = Expression::juel_name(text);
    BOOST_CHECK_THROW((void)name.text(*this), Error);
    BOOST_CHECK_THROW((void)name.evaluate(*this), Error);
  }
  BOOST_CHECK_THROW((void)Expression::feel("missing").text(*this), Error);
}

BOOST_FIXTURE_TEST_CASE(a_condition_must_be_a_boolean, Host) {
  BOOST_TEST(Expression::juel("${n > 5}").holds(*this));
  BOOST_TEST(!Expression::juel("false").holds(*this));
  BOOST_TEST(Expression::feel("n in [1..10]").holds(*this));
  BOOST_TEST(!Expression{}.holds(*this));
  BOOST_CHECK_THROW((void)Expression::juel("${nothing}").holds(*this), Error);
  BOOST_CHECK_THROW((void)Expression::feel("\"true\"").holds(*this), Error);
  BOOST_TEST(
      error_of([&] { (void)Expression::feel("missing > 1").holds(*this); }) ==
      "invalid_argument: in `missing > 1`: expected true or false for a condition, found null");
}

BOOST_FIXTURE_TEST_CASE(a_view_refers_into_the_variables, Host) {
  Value scratch;
  const Value* second = &variables["lines"].at(1);
  BOOST_TEST(&Expression::juel("${lines}").view(*this, scratch) == &variables["lines"]);
  BOOST_TEST(&Expression::juel("${yes ? lines[1] : null}").view(*this, scratch) == second);
  BOOST_TEST(&Expression::feel("lines[count(tags)]").view(*this, scratch) == second);
  BOOST_TEST(&Expression::feel("lines[2].sku").view(*this, scratch) == &second->at("sku"));
}

BOOST_AUTO_TEST_CASE(an_expression_tells_what_it_needs) {
  const Expression named = Expression::juel("${b.size() > a && var:eq(c, a)}");
  BOOST_TEST(*named.variables_read() == (std::vector<std::string>{"a", "b", "c"}),
             boost::test_tools::per_element());
  BOOST_TEST(named.host_calls().empty());
  BOOST_TEST(!Expression::juel("${execution.variables}").variables_read());
  BOOST_TEST(!Expression::juel("${var:get(a += b)}").variables_read());

  const Expression bean = Expression::juel("${mailer.send(a)}");
  BOOST_REQUIRE(bean.host_calls().size() == 1);
  BOOST_TEST(bean.host_calls()[0].object == "mailer");
  BOOST_TEST(bean.host_calls()[0].member == "send");

  BOOST_TEST(to_text(*Expression::feel_or_text("a + b").constant_value()) == "a + b");
  BOOST_TEST(to_text(*Expression::feel_or_text("=@\"P1Y\"").constant_value()) == "P1Y");
  BOOST_TEST(to_text(*Expression::juel_name("paid").constant_value()) == "paid");
  BOOST_TEST(Expression::juel("${a}").constant_value() == nullptr);
}

BOOST_FIXTURE_TEST_CASE(the_clock_is_read_in_the_engines_zone, Host) {
  time_zone = zone_named("Europe/Paris");
  BOOST_TEST(Expression::feel("now()").text(*this) == "2030-02-01T00:30:00+01:00[Europe/Paris]");
  BOOST_TEST(Expression::feel("today()").text(*this) == "2030-02-01");
  BOOST_TEST(Expression::juel("${due.plusDays(1)}").text(*this) == "2030-03-31T11:00:00Z");
}

BOOST_FIXTURE_TEST_CASE(a_list_of_100000_items_is_within_the_limits, Host) {
  variables["big"] = Expression::feel("for i in 1..100000 return {id: i}").evaluate(*this);
  BOOST_TEST(Expression::feel("sum(big[even(id)].id)").text(*this) == "2500050000");
  BOOST_TEST(Expression::feel("count(distinct values(big))").text(*this) == "100000");
}

BOOST_AUTO_TEST_CASE(deep_nesting_is_refused_when_parsed) {
  const auto refused = [](Parser parse, std::string_view before, std::string_view after) {
    const auto nested = [&](int depth) {
      return error_of([&] { parse(repeated(before, depth) + "a" + repeated(after, depth)); });
    };
    return nested(100).empty() && nested(20'000).starts_with("limit_exceeded");
  };
  for (const Parser parse : {juel_in_braces, Expression::feel}) {
    BOOST_TEST(refused(parse, "(", ")"));
    BOOST_TEST(refused(parse, "[", "]"));
    BOOST_TEST(refused(parse, "f(", ")"));
    BOOST_TEST(refused(parse, "-", ""));
    BOOST_TEST(refused(parse, "", "+1"));
    BOOST_TEST(refused(parse, "", ".b"));
  }
  BOOST_TEST(refused(juel_in_braces, "a?b:", ""));
  BOOST_TEST(refused(Expression::feel, "{a:", "}"));
  BOOST_TEST(refused(Expression::feel, "for a in b return ", ""));
  BOOST_TEST(error_of([] {
               Expression::juel(std::string(2'000'000, 'a'));
             }).starts_with("limit_exceeded"));
}

BOOST_AUTO_TEST_CASE(spliced_expressions_give_json_or_an_error) {
  std::mt19937 random{1};
  for (const auto& [file, parse] :
       {std::pair{"juel.cases", &Expression::juel}, std::pair{"feel.cases", &Expression::feel}}) {
    std::vector<Case> cases = read_cases(file);
    std::erase_if(cases, [](const Case& row) {
      return row.expected.starts_with("!limit_exceeded") ||
             std::ranges::any_of(row.source, [](unsigned char byte) { return byte > 127; });
    });
    for (int round = 0; round < 5'000; ++round) {
      const std::string& head = cases[random() % cases.size()].source;
      const std::string& tail = cases[random() % cases.size()].source;
      std::string source = head.substr(0, random() % (head.size() + 1));
      source += tail.substr(random() % (tail.size() + 1));
      Host host;
      Value value;
      error_of([&, parser = parse] { value = parser(source).evaluate(host); });
      BOOST_CHECK_MESSAGE(same_value(parse_json(to_json(value)), value), source);
    }
  }
}

}  // namespace
}  // namespace signalbox::model
