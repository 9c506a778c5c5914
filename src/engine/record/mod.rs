//! What goes into a chat's record, and in which words.

mod heard;

pub use self::heard::{heard, is_a_message};
