//! Works out which command a message holds, and what that asks for. Nothing is done yet.

use pinchbot_base::scope::Scope;
use pinchbot_common::{Envelope, SenderKind};
use pinchbot_store::{Preferences, Task, Trigger};
use pinchbot_workspace::skills::Offer;

use super::{
    Command, first_word,
    inline::leading_settings,
    permission::{Declined, Permission, permission},
};
use crate::gate::{Gate, Incoming};

/// OpenClaw's users may type these, and a model would only pretend to obey.
pub(super) const MISSING: [&str; 9] =
    ["restart", "export-session", "send", "exec", "bash", "config", "debug", "allowlist", "focus"];

/// What a message's `/word` turned out to be.
pub enum Invocation {
    BuiltIn(Command, String),
    Skill(Task),
}

/// The turn that a message asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct TurnRequest {
    pub task: Task,
    /// The settings that hold for this turn alone.
    pub once: Preferences,
    /// The message without its commands, where it had any.
    pub text: Option<String>,
}

impl TurnRequest {
    pub fn new(task: Task) -> Self {
        Self { task, once: Preferences::default(), text: None }
    }
}

/// What a command amounts to.
pub enum Intent {
    /// Code answers it at once.
    Run(Command, String),
    /// It waits for a turn, like any message.
    Turn(TurnRequest),
    /// Its sender may not use it.
    NotAllowed,
    /// Its sender may not use it, and is told.
    Declined(Declined),
}

/// `None` unless the message begins with a command or skill that the bot knows in this chat.
pub fn recognise(gate: &Gate<'_>, message: &Incoming<'_>) -> Option<Invocation> {
    let Envelope { trusted, content } = message.envelope;
    let typed = content.command.as_ref().filter(|_| trusted.sender.kind != SenderKind::Bot)?;
    let name = typed.name.as_str();
    let arguments = typed.arguments.as_typed();
    let built_in = |command, arguments: &str| Some(Invocation::BuiltIn(command, arguments.to_owned()));
    match Command::named(name) {
        Some(Command::Skill) => {
            let (name, input) = first_word(arguments);
            skill(gate, message, name, input).or_else(|| built_in(Command::Skill, arguments))
        }
        Some(command) => built_in(command, arguments),
        None if gate.models.aliases().any(|(alias, _)| alias.eq_ignore_ascii_case(name)) => {
            built_in(Command::Model, format!("{name} {arguments}").trim())
        }
        None if name == "kill" => built_in(Command::Subagents, &format!("stop {arguments}")),
        None if name == "steer" || name == "tell" => built_in(Command::Subagents, &format!("steer {arguments}")),
        None => skill(gate, message, name, arguments)
            .or_else(|| built_in(Command::Help, name).filter(|_| MISSING.contains(&name))),
    }
}

fn skill(gate: &Gate<'_>, message: &Incoming<'_>, name: &str, input: &str) -> Option<Invocation> {
    let skill_set = gate.agent.skills.skill_set();
    let listed = gate.rules(&message.envelope.trusted).find(|rule| rule.skills.as_deref());
    let mut offered =
        skill_set.eligible(if message.scope == Scope::Private { Offer::All } else { Offer::Only(listed?) });
    let skill = offered
        .find(|it| it.command.as_ref().is_some_and(|word| word == name || it.name.eq_ignore_ascii_case(name)))?;
    Some(Invocation::Skill(Task::Skill { name: skill.name.clone(), input: input.to_owned() }))
}

pub fn intent(gate: &Gate<'_>, invocation: Invocation, message: &Incoming<'_>, trigger: Option<Trigger>) -> Intent {
    let (command, arguments) = match invocation {
        Invocation::Skill(task) => return Intent::Turn(TurnRequest::new(task)),
        Invocation::BuiltIn(command, arguments) => (command, arguments),
    };
    match permission(gate, command, &arguments, message) {
        Permission::Granted => {}
        Permission::Declined(why) => return Intent::Declined(why),
        Permission::Ignored => return Intent::NotAllowed,
    }
    let standing = message.standing;
    // An admin has no say over models, so from them a model's name is text like any other.
    let names_a_model =
        standing.manages_the_chat && !arguments.contains(char::is_whitespace) && gate.models.get(&arguments).is_ok();
    if command == Command::New && !names_a_model {
        let task = Task::Reset { then_answer: !arguments.is_empty() };
        return Intent::Turn(TurnRequest { text: Some(arguments), ..TurnRequest::new(task) });
    }
    if command == Command::Compact {
        return Intent::Turn(TurnRequest::new(Task::Compact { focus: arguments }));
    }
    if command == Command::CatchUp {
        return Intent::Turn(TurnRequest::new(Task::CatchUp { since: arguments }));
    }
    if command.is_a_setting() && command != Command::Queue {
        // A setting with text after it, as in `/think high why?`, holds for that one turn.
        let (once, text) = leading_settings(gate, command, &arguments, standing);
        if standing.manages_the_chat && !once.is_empty() && !text.is_empty() {
            return Intent::Turn(TurnRequest { task: Task::Answer(trigger), once, text: Some(text.to_owned()) });
        }
    }
    Intent::Run(command, arguments)
}
