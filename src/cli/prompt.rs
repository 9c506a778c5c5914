//! `pinchbot prompt`. It builds the request with the code that a turn uses, and sends nothing.

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;
use tracing::warn;

use super::chat;
use crate::{
    app::Keys,
    config::Trigger,
    home::Home,
    model::{Message, Request, estimate_tokens},
    scope::Scope,
    secrets,
    startup::Startup,
    store::{Task, Ticket},
    terminal,
    turn::{Audience, Prompt, header},
    workspace::Mode,
};

#[derive(clap::Args)]
pub struct Options {
    /// Who is speaking
    #[arg(long = "as", value_enum, default_value = "owner")]
    speaker: Speaker,
    /// Print only the request's body, byte for byte
    #[arg(long)]
    json: bool,
    /// The first message of a new session
    #[arg(default_value = "hi")]
    message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Speaker {
    /// The owner, in a direct chat
    Owner,
    /// Anyone in a group
    Group,
    /// Someone else, in a direct chat
    Guest,
    /// The assistant, handing one of the owner's tasks to a subagent
    Subagent,
}

pub fn run(home: &Home, options: &Options) -> Result<()> {
    let startup = Startup::load(home)?;
    let (agent, platform) = (startup.agent(Keys::Unneeded)?, terminal::CONNECTOR.name);
    let from_owner = matches!(options.speaker, Speaker::Owner | Speaker::Subagent);
    let mut envelope = chat::envelope(&options.message, !from_owner);
    if options.speaker == Speaker::Guest {
        envelope.trusted.venue = pinchbot_common::Venue::Direct;
    }
    let (trusted, mode) =
        (&envelope.trusted, if options.speaker == Speaker::Subagent { Mode::Subagent } else { Mode::Full });
    let scope = Scope::of(platform, &trusted.address.chat, trusted, from_owner);

    let audience = Audience {
        scope: &scope,
        mode,
        platform,
        address: &trusted.address,
        venue: &trusted.venue,
        instructions: None,
    };
    let prompt = Prompt::build(&agent, &startup.config.settings, &audience);
    prompt.troubles.iter().for_each(|(name, trouble)| warn!("{name} {trouble}"));

    let task = Task::Answer(Some(Trigger::Mention));
    let ticket = Ticket { scope: scope.clone(), from_owner, task, ack: None, waited_behind_others: false };
    let context = header::Context { platform, scope: &scope, zone: agent.zone, opens_session: true };
    let text = match mode {
        Mode::Full => header::user_message(&context, [header::Line::addressed(&envelope, &ticket)]),
        Mode::Subagent => options.message.clone(),
    };
    let (messages, session) = ([Message::User { text: text.clone() }], scope.session(&agent.id, trusted));
    let model = agent.models.primary();
    let body = model.body(&Request {
        system: &prompt.system,
        tools: prompt.tools,
        messages: &messages,
        session: session.as_str(),
        thinking: None,
        show_reasoning: false,
    });

    let report = if options.json { body } else { report(&prompt, &text, &body, model.reference()) };
    Ok(writeln!(io::stdout(), "{}", secrets::scrub(&report))?)
}

fn report(prompt: &Prompt, message: &str, body: &str, model: &str) -> String {
    let tools: Vec<_> =
        prompt.tools.iter().map(|it| format!("{}: {} {}", it.name, it.description, it.parameters)).collect();
    let tools = tools.join("\n");
    let mut lines = vec![
        format!("=== system ===\n{}\n", prompt.system),
        format!("=== tools ===\n{tools}\n"),
        format!("=== user ===\n{message}\n"),
        "=== bytes ===".to_owned(),
    ];
    let framing = body.len().saturating_sub(prompt.system.len() + tools.len() + message.len());
    let rest = [("tools", tools.len()), ("message", message.len()), ("JSON around them", framing)];
    let parts = prompt.parts.iter().map(|(name, bytes)| (name.as_str(), *bytes)).chain(rest);
    lines.extend(parts.map(|(name, bytes)| format!("{bytes:>8}  {name}")));
    lines.push(format!(
        "{:>8}  in all, about {} tokens, for {model} (--json prints it as sent)",
        body.len(),
        estimate_tokens(body)
    ));
    lines.join("\n")
}
