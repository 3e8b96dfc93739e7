//! A linter for the tools that a page offers to agents through WebMCP.
