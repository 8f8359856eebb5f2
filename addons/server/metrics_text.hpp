#pragma once

#include "http/listener.hpp"

#include <signalbox/metrics.hpp>

#include <string>

namespace signalbox::server {

/// Prometheus's text format.
std::string metrics_text(const Metrics& metrics, const Traffic& traffic);

}  // namespace signalbox::server
