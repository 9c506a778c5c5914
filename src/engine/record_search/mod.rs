//! Finds the messages of a record that may answer a query, and keeps the index that makes this quick.
//!
//! The index is a row of segments for each chat. A search reads for itself whatever lies between and after them, so it
//! is current whether or not the indexer has run.

mod find;
mod gaps;
mod indexer;
mod messages;
#[cfg(test)]
mod tests;

pub use self::{
    find::{Picked, pick},
    indexer::keep_indexed,
    messages::{FoundMessages, search},
};
