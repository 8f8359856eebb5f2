// Two tagged versions of one process are live at once, and a message chooses between them.

#include "sample.hpp"

#include <signalbox/engine.hpp>

namespace {

void story() {
  signalbox::Engine engine{{.throwaway = true}};
  engine.deploy_once({models / "loan-2030.1.bpmn"});
  engine.deploy_once({models / "loan-2030.2.bpmn"});

  engine.create_message_correlation("loanRequested")
      .process_instance_business_key("L-1")
      .version_tag("2030.1")
      .correlate();
  engine.correlate_message("loanRequested", "L-2");
  engine.create_process_instance("loan").version_tag("2030.1").business_key("L-3").start();

  const auto task_of = [&](const std::string& loan) {
    return engine.create_task_query().business_key(loan).single_result().value().element;
  };
  confirm(task_of("L-1") == "decide", "A message tagged 2030.1 starts the older version.");
  confirm(task_of("L-2") == "checkIncome", "A message with no tag starts the latest.");
  confirm(task_of("L-3") == "decide", "A direct start can name a tag too.");

  const std::size_t on_old_terms = engine.create_instance_query().version_tag("2030.1").count();
  confirm(on_old_terms == 2, "A query by tag finds the two loans on the older version.");

  const signalbox::Explanation unknown =
      engine.create_message_correlation("loanRequested").version_tag("2029.4").explain();
  confirm(unknown.refusal == signalbox::ErrorCode::no_match,
          "A tag that nothing has would be refused: " + unknown.text);
}

}  // namespace

int main() {
  return run_sample(story);
}
