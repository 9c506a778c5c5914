//! Chat commands. Only `/compact` and a skill's cost a model call.

mod forget;
mod grant;
mod inline;
mod marks;
mod menu;
mod reports;
mod settings;
mod table;
mod why;

use anyhow::Result;
use chrono::TimeDelta;
pub(super) use grant::advise_on_hearing;
pub(super) use inline::is_stop_word;
use pinchbot_common::{Envelope, Trusted, Venue};
use pinchbot_store::Permit;
use table::Who;
pub use table::{COMMANDS, Command};

use pinchbot_base::{ids::Id, scope::Scope};
use pinchbot_store::{Destination, Recipient, Task, Trigger};
use pinchbot_workspace::skills::Offer;

use super::{
    Gate, Judged, Rules, Standing, TurnRequest, Verdict,
    approval::{self, Choice},
};
use crate::app::Change;

/// OpenClaw's users may type these, and a model would only pretend to obey.
const MISSING: [&str; 9] =
    ["restart", "export-session", "send", "exec", "bash", "config", "debug", "allowlist", "focus"];

/// What a message's `/word` turned out to be.
pub(super) enum Invocation {
    BuiltIn(Command, String),
    Skill(Task),
}

impl Standing {
    fn is(self, who: Who) -> bool {
        match who {
            Who::Anyone => true,
            Who::Manager | Who::ManagerToChange => self.runs_the_chat,
            Who::AnOwner => self.is_an_owner(),
            Who::BotsOwner => self.owns_the_bot,
        }
    }
}

