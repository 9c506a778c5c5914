//! A piece of a record's search index.

use super::RecordPosition;

/// A finished segment of the index. `pinchbot_workspace::memory::segment` says what it holds.
pub struct StoredSegment {
    pub id: i64,
    /// It covers the messages after this position, up to and including `last`.
    pub after: RecordPosition,
    pub last: RecordPosition,
    pub messages: usize,
    pub is_full: bool,
    pub blocks: Vec<u8>,
}
