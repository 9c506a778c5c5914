//! Drives the real binary against the fakes, a file for each subject.
//!
//! No test sleeps. That something did not happen is shown by a later turn, which could only come after it.

#[path = "../harness/mod.rs"]
mod harness;

mod lifecycle;
