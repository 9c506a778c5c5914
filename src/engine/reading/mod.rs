//! Reads a chat's record in order, and writes it out for a model.

mod lines;
mod reader;
mod rooms;

pub use self::{
    lines::{handle, parse_handle},
    reader::{Page, Reader},
    rooms::room_name,
};
