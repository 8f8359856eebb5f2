target_sources(signalbox_model PRIVATE
  builtin.cpp evaluation.cpp expression.cpp pattern.cpp scanner.cpp syntax.cpp text.cpp
  juel/functions.cpp juel/methods.cpp juel/operators.cpp juel/parser.cpp
  feel/calls.cpp feel/context_functions.cpp feel/forms.cpp feel/list_functions.cpp
  feel/number.cpp feel/number_functions.cpp feel/operators.cpp feel/parser.cpp
  feel/range_functions.cpp feel/temporal.cpp feel/text_functions.cpp feel/time_functions.cpp
  feel/tokens.cpp feel/type.cpp)
