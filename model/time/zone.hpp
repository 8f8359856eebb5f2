#pragma once

#include <cctz/time_zone.h>

#include <string>

namespace signalbox::model {

/// A time zone; UTC when constructed by default.
using Zone = cctz::time_zone;

/// The IANA zone of that name. Throws `invalid_argument`.
Zone zone_named(const std::string& name);

}  // namespace signalbox::model
