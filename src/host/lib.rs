//! What the assistant can do on its machine and on the web. Nothing here knows of chats or turns.

pub mod browser;
pub mod decode;
pub mod mcp;
mod program;
pub mod shell;
pub mod speech;
pub mod tool_search;
pub mod web;
