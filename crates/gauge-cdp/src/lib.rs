//! Observes and drives WebMCP pages in a real Chromium browser.
