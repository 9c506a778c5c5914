//! An agent's Markdown files, the skills among them, and the index that searches them.

mod files;
pub mod memory;
pub mod skills;

pub use self::files::*;
