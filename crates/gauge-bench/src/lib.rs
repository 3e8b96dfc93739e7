//! Designs comparisons of WebMCP runs and timings, and gives their verdicts.
