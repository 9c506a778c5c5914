//! The bot's own polls, and the votes in them.

use crate::{Address, MessageId, Sender, Untrusted, UserId, Venue};

/// How large a poll may be on a platform. Lengths are in characters.
#[derive(Clone, Copy, Debug)]
pub struct PollLimits {
    pub question_length: usize,
    pub options: usize,
    pub option_length: usize,
}

/// A poll that a platform has taken.
#[derive(Clone, Debug)]
pub struct SentPoll {
    pub message: MessageId,
    /// The id that its votes will carry. `None` where no one can vote.
    pub poll: Option<String>,
}

/// A change to one person's answers in a poll.
#[derive(Clone, Debug, PartialEq)]
pub struct Vote {
    pub bot: UserId,
    /// The id from [`SentPoll`].
    pub poll: String,
    /// Where the poll is, if the platform says.
    pub place: Option<(Address, Venue)>,
    pub voter: Sender,
    pub voter_name: Untrusted,
    pub choice: Choice,
}

/// What a voter has done. Options are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// These take the place of all their earlier answers. With none, the vote is taken back.
    Only(Vec<u8>),
    Added(u8),
    Removed(u8),
}
