#include "model/bpmn/reader.hpp"

namespace signalbox::model::bpmn {

void read(const xml::Document& document, const std::string& file, Reading& reading) {
  reading.report.problems.push_back({file, document.root.line, {}, "BPMN cannot be read yet"});
}

}  // namespace signalbox::model::bpmn
