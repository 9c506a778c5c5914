//! Reads a chat's record in order, and writes it out for a model.

mod lines;
mod reader;
mod rooms;

pub use self::{
    lines::{handle, parse_handle, speaker},
    reader::{Page, Reader, provenance},
    rooms::room_name,
};
