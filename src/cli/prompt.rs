//! `pinchbot prompt`. It builds the request with the code that a turn uses, and sends nothing.

use std::io::{self, Write};

use anyhow::Result;
use tracing::warn;

use super::audience::{Audience, Meeting, Speaker};
use crate::{
    app::Keys,
    home::Home,
    model::{Message, Request, estimate_tokens},
    startup::Startup,
    turn::{Prompt, header},
};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    audience: Audience,
    /// Print only the request's body, byte for byte
    #[arg(long)]
    json: bool,
    /// The first message of a new session
    #[arg(default_value = "hi")]
    message: String,
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let startup = Startup::load(home, Keys::Unneeded)?;
    let (settings, models) = (&startup.config.settings, &startup.models);
    let Meeting { situation, session, envelope, ticket } = options.audience.meet(&startup, &options.message).await?;
    let text = match options.audience.speaker {
        Speaker::Subagent => options.message.clone(),
        _ => {
            header::user_message(&header::Context::of(&situation, true), [header::Line::addressed(&envelope, &ticket)])
        }
    };
    let prompt = Prompt::build(&situation, settings, models);
    prompt.troubles.iter().for_each(|(name, trouble)| warn!("{}", startup.config.voice().file_trouble(name, trouble)));

    let (messages, session, model) =
        (&[Message::User { text: text.clone() }], session.as_str(), situation.models.primary());
    let (system, tools, thinking) = (&prompt.system, &prompt.tools, situation.thinking);
    let body =
        model.body(&Request { system, tools, messages, session, thinking, show_reasoning: false, watcher: None });
    let report = if options.json { body } else { report(&prompt, &text, &body, model.reference()) };
    Ok(writeln!(io::stdout(), "{report}")?)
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
    let parts = prompt.parts.iter().map(|part| (part.name.as_str(), part.bytes)).chain(rest);
    lines.extend(parts.map(|(name, bytes)| format!("{bytes:>8}  {name}")));
    lines.push(format!(
        "{:>8}  in all, about {} tokens, for {model} (--json prints it as sent)",
        body.len(),
        estimate_tokens(body)
    ));
    lines.join("\n")
}
