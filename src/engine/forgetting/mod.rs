//! Takes one person's words away: out of all that a room keeps if they ask for that, and out of the context if they are
//! denied.

mod denied;
mod person;

pub use self::{
    denied::drop_from_context,
    person::{Leaver, erase_person},
};
