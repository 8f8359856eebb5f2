#pragma once

#include "model/deployment/reading.hpp"
#include "model/xml/document.hpp"

#include <string>

namespace signalbox::model::cmmn {

/// Compiles each case of a CMMN 1.0 or 1.1 file, and adds it or its problems to `reading`.
void read(const xml::Document& document, const std::string& file, Reading& reading);

}  // namespace signalbox::model::cmmn
