#include <signalbox/engine.hpp>
#include <signalbox/server.hpp>

int main() {
  signalbox::Engine engine{{.throwaway = true}};
  const signalbox::Server server{engine, {.port = 0, .token = "a-token-for-this-test-alone"}};
  return server.port() != 0 ? 0 : 1;
}
