target_sources(signalbox_model PRIVATE builtin.cpp evaluation.cpp expression.cpp juel_functions.cpp juel_methods.cpp juel_operators.cpp juel_parser.cpp pattern.cpp scanner.cpp syntax.cpp text.cpp)
