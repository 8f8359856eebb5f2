// Usage: signalbox-payments HOST:PORT
// A payment leaves one process through a topic and starts another: on one engine, and then on an
// application of four partitions.

#include "../sample.hpp"

#include <signalbox/kafka/partitions.hpp>
#include <signalbox/temporary_folder.hpp>

#include <chrono>
#include <future>

namespace {

/// Waits for a payment to be booked.
class Books {
 public:
  signalbox::JobHandler handler() {
    return [this](signalbox::Job job) {
      const std::int64_t amount = job.variable("amount").as_int64();
      job.complete();
      booked_.set_value(amount);
    };
  }

  bool receive(std::int64_t amount) {
    auto booked = booked_.get_future();
    return booked.wait_for(std::chrono::minutes{1}) == std::future_status::ready &&
           booked.get() == amount;
  }

 private:
  std::promise<std::int64_t> booked_;
};

signalbox::Deploy payment_models() {
  signalbox::Deploy deploy;
  for (const auto& file : std::filesystem::directory_iterator{models}) {
    deploy.resources.push_back(signalbox::load_resource(file));
  }
  return deploy;
}

void on_one_engine(const std::string& brokers, const std::filesystem::path& store) {
  const std::string topic = store.filename();
  Books books;
  signalbox::Engine engine{{.store = store}};
  const signalbox::kafka::Connector kafka{
      engine, {.brokers = brokers, .placeholders = {{"payments.topic", topic}}}};
  engine.execute(payment_models());
  engine.handle("book", books.handler());
  engine.create_process_instance("pay").business_key("A-17").set_variable("amount", 95).start();
  confirm(books.receive(95), "A payment went out through a topic, and came in to be booked.");
}

void on_partitions(const std::string& brokers, const std::filesystem::path& stores) {
  const std::string name = stores.filename();
  Books books;
  const signalbox::kafka::Partitions partitions{
      {.store = stores},
      {.brokers = brokers, .placeholders = {{"payments.topic", name}}},
      {.application = name, .count = 4, .partitions = {0, 1, 2, 3}}};
  for (signalbox::Engine* engine : partitions.engines()) engine->handle("book", books.handler());
  partitions.execute(payment_models());
  const signalbox::Instance payment = partitions.execute(signalbox::StartInstance{
      .definition_key = "pay", .business_key = "A-17", .variables = {{"amount", 95}}});
  confirm(payment.id.value % 4 == signalbox::kafka::partition_of("A-17", 4),
          "With four partitions, the payment ran on that of its key.");
  confirm(books.receive(95), "All four got its event, and one booked it.");
}

}  // namespace

int main(int argc, char** argv) {
  return run_sample([&] {
    if (argc != 2) throw std::runtime_error{"expected a broker, as from `scripts/kafka start`"};
    for (const auto story : {on_one_engine, on_partitions}) {
      story(argv[1], signalbox::TemporaryFolder{std::filesystem::temp_directory_path()}.path());
    }
  });
}
