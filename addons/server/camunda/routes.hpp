#pragma once

#include "routing/route.hpp"

// Camunda 7's REST API. Shapes carry the names that its own OpenAPI file gives them.

namespace signalbox::server::camunda {

void add_deployment_routes(Router& router);
void add_definition_routes(Router& router);
void add_instance_routes(Router& router);
void add_position_routes(Router& router);
void add_variable_routes(Router& router);
void add_correlation_routes(Router& router);
void add_task_routes(Router& router);
void add_external_task_routes(Router& router);
void add_incident_routes(Router& router);

}  // namespace signalbox::server::camunda
