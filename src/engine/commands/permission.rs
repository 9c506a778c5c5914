//! Who may use a command, and what someone who may not is told.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::{Interaction, Rank, SenderKind, Trusted, Venue};

use super::{Command, admit_guest, rules, table::Who};
use crate::{
    app::Change,
    gate::{Gate, Incoming},
    outbox,
};

/// Whether a sender may use a command.
pub(super) enum Permission {
    Granted,
    /// It is one of the admins' commands, so its sender is told.
    Declined(Declined),
    Ignored,
}

/// Why one of the admins' commands was not carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declined {
    NotAnAdmin,
    NotAServerAdmin,
    AdminsAreOff,
    /// The platform did not say what the sender is.
    RankUnknown,
}

impl Declined {
    /// As `why` shows it.
    pub fn rule(self) -> &'static str {
        match self {
            Self::NotAnAdmin => "the sender may not use that command, and is no admin of the chat",
            Self::NotAServerAdmin => "the sender may not use that command, and is no admin of the whole server",
            Self::AdminsAreOff => "the sender may not use that command (commands.admins)",
            Self::RankUnknown => "the platform did not say whether the sender is an admin",
        }
    }
}

pub(super) fn permission(gate: &Gate<'_>, command: Command, arguments: &str, message: &Incoming<'_>) -> Permission {
    let trusted = &message.envelope.trusted;
    let standing = message.standing;
    let who = command.spec().who;
    let (server, text) = if command == Command::Rules { rules::split(trusted, arguments) } else { (None, arguments) };
    let only_asks = who == Who::ManagerToChange && text.is_empty();
    // A manager's say is over single chats.
    let is_listed = if server.is_some() { standing.is_an_owner() } else { who.includes(standing) };
    if only_asks || is_listed {
        return Permission::Granted;
    }
    if !command.is_for_admins() || trusted.venue == Venue::Direct {
        return Permission::Ignored;
    }
    Permission::Declined(match standing.rank {
        _ if !gate.lets_admins_act(trusted) => Declined::AdminsAreOff,
        None => Declined::RankUnknown,
        Some(Rank::ServerAdmin) => return Permission::Granted,
        Some(_) if server.is_some() => Declined::NotAServerAdmin,
        Some(Rank::RoomAdmin) => return Permission::Granted,
        Some(Rank::Member) => Declined::NotAnAdmin,
    })
}

/// A menu command is answered for its sender's eyes alone. A typed one is answered in the chat, and so not each time.
pub async fn decline(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>, why: Declined) -> Result<()> {
    let command = &message.envelope.trusted;
    let interaction = command.interaction.clone().map(|it| Interaction { is_private: true, ..it });
    let is_due = if interaction.is_some() {
        admit_guest(gate, &change.db, command).await?
    } else {
        is_due_in_the_chat(gate, change, command, why).await?
    };
    if !is_due {
        return Ok(());
    }
    let language = message.language;
    let refusal = match why {
        Declined::NotAnAdmin => language.only_for_admins(),
        Declined::NotAServerAdmin => language.only_for_server_admins(),
        Declined::AdminsAreOff => language.only_for_the_owner(),
        Declined::RankUnknown => language.rank_unknown(),
    };
    let typed = message.envelope.content.command.as_ref().and_then(|typed| Command::named(&typed.name));
    let may_mean_themselves = typed == Some(Command::Forget) && command.sender.kind == SenderKind::Person;
    let notice = if may_mean_themselves { format!("{refusal}\n{}", language.privacy_forget_me()) } else { refusal };
    outbox::reply_to(change, gate.account, &Trusted { interaction, ..command.clone() }, notice).await
}

async fn is_due_in_the_chat(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    command: &Trusted,
    why: Declined,
) -> Result<bool> {
    const PERIOD: TimeDelta = TimeDelta::minutes(10);
    const MAX_IN_A_CHAT: usize = 3;
    let in_chat = format!("declined {} {}", gate.account.name, command.address.chat);
    let to_sender = format!("{in_chat} {} {why:?}", command.sender.id);
    Ok(change.db.would_be_news(&to_sender, PERIOD).await?
        && change.db.is_among_the_first(MAX_IN_A_CHAT, &in_chat, PERIOD).await?
        && change.db.is_news(&to_sender, PERIOD).await?)
}
