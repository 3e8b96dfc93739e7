//! What a WebMCP trial is and how it ended: manifests, suites, outcomes and journals.
