//! The crate as its users see it.

mod agreement;
mod arguments;
mod arms;
mod calls;
mod edits;
mod encodings;
mod evidence;
mod examples;
mod formats;
mod freeze;
mod journals;
mod limits;
mod manifests;
mod model_names;
mod outcomes;
mod pasted;
mod plans;
mod problems;
mod properties;
mod referee;
mod sequences;
mod support;
mod words;
