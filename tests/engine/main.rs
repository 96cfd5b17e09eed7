//! The engine through its public API. All topics share one binary, which keeps link time low.

#[path = "../generated/mod.rs"]
mod generated;
#[path = "../reference/mod.rs"]
mod reference;

mod agreement;
mod dataset_errors;
mod dataset_forms;
mod examples;
mod grammar;
mod impact;
mod lookup;
mod ranking;
mod real_projects;
mod store;
mod stored_form;
mod support;
mod timed;
