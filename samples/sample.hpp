#pragma once

#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string>

// What lets a sample run from any folder, and check its own story.

inline const std::filesystem::path models = SIGNALBOX_MODELS;

/// Prints the claim if it holds, and throws if not.
inline void confirm(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error{"expected this to be true: " + claim};
  std::cout << claim << '\n';
}

/// The exit status of a sample.
template <class Story>
int run_sample(Story story) {
  try {
    story();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
