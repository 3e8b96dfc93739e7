//! Turns a plan of WebMCP trials into durable records.
