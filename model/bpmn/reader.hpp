#pragma once

#include "model/deployment/reading.hpp"
#include "model/xml/document.hpp"

#include <string>

namespace signalbox::model::bpmn {

/// Adds the processes of a BPMN file to `reading`, with all that is wrong with them.
void read(const xml::Document& document, const std::string& file, Reading& reading);

}  // namespace signalbox::model::bpmn
