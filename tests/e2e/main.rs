//! Drives the real binary against the fakes, a file for each subject.
//!
//! No test sleeps. That something did not happen is shown by a later turn, which could only come after it.
#![allow(clippy::unwrap_used, reason = "a helper that cannot go on should fail its test")]

#[path = "../harness/mod.rs"]
mod harness;
mod support;

mod approvals;
mod limits;
mod outages;
mod people;
mod platforms;
mod presence;
mod privacy;
mod protocols;
mod replies;
mod restarts;
mod rooms;
mod secrets;
mod sessions;
mod settings;
mod terminal;
mod threads;
mod waking;
mod workspace;

#[path = "../real_model/mod.rs"]
mod real_model;
