//! Passes on the votes in the bot's polls, in order.
//!
//! A vote has only the voter's id. Their name and roles are looked up here, beside the intake, so that no message waits.

use std::convert::Infallible;

use pinchbot_common::{Batch, Choice, Event, Inbox, RoleId, Sender, SenderKind, Untrusted, UserId, Vote};
use serenity::all::{self as model, GuildId};
use tokio::sync::{Mutex, mpsc};

use crate::{
    directory::Directory,
    rest::{Failure, Rest},
    wire::{Location, Member, PollVote, Voter},
};

const MAX_WAITING: usize = 10_000;

/// A vote, with its voter if they are a server's member who must be looked up.
type Waiting = (Box<Vote>, Option<(GuildId, model::UserId)>);

/// The votes that have yet to reach the inbox.
pub(crate) struct Votes {
    sender: mpsc::Sender<Waiting>,
    receiver: Mutex<mpsc::Receiver<Waiting>>,
}

impl Votes {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::channel(MAX_WAITING);
        Self { sender, receiver: Mutex::new(receiver) }
    }

    pub fn add(&self, vote: &PollVote, location: Location, directory: &Directory) {
        let Some(option) = vote.answer_id.checked_sub(1) else { return };
        let member = location.server.map(|server| (server, vote.user_id));
        let vote = Vote {
            bot: UserId::new(directory.bot),
            poll: vote.message_id.to_string(),
            place: Some(directory.locate(location)),
            voter: Sender { id: UserId::new(vote.user_id), kind: SenderKind::Person, roles: Vec::new(), locale: None },
            voter_name: Untrusted::new(directory.partner(location.channel).unwrap_or_default()),
            choice: if vote.is_removed { Choice::Removed(option) } else { Choice::Added(option) },
        };
        if self.sender.try_send((Box::new(vote), member)).is_err() {
            tracing::warn!("passed over a vote on Discord, since {MAX_WAITING} are waiting");
        }
    }

    pub async fn pass_on(&self, rest: &Rest, inbox: &dyn Inbox) -> Infallible {
        let mut receiver = self.receiver.lock().await;
        while let Some((mut vote, member)) = receiver.recv().await {
            if !inbox.counts_votes_in(&vote.poll).await {
                continue;
            }
            if let Some((server, user)) = member {
                match look_up(rest, server, user).await {
                    Ok(Voter { user, nick, roles }) => {
                        vote.voter.roles = roles.iter().map(RoleId::new).collect();
                        vote.voter_name = Untrusted::new(user.name_as(&Member { nick, roles }));
                    }
                    Err(error) => tracing::debug!(%error, "a vote is counted without its voter's name"),
                }
            }
            inbox.accept(Batch { events: vec![Event::Vote(vote)], cursors: Vec::new() }).await;
        }
        std::future::pending().await
    }
}

/// After a rate limit, the second attempt waits as long as Discord asked.
async fn look_up(rest: &Rest, server: GuildId, user: model::UserId) -> Result<Voter, Failure> {
    match rest.voter(server, user).await {
        Err(Failure::RateLimited(_)) => rest.voter(server, user).await,
        outcome => outcome,
    }
}
