//! `pinchbot prompt`. It builds the request with the code that a turn uses, and sends nothing.

use std::io::{self, Write};

use anyhow::Result;
use console::style;
use pinchbot_base::home::Home;
use pinchbot_engine::{agent::Keys, header, prompt::Prompt, turn::PastRequest, why::ensure_may_show};
use pinchbot_model::{Message, Request, estimate_tokens};
use tracing::warn;

use super::audience::{Audience, SampleTurn, Speaker};
use crate::{startup, terminal::sanitize};

/// The arguments of `pinchbot prompt`.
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
    let startup = startup::load(home, Keys::Unneeded)?;
    let settings = &startup.config.settings;
    let models = &startup.models;
    let SampleTurn { context, tools, session, envelope, ticket } =
        options.audience.sample_turn(&startup, &options.message).await?;
    ensure_may_show(&startup.agents, &session)?;
    let text = match options.audience.speaker {
        Speaker::Subagent => options.message.clone(),
        _ => header::user_message(
            &header::HeaderContext::of(&context, true),
            [header::Line::addressed(&envelope, &ticket)],
        ),
    };
    let prompt = Prompt::build(&context, &tools, settings, models, &startup.speech);
    prompt
        .troubles
        .iter()
        .for_each(|(name, trouble)| warn!("{}", startup.config.language().file_trouble(name, trouble)));

    let model = context.models.primary();
    let body = model.body(&Request {
        system: &prompt.system,
        tools: &prompt.tools,
        messages: &[Message::User { text: text.clone() }],
        session: session.as_str(),
        thinking: context.thinking,
        show_reasoning: false,
        long_cache: false,
        watcher: None,
    });
    let report = if options.json { body } else { report(&prompt, &text, &body, model.reference()) };
    Ok(writeln!(io::stdout(), "{report}")?)
}

async fn past(home: &Home, id: i64, as_json: bool) -> Result<()> {
    let app = startup::open_for_command(home).await?;
    let db = app.store.read();
    if let Some(turn) = db.past_turn(id).await? {
        ensure_may_show(&app.agents, &turn.session)?;
    }
    let past = PastRequest::load(&db, id).await?;
    if as_json {
        let (body, is_same) = past.body(&app.models)?;
        if !is_same {
            warn!("this differs from what was sent, since the model's settings, a picture or Pinchbot has changed");
        }
        return Ok(writeln!(io::stdout(), "{body}")?);
    }
    let PastRequest { system, tools, messages, .. } = &past;
    let names: Vec<_> = tools.iter().map(|tool| &*tool.name).collect();
    let mut blocks = vec![block(&format!("system, for {}", past.model()), system), block("tools", &names.join(" "))];
    blocks.extend(messages.iter().map(Message::role_and_text).map(|(role, text)| block(role, &text)));
    Ok(write!(io::stdout(), "{}", blocks.join("\n"))?)
}

fn heading(title: &str) -> String {
    style(format!("=== {title} ===")).cyan().bold().to_string()
}

fn block(title: &str, text: &str) -> String {
    format!("{}\n{}\n", heading(title), sanitize(text))
}

fn report(prompt: &Prompt, message: &str, body: &str, model: &str) -> String {
    let tools: Vec<_> =
        prompt.tools.iter().map(|it| format!("{}: {} {}", it.name, it.description, it.parameters.as_str())).collect();
    let tools = tools.join("\n");
    let mut lines =
        vec![block("system", &prompt.system), block("tools", &tools), block("user", message), heading("bytes")];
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
