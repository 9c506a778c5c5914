//! Chat commands. None costs a model call.

use anyhow::Result;
use pinchbot_common::{Trusted, Venue};

use super::{Gate, Judged, Verdict, approval};
use crate::{app::Change, config::Id, notice::Notice, scope::Scope, store::Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Start,
    Help,
    Whoami,
    New,
    Stop,
    Allow,
    Deny,
    Approve,
}

impl Command {
    /// Each with its names, of which the first is the one shown.
    pub const ALL: [(Self, &[&str]); 8] = [
        (Self::Start, &["start"]),
        (Self::Help, &["help", "commands"]),
        (Self::Whoami, &["whoami", "id"]),
        (Self::New, &["new", "reset"]),
        (Self::Stop, &["stop"]),
        (Self::Allow, &["allow"]),
        (Self::Deny, &["deny"]),
        (Self::Approve, &["approve"]),
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, names)| names.contains(&name)).map(|(command, _)| *command)
    }

    pub fn is_for_owner(self) -> bool {
        matches!(self, Self::Allow | Self::Deny | Self::Approve)
    }

    /// The owner can use it in a room that is not allowed.
    pub(super) fn works_anywhere(self) -> bool {
        matches!(self, Self::Allow | Self::Deny | Self::Whoami)
    }
}

impl Gate<'_> {
    pub(super) fn verdict_on(&self, command: Command, message: &Trusted, from_owner: bool) -> Verdict {
        match command {
            Command::New if self.runs_the_chat(message, from_owner) => Verdict::Queue(Task::Reset),
            Command::New => Verdict::Refused("commands.allowFrom"),
            _ if command.is_for_owner() && !from_owner => Verdict::Refused("the command is the owner's"),
            _ => Verdict::Command(command),
        }
    }

    /// Whether the sender may change what the chat's session holds for everyone in it.
    fn runs_the_chat(&self, message: &Trusted, from_owner: bool) -> bool {
        let (connector, lists) = (&self.account.connector, &self.settings.commands.allow_from);
        let is_sender = |id: &Id| {
            (id.platform.is_none() || id.is_on(connector)) && (id.is_anyone() || id.value == message.sender.id.as_str())
        };
        let listed = lists.get(connector.name).or(lists.get("*"));
        from_owner || message.venue == Venue::Direct || listed.is_some_and(|ids| ids.0.iter().any(is_sender))
    }

    pub(super) async fn run(&self, change: &mut Change<'_>, command: Command, message: &Judged<'_>) -> Result<()> {
        let trusted = &message.envelope.trusted;
        let arguments = message.envelope.content.command.as_ref().map_or("", |it| it.arguments.as_typed());
        let notice = match command {
            Command::Allow | Command::Deny => {
                return self.grant(change, message, arguments, command == Command::Allow).await;
            }
            Command::Approve if message.scope == Scope::Private => {
                return self.approve(change, trusted, arguments).await;
            }
            Command::Approve => Notice::OnlyInPrivate,
            Command::Start => Notice::Greeting(&self.persona.identity),
            Command::Help | Command::New => Notice::Help { for_owner: message.from_owner },
            Command::Whoami => Notice::Whoami { platform: self.account.connector.name, message: trusted },
            Command::Stop => {
                let only = (!self.runs_the_chat(trusted, message.from_owner)).then_some(&trusted.sender.id);
                if change.stop(&message.session, only).await? { Notice::Stopped } else { Notice::NothingToStop }
            }
        };
        // Commands are cheap, but each answer uses up the chat's allowance on the platform.
        if message.from_owner || change.app.turns.guests.admit(&self.account.name, &trusted.sender.id) {
            change.say(self.account, &trusted.address, notice).await?;
        }
        Ok(())
    }

    async fn approve(&self, change: &mut Change<'_>, message: &Trusted, arguments: &str) -> Result<()> {
        let lower = arguments.to_lowercase();
        let (code, is_yes) = match lower.split_whitespace().collect::<Vec<_>>()[..] {
            [code] | [code, "yes" | "allow" | "allow-once" | "allow-always"] => (code, true),
            [code, "no" | "deny"] => (code, false),
            _ => {
                let open = change.db.open_approvals().await?;
                return change.say(self.account, &message.address, Notice::OpenApprovals(&open)).await;
            }
        };
        let answered = approval::answer(change, code, is_yes).await?;
        change.say(self.account, &message.address, answered.notice()).await
    }
}
