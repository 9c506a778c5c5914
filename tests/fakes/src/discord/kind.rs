//! The values of a channel's `type`.

pub const TEXT: u64 = 0;
pub const DM: u64 = 1;
pub const GROUP_DM: u64 = 3;
pub const PUBLIC_THREAD: u64 = 11;
pub const PRIVATE_THREAD: u64 = 12;
pub const FORUM: u64 = 15;
