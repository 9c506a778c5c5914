//! `pinchbot prompt`. It builds the request with the code that a turn uses, and sends nothing.

use std::io::{self, Write};

use anyhow::{Context, Result};
use tracing::warn;

use super::audience::{Audience, Meeting, Speaker};
use crate::{
    app::{App, Keys},
    home::Home,
    model::{Message, Request, estimate_tokens},
    startup::Startup,
    terminal::harmless,
    turn::{Prompt, header},
};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    audience: Audience,
    /// Show instead what a past turn last sent, by a number from `pinchbot why`
    #[arg(long, value_name = "ID", conflicts_with_all = ["speaker", "room", "agent", "message"])]
    turn: Option<i64>,
    /// Print only the request's body, byte for byte
    #[arg(long)]
    json: bool,
    /// The first message of a new session
    #[arg(default_value = "hi")]
    message: String,
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    if let Some(id) = options.turn {
        return past(home, id, options.json).await;
    }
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

async fn past(home: &Home, id: i64, as_json: bool) -> Result<()> {
    let app = App::visit(home).await?;
    let mut db = app.store.read().await;
    let turn =
        db.past_turn(id).await?.with_context(|| format!("message {id} has had no turn; `pinchbot why` says why"))?;
    let (system, tools) = turn.prompt.as_ref().context("that turn asked no model")?;
    let messages = &db.shown_to(&turn).await?.context("that turn's messages are no longer stored")?;
    if as_json {
        let (session, thinking) = (turn.session.as_str(), turn.record.thinking);
        let request = Request { system, tools, messages, session, thinking, show_reasoning: false, watcher: None };
        return Ok(writeln!(io::stdout(), "{}", app.models.get(&turn.record.model)?.body(&request))?);
    }
    let names: Vec<_> = tools.iter().map(|tool| &*tool.name).collect();
    let mut blocks = vec![
        format!("=== system, for {} ===\n{system}", turn.record.model),
        format!("=== tools ===\n{}", names.join(" ")),
    ];
    blocks.extend(messages.iter().map(|message| match message {
        Message::User { text } => format!("=== user ===\n{text}"),
        Message::Picture(picture) => format!("=== picture ===\n{}", picture.path.display()),
        Message::ToolResult { text, .. } => format!("=== result ===\n{text}"),
        Message::Assistant(step) => {
            let calls: String = step.calls.iter().map(|call| format!("\n{} {}", call.name, call.arguments)).collect();
            format!("=== assistant ===\n{}", format!("{}{calls}", step.text).trim())
        }
    }));
    Ok(writeln!(io::stdout(), "{}", harmless(&blocks.join("\n\n")))?)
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
