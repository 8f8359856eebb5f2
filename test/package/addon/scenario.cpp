#include <signalbox/scenario.hpp>

#include <fstream>

int main() {
  std::ofstream{"order.scenario.json"} << R"({"steps": [{"deploy": ["order.bpmn"]},
    {"start": {"process": "order", "variables": {"orderId": 17}}}, {"expect": {"running": 1}}]})";
  return signalbox::scenario::play("order.scenario.json").failure ? 1 : 0;
}