impl Gate<'_> {
    pub(super) fn invocation(&self, envelope: &Envelope, rules: &Rules, scope: &Scope) -> Option<Invocation> {
        let typed = envelope.content.command.as_ref()?;
        let name = typed.name.as_str();
        let arguments = typed.arguments.as_typed();
        let skill = |name: &str, input: &str| {
            let shelf = self.agent.skills.shelf();
            let listed = rules.find(|rule| rule.skills.as_deref());
            let mut offered = shelf.eligible(if *scope == Scope::Private { Offer::All } else { Offer::Only(listed?) });
            let skill = offered.find(|it| {
                it.command.as_ref().is_some_and(|word| word == name || it.name.eq_ignore_ascii_case(name))
            })?;
            Some(Invocation::Skill(Task::Skill { name: skill.name.clone(), input: input.to_owned() }))
        };
        let built_in = |command, arguments: &str| Some(Invocation::BuiltIn(command, arguments.to_owned()));
        match Command::named(name) {
            Some(Command::Skill) => {
                let (name, input) = first_word(arguments);
                skill(name, input).or_else(|| built_in(Command::Skill, arguments))
            }
            Some(command) => built_in(command, arguments),
            None if self.models.aliases().any(|(alias, _)| alias.eq_ignore_ascii_case(name)) => {
                built_in(Command::Model, format!("{name} {arguments}").trim())
            }
            None if name == "kill" => built_in(Command::Subagents, &format!("stop {arguments}")),
            None if name == "steer" || name == "tell" => built_in(Command::Subagents, &format!("steer {arguments}")),
            None => {
                skill(name, arguments).or_else(|| built_in(Command::Help, name).filter(|_| MISSING.contains(&name)))
            }
        }
    }

    pub(super) fn verdict_on(
        &self,
        command: Command,
        arguments: String,
        standing: Standing,
        trigger: Option<Trigger>,
    ) -> Verdict {
        let who = command.spec().who;
        let is_allowed = standing.is(who) || (who == Who::ManagerToChange && arguments.is_empty());
        if !is_allowed {
            return Verdict::Refused("the sender may not use that command");
        }
        let is_model = !arguments.contains(char::is_whitespace) && self.models.get(&arguments).is_ok();
        let queue = |task, text| Verdict::Queue(Box::new(TurnRequest { task, text, ..TurnRequest::answer(trigger) }));
        match command {
            Command::New if !is_model => queue(Task::Reset { then_answer: !arguments.is_empty() }, Some(arguments)),
            Command::Compact => queue(Task::Compact { focus: arguments }, None),
            _ if command.is_a_setting() && command != Command::Queue => {
                let typed = format!("/{} {arguments}", command.spec().names[0]);
                match self.order_in(&typed, standing, trigger) {
                    TurnRequest { text: Some(text), .. } if text.is_empty() => Verdict::Command(command, arguments),
                    order if order.once.is_empty() => Verdict::Command(command, arguments),
                    order => Verdict::Queue(Box::new(order)),
                }
            }
            _ => Verdict::Command(command, arguments),
        }
    }

    /// Whether the sender may change what a chat's session holds for everyone in it.
    pub(super) fn is_manager(&self, trusted: &Trusted) -> bool {
        let connector = &self.account.connector;
        let lists = &self.settings.commands.allow_from;
        let is_sender =
            |id: &Id| (id.platform.is_none() || id.is_on(connector)) && id.matches(trusted.sender.id.as_str());
        let listed = lists.get(connector.name).or(lists.get("*"));
        listed.map_or(trusted.venue == Venue::Direct, |ids| ids.0.iter().any(is_sender))
    }

    pub(super) async fn run(
        &self,
        change: &mut Change<'_>,
        command: Command,
        arguments: &str,
        message: &Judged<'_>,
    ) -> Result<()> {
        let trusted = &message.envelope.trusted;
        let language = change.app.language;
        // Commands are cheap, but each answer uses up the chat's allowance on the platform.
        let is_heard = message.standing.is_an_owner()
            || change
                .db
                .admit(&self.account.name, &trusted.sender.id, self.settings.limits.guest_turns_per_minute)
                .await?;
        if !is_heard && command != Command::Stop {
            return Ok(());
        }
        let answer = match command {
            Command::Stop => self.stop(change, message).await?,
            Command::Start => language.greeting(&self.persona.identity),
            Command::Help if MISSING.contains(&arguments) => language.not_a_command(arguments),
            Command::Help => self.help(change, message).await?,
            Command::Whoami => language.whoami(self.account.connector.name, trusted),
            Command::Why => self.why(change, message).await?,
            Command::Status => self.status(change, message).await?,
            Command::Context => self.context_report(change, message, arguments).await?,
            Command::Usage if matches!(arguments, "" | "cost") => self.usage(change, message).await?,
            Command::Models => return self.list_models(change, message).await,
            Command::Model if matches!(arguments, "" | "list" | "status") => {
                return self.list_models(change, message).await;
            }
            Command::New => return self.start_on_model(change, message, arguments).await,
            Command::Model
            | Command::Think
            | Command::Reasoning
            | Command::Verbose
            | Command::Usage
            | Command::Queue => self.change_settings(change, message, command, arguments).await?,
            Command::Activation => self.activate(change, message, arguments).await?,
            Command::Forget => self.forget(change, message, arguments).await?,
            Command::Subagents => self.subagents(change, message, arguments).await?,
            Command::Elevated => self.elevate(change, message, arguments).await?,
            Command::Marks => self.marks(change, message, arguments).await?,
            Command::Skill => language.no_such_skill(),
            Command::Allow | Command::Deny => self.grant(change, message, arguments, command == Command::Allow).await?,
            Command::Approve if is_unseen(trusted) => self.approve(change, message, arguments).await?,
            Command::Approve => language.only_in_private(),
            Command::Compact => return Ok(()),
        };
        if is_heard { change.answer(self.account, trusted, answer).await } else { Ok(()) }
    }

    async fn stop(&self, change: &mut Change<'_>, message: &Judged<'_>) -> Result<String> {
        let trusted = &message.envelope.trusted;
        let stops_all = message.standing.runs_the_chat;
        let only = (!stops_all).then_some(&trusted.sender.id);
        let mut has_stopped =
            change.stop(&message.session, only).await? | change.stop_subagents(&message.session, "all", only).await?;
        if stops_all {
            let destination =
                Destination { account: self.account.name.clone(), recipient: Recipient::Chat(trusted.address.clone()) };
            has_stopped |= change.db.cancel_unsent(&destination).await?;
            has_stopped |= change.app.kit.shell.is_busy_for(message.session.as_str());
            has_stopped |= approval::withdraw_actions(change, &message.session).await?;
            let session = message.session.clone();
            change.afterwards(|app| {
                let app = app.clone();
                tokio::spawn(async move { app.kit.shell.kill_all(session.as_str()).await });
            });
        }
        Ok(if has_stopped { change.app.language.stopped() } else { change.app.language.nothing_to_stop() })
    }

    async fn subagents(&self, change: &mut Change<'_>, message: &Judged<'_>, arguments: &str) -> Result<String> {
        let (action, rest) = first_word(arguments);
        let language = change.app.language;
        let session = &message.session;
        let only = (!message.standing.runs_the_chat).then_some(&message.envelope.trusted.sender.id);
        // The owner's subagent has the owner's rights and budget, so a manager may stop it but not steer it.
        let steerer = (!message.standing.owns_the_agent).then_some(&message.envelope.trusted.sender.id);
        Ok(match (action, first_word(rest)) {
            ("" | "list", _) => change.list_subagents(session).await?.unwrap_or(language.no_subagents()),
            ("stop" | "kill", _) if change.stop_subagents(session, rest, only).await? => language.stopped(),
            ("steer", (target, text)) if change.steer_subagent(session, target, steerer, text, false).await? => {
                language.steered()
            }
            _ => language.subagents_usage(),
        })
    }

    async fn approve(&self, change: &mut Change<'_>, message: &Judged<'_>, arguments: &str) -> Result<String> {
        let lower = arguments.to_lowercase();
        let language = change.app.language;
        let app = change.app;
        let may_answer = |it: &_| self.may_answer(app, it, &message.envelope.trusted.sender.id);
        let (code, word) = first_word(&lower);
        let Some(choice) = Choice::named(word).filter(|_| !code.is_empty()) else {
            let mut open = change.db.open_approvals().await?;
            open.retain(may_answer);
            return Ok(language.open_approvals(&open));
        };
        Ok(approval::answer(change, code, choice, may_answer).await?.notice(language))
    }

    async fn elevate(&self, change: &mut Change<'_>, message: &Judged<'_>, word: &str) -> Result<String> {
        let language = change.app.language;
        let permit = Permit::Elevation(&message.session);
        let sender = &message.envelope.trusted.sender.id;
        let own = self.settings.agents.list.iter().filter(|it| it.id == self.agent.id).map(|it| &it.tools.elevated);
        let mut settings = own.chain([&self.settings.tools.elevated]);
        change.db.take_permit(permit).await?;
        Ok(if message.scope != Scope::Private || self.agent.is_anothers() {
            language.only_in_private()
        } else if word.eq_ignore_ascii_case("off") {
            language.not_elevated()
        } else if settings.all(|it| it.for_sender(self.account.connector.name, sender.as_str()).is_enabled()) {
            change.db.add_permit(permit, TimeDelta::minutes(10)).await?;
            language.elevated()
        } else {
            language.elevation_is_off()
        })
    }
}

/// Whether no one but the sender will see the answer.
fn is_unseen(message: &Trusted) -> bool {
    message.venue == Venue::Direct || message.interaction.as_ref().is_some_and(|it| it.is_private)
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
