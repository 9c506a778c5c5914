//! What each release stored opens whole, and the work that it left is finished.
//!
//! The fixtures are in `tests/released/VERSION`. `record` makes them with that release's binary.

mod approvals;
mod archive;
mod club;
mod conversations;
mod record;
pub mod recorded;
mod release;
mod scene;
mod sign_in;
mod work;
