//! Asks a model which WebMCP tool it would call.
