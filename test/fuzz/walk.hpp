#pragma once

#include "model/deployment/reading.hpp"
#include "model/instance/state.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::fuzz {

/// The project's BPMN, CMMN, `.event` and `.channel` files.
std::vector<std::string> model_files();

/// Reads the text as the kind of file that it looks like.
model::Reading read_file(std::string_view text);

/// Starts each definition, and answers its waits for a few steps. `visit` sees the state after
/// each step, before it is settled.
void walk(const model::Reading& reading, const std::function<void(const model::State&)>& visit);

}  // namespace signalbox::fuzz
