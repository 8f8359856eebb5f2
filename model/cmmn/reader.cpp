#include "model/cmmn/reader.hpp"

namespace signalbox::model::cmmn {

void read(const xml::Document& document, const std::string& file, Reading& reading) {
  reading.report.problems.push_back({.file = file,
                                     .line = document.root.line,
                                     .message = "expected a BPMN model, found a CMMN one"});
}

}  // namespace signalbox::model::cmmn
