signalbox_layer(actors
  engine.cpp executor.cpp machine.cpp mailbox.cpp store_tools.cpp
  books/buffer.cpp books/census.cpp books/deployments.cpp books/directory.cpp books/jobs.cpp
  books/lookups.cpp books/receipts.cpp books/runs.cpp books/sources.cpp
  books/start_subscriptions.cpp books/timers.cpp
  commands/bounds.cpp commands/candidates.cpp
  commands/catalog_queries.cpp commands/job_locks.cpp commands/jobs.cpp commands/transport.cpp
  commands/chores.cpp commands/consequences.cpp commands/correlation.cpp commands/delivery.cpp
  commands/deployments.cpp commands/explain.cpp commands/history_queries.cpp
  commands/instances.cpp commands/job_ticket.cpp commands/mismatch.cpp commands/openings.cpp
  commands/prepare.cpp commands/queries.cpp commands/starts.cpp commands/subscriptions.cpp
  commands/runs.cpp commands/survey.cpp
  instances/announcer.cpp instances/history.cpp instances/instance_actor.cpp
  instances/instance_pool.cpp instances/views.cpp
  routing/context.cpp routing/errand.cpp routing/lobby.cpp routing/outbox.cpp
  routing/partition.cpp routing/router.cpp
  runtime/clock.cpp runtime/gate.cpp runtime/routine.cpp runtime/stage.cpp runtime/workers.cpp runtime/writer.cpp
  sets/buffer_index.cpp sets/subscription_set.cpp sets/terms.cpp sets/wait_index.cpp)
target_link_libraries(signalbox_actors
  PUBLIC signalbox_persistence signalbox_dependency::caf Threads::Threads
  PRIVATE signalbox_dependency::xxhash)

# CAF's library is not built for ThreadSanitizer, which would see only half of each hand-over.
# The one file that speaks to it declares them instead.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  set_source_files_properties(runtime/stage.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS SIGNALBOX_THREAD_SANITIZER)
endif()
