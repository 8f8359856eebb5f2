#pragma once

#include "http/message.hpp"

#include <optional>

// What browsers load.

namespace signalbox::server {

/// The file of the console that the request is for, if any.
std::optional<Response> console_file(const Request& request);
bool is_for_console(const Request& request);

/// The body of a 401 for a browser. It asks for the token, and then loads the console.
Response sign_in_page();

}  // namespace signalbox::server
