//! Turns WebMCP trial records and lint findings into summaries and documents.
