if(NOT TARGET signalbox::kafka)
  return()
endif()

# test/kafka runs it, since it needs a broker.
add_executable(signalbox-payments payments.cpp)
signalbox_target(signalbox-payments)
target_compile_definitions(signalbox-payments
  PRIVATE SIGNALBOX_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")
target_link_libraries(signalbox-payments PRIVATE signalbox::kafka signalbox::scenario)
