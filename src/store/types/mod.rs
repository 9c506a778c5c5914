//! The values that are stored. Their JSON is a released format, which `released_tests.rs` pins.

mod action;
mod approval;
mod backfill;
mod connection;
mod console;
mod damage;
mod grants;
mod inbox;
mod job;
mod outbound;
mod record;
mod segment;
mod session;
mod status;
mod stretch;
mod ticket;
mod turn;
mod usage;

pub use action::*;
pub use approval::*;
pub use backfill::*;
pub use connection::*;
pub use console::*;
pub use damage::*;
pub use grants::*;
pub use inbox::*;
pub use job::*;
pub use outbound::*;
pub use record::*;
pub use segment::*;
pub use session::*;
pub use status::*;
pub use stretch::*;
pub use ticket::*;
pub use turn::*;
pub use usage::*;
