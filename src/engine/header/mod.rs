//! People's messages as the model sees them: a header that code made, then the typed text as a quotation.
//!
//! Every typed line begins with `>`, and names are JSON strings. So nothing that a person types can stand where a
//! header stands, or pass for another speaker. For the same reason code can find the messages in such a text again.

mod people;
mod read;
mod write;

pub use self::{
    people::{Reach, senders, without_person},
    read::{announces_picture, count_messages, has_message, typed, with_text_replaced, without_chatter},
    write::{
        HeaderContext, Line, OF_THE_QUOTED, SHOWN_BELOW, about_chat, label, quoted, thread_opening, titled,
        user_message,
    },
};
