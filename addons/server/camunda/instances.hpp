#pragma once

#include "camunda/typed_value.hpp"

namespace signalbox::server::camunda {

extern const Shape<Instance> instance_shape;

/// The variables of an instance after a command has succeeded. It may have ended and left no
/// history, which is no reason to report a failure.
TypedValues variables_afterwards(const Result<Variables>& variables);

}  // namespace signalbox::server::camunda
