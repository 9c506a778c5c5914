//! What every chat platform shares. Nothing in this crate does I/O.
//!
//! An adapter turns what its platform says into [`Event`]s, and implements [`Platform`] to speak back.

pub mod ack;
pub mod certificate;
pub mod markdown;
pub mod mention;
pub mod reply;

mod admin;
mod bot;
mod call;
mod checkup;
mod code;
mod command;
mod envelope;
mod id;
mod joins;
mod missing_permissions;
mod outgoing;
mod pace;
mod platform;
mod poll;
mod title;
mod untrusted;

pub use admin::{Clearance, Moderation, Rank, Role};
pub use bot::Bot;
pub use call::CallLimits;
pub use checkup::{Checkup, CheckupError, Delivery, clock_lead};
pub use command::Command;
pub use envelope::{
    Address, Attachment, Content, Envelope, Event, ExternalQuote, FileKind, Form, Interaction, ReplyTo, Sender,
    SenderKind, Trusted, Venue,
};
pub use id::{ChatId, MessageId, RoleId, ServerId, ThreadId, UserId, is_number};
pub use joins::{JoinedPlace, Joins};
pub use missing_permissions::MissingPermissions;
pub use outgoing::{
    Action, Argument, Body, Button, MenuCommand, MenuLanguages, Outgoing, Part, Ping, Preview, Translation,
};
pub use pace::{Backoff, Pace, Pacer};
pub use platform::{
    Batch, BoxError, Connector, Cursor, Download, Fatal, Inbox, Platform, SendError, Settings, Webhook,
};
pub use poll::{Choice, PollLimits, SentPoll, Vote};
pub use title::{channel_title, split_channel_title};
pub use untrusted::Untrusted;
