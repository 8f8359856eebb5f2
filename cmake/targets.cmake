# Another compiler's new warning must not stop a user's build.
if(SIGNALBOX_STRICT AND
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^(GNU 12|Clang 19)[.]")
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()

# The settings of every target in the project.
function(signalbox_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic
    # Clang finds one inside the std::stable_sort of libstdc++ 12. g++ reports the project's own.
    $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endfunction()

# A static library that can also go into a shared one, with its public headers in include/.
function(signalbox_library target)
  add_library(${target} STATIC ${ARGN})
  signalbox_target(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_include_directories(${target}
    PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
endfunction()

# Makes the current folder the library signalbox_<folder>. Its private headers are included as
# "<folder>/...", through a link that only its dependants see, so includes can point only one way.
function(signalbox_layer folder)
  set(links "${CMAKE_BINARY_DIR}/layers/${folder}")
  file(MAKE_DIRECTORY "${links}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${links}/${folder}" SYMBOLIC)
  signalbox_library(signalbox_${folder} ${ARGN})
  target_include_directories(signalbox_${folder} BEFORE PUBLIC "${links}")
endfunction()

# Makes the current folder the library signalbox::<name>, which sees only the engine's public headers.
function(signalbox_addon name)
  signalbox_library(signalbox_${name} ${ARGN})
  add_library(signalbox::${name} ALIAS signalbox_${name})
  target_include_directories(signalbox_${name} PRIVATE .)
  target_link_libraries(signalbox_${name} PUBLIC signalbox::signalbox PRIVATE fmt::fmt)
endfunction()

# CAF 0.17 forms a null reference, which it never reads, when it spawns a function with no arguments.
function(signalbox_spawns_without_arguments source)
  set_source_files_properties(${source} PROPERTIES
    COMPILE_OPTIONS "$<$<CONFIG:Debug>:-U_GLIBCXX_ASSERTIONS;-fno-sanitize=null>")
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(signalbox_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt ${ARGN})
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
