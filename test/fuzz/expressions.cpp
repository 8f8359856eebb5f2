#include "model/expression/expression.hpp"
#include "model/limits.hpp"
#include "sources.hpp"
#include "targets.hpp"

#include <sstream>

namespace signalbox::fuzz {
namespace {

using model::Expression;

const Variables& sample_variables() {
  static const Variables variables =
      parse_json(source("test/model/expression/variables.json")).as_object();
  return variables;
}

/// A host whose `setVariable` overwrites a variable that the expression may be looking at.
class Host final : public model::Context {
 public:
  [[nodiscard]] const Value* variable(std::string_view name) const override {
    return (changed_ ? *changed_ : sample_variables()).if_contains(name);
  }

  std::optional<Value> call(std::string_view /*object*/, std::string_view member,
                            std::span<const Value> arguments) override {
    if (member == "echo") return boost::json::array(arguments.begin(), arguments.end());
    if (member != "setVariable" || arguments.size() != 2) return std::nullopt;
    Variables next = changed_ ? *changed_ : sample_variables();
    next[to_text(arguments[0])] = arguments[1];
    changed_.emplace(std::move(next));
    return Value{};
  }

  [[nodiscard]] TimePoint now() const override { return TimePoint{std::chrono::years{60}}; }
  [[nodiscard]] const model::Zone& zone() const override {
    static const model::Zone zurich = model::zone_named("Europe/Zurich");
    return zurich;
  }
  [[nodiscard]] model::Meter* meter() override { return &meter_; }

 private:
  model::Meter meter_{50'000};  ///< Loops are common here, and should end soon.
  std::optional<Variables> changed_;
};

void evaluate(Expression (*parse)(std::string_view), std::string_view text) {
  Expression expression;
  if (!accepted([&] { expression = parse(text); })) return;
  Host host;
  Value result;
  if (!accepted([&] { result = expression.evaluate(host); })) return;
  std::ignore = to_json(result);
  accepted([&] { std::ignore = expression.holds(host); });
  accepted([&] { std::ignore = expression.text(host); });
}

/// The expressions in a file of lines that read `text ==> result`.
std::vector<std::string> cases(const std::string& file) {
  std::vector<std::string> texts;
  std::istringstream lines{source("test/model/expression/" + file)};
  for (std::string line; std::getline(lines, line);) {
    const std::size_t arrow = line.rfind(" ==> ");
    if (arrow != std::string::npos) texts.push_back(line.substr(0, arrow));
  }
  return texts;
}

void feed_juel(std::string_view input) {
  evaluate(Expression::juel, input);
  evaluate(Expression::juel_name, input);
}

std::vector<std::string> feel_seeds() {
  std::vector<std::string> seeds = cases("feel.cases");
  std::ranges::move(cases("feelin.cases"), back_inserter(seeds));
  return seeds;
}

}  // namespace

const Target juel{feed_juel, [] { return cases("juel.cases"); }};
const Target feel{[](std::string_view input) { evaluate(Expression::feel, input); }, feel_seeds};

}  // namespace signalbox::fuzz
