#include <signalbox/engine.hpp>
#include <signalbox/kafka.hpp>

// With no channel deployed, nothing asks for the broker.
int main() {
  signalbox::Engine engine{{.throwaway = true}};
  const signalbox::kafka::Connector kafka{engine, {.brokers = "127.0.0.1:19092"}};
  return kafka.status().empty() ? 0 : 1;
}
