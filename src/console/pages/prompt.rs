//! Where the tokens go: for each audience, by the code that a turn uses, or for a past turn as it was sent.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::Query;
use maud::{Markup, html};
use pinchbot_common::{ChatId, UserId, Venue};
use pinchbot_engine::{
    context::{TurnContext, TurnKind},
    gate::Gate,
    prompt::Prompt,
    tools::Toolset,
    turn::PastRequest,
};
use pinchbot_host::mcp::McpTool;
use pinchbot_model::{Message, ToolSpec, estimate_tokens};
use pinchbot_store::{Grants, Preferences};
use serde::Deserialize;

use super::{Answer, Visit};
use crate::console::{
    chart::{bar, count, legend},
    layout::{Page, heading},
};

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Audience {
    #[default]
    Owner,
    Group,
    Guest,
    Subagent,
}

/// In the order of [`Audience`]: its name in a link, and its title.
const AUDIENCES: [(Audience, &str, &str); 4] = [
    (Audience::Owner, "owner", "You, in private"),
    (Audience::Group, "group", "A group"),
    (Audience::Guest, "guest", "A guest's direct chat"),
    (Audience::Subagent, "subagent", "A subagent"),
];

/// Its class in a chart, and its name.
type Kind = (&'static str, &'static str);

const INSTRUCTIONS: Kind = ("first", "Instructions");
const FILES: Kind = ("second", "Workspace files");
const TOOLS: Kind = ("third", "Tools");
const MESSAGES: Kind = ("second", "Messages");

struct Piece {
    kind: Kind,
    name: String,
    tokens: u64,
    text: String,
}

impl Piece {
    fn new(kind: Kind, name: &str, text: String) -> Self {
        Self { kind, name: name.to_owned(), tokens: estimate_tokens(&text) as u64, text }
    }

    fn of_tool(tool: &ToolSpec) -> Self {
        let text = format!("{}\n\n{:#}", tool.description, serde_json::json!(tool.parameters));
        Self { kind: TOOLS, name: tool.name.to_string(), tokens: tool.tokens() as u64, text }
    }
}

/// The query of the Prompt page.
#[derive(Deserialize)]
pub struct Shown {
    #[serde(default, rename = "as")]
    audience: Audience,
    turn: Option<i64>,
}

pub async fn show(visit: Visit, Query(shown): Query<Shown>) -> Answer {
    let content = match shown.turn {
        Some(id) => past(&visit, id).await?,
        None => {
            let grants = visit.app.store.read().await.grants().await?;
            let mcp_tools = visit.app.kit.mcp.tools().await;
            compare(&visit, shown.audience, &grants, &mcp_tools)?
        }
    };
    visit.show(Page::Prompt, content).await
}

fn compare(visit: &Visit, chosen: Audience, grants: &Grants, mcp_tools: &[McpTool]) -> Result<Markup> {
    let app = &visit.app;
    let mut all = Vec::new();
    for (audience, ..) in AUDIENCES {
        let context = context(visit, audience, grants)?;
        let tools = Toolset::new(&context, &app.config.settings, &app.kit, mcp_tools);
        let prompt = Prompt::build(&context, &tools, &app.config.settings, &app.models);
        all.push((pieces(&prompt), prompt, context));
    }
    let max = all.iter().map(|(pieces, ..)| total(pieces)).max().unwrap_or_default();
    let (shown, prompt, context) = &all[chosen as usize];
    let kinds = [INSTRUCTIONS, FILES, TOOLS];
    Ok(html! {
        (heading("Prompt", "What the model is sent before anyone has said a word, in estimated tokens."))
        section.card.padded.audiences {
            (legend(&kinds))
            @for ((audience, name, title), (pieces, ..)) in AUDIENCES.into_iter().zip(&all) {
                a href=(visit.link(Page::Prompt, &[("as", name)])) aria-current=(audience == chosen) {
                    .between { span { (title) } span.figure { (count(total(pieces))) } }
                    (bar(&sums(pieces, &kinds), max))
                }
            }
            p.soft.small {
                "That leaves " (count(prompt.history_allowance as u64)) " of " (context.models.primary().reference()) "’s "
                (count(context.window as u64)) " for the conversation."
            }
        }
        @for (name, trouble) in &prompt.troubles {
            p.notice.wary { (app.language.file_trouble(name, trouble).replace('\\', "")) }
        }
        (listing(shown, &kinds))
    })
}

/// Stands in for a message from that audience, in a room with no rules of its own.
fn context(visit: &Visit, audience: Audience, grants: &Grants) -> Result<TurnContext> {
    let persona = visit.agent.persona();
    let mut envelope = visit.envelope(0, "");
    let mut account: &Arc<_> = &visit.account;
    if matches!(audience, Audience::Group | Audience::Guest) {
        let trusted = &mut envelope.trusted;
        trusted.sender.id = UserId::new("guest");
        trusted.address = ChatId::new("room").into();
        trusted.venue = if audience == Audience::Group { Venue::Group } else { Venue::Direct };
        account = visit.app.accounts.iter().find(|account| account.is_served).unwrap_or(account);
    }
    let gate = Gate { account, ..visit.gate(grants, &persona) };
    let context = TurnContext::new(&gate, &envelope.trusted, &gate.classify(&envelope).scope, Preferences::default())?;
    Ok(if audience == Audience::Subagent {
        context.with_kind(TurnKind::Subagent { may_spawn: false })
    } else {
        context
    })
}

fn pieces(prompt: &Prompt) -> Vec<Piece> {
    let mut rest = prompt.system.as_str();
    let parts = prompt.parts.iter().map(|part| {
        let text;
        (text, rest) = rest.split_at_checked(part.bytes).unwrap_or((rest, ""));
        let kind = if part.is_file { FILES } else { INSTRUCTIONS };
        Piece { kind, name: part.name.clone(), tokens: part.tokens as u64, text: text.trim().to_owned() }
    });
    parts.chain(prompt.tools.iter().map(Piece::of_tool)).collect()
}

async fn past(visit: &Visit, id: i64) -> Result<Markup> {
    let db = visit.app.store.read().await;
    let turn = db.past_turn(id).await?.context("That message has had no turn, or it is no longer kept.")?;
    let agent = visit.app.agent(turn.session.agent());
    agent.filter(|agent| !agent.has_own_owner()).context("That turn was not one of your agents'.")?;
    let past = PastRequest::load(&db, id).await?;
    drop(db);
    let mut pieces = vec![Piece::new(INSTRUCTIONS, "system prompt", past.system.clone())];
    pieces.extend(past.tools.iter().map(Piece::of_tool));
    pieces
        .extend(past.messages.iter().map(Message::role_and_text).map(|(role, text)| Piece::new(MESSAGES, role, text)));
    let kinds = [INSTRUCTIONS, MESSAGES, TOOLS];
    Ok(html! {
        (heading(&format!("Turn {id}"), &format!("Its last request to {}, in estimated tokens.", past.model())))
        section.card.padded.audiences {
            .between { (legend(&kinds)) span.figure { (count(total(&pieces))) } }
            (bar(&sums(&pieces, &kinds), total(&pieces)))
        }
        (listing(&pieces, &kinds))
    })
}

fn total(pieces: &[Piece]) -> u64 {
    pieces.iter().map(|piece| piece.tokens).sum()
}

fn sums(pieces: &[Piece], kinds: &[Kind]) -> Vec<(&'static str, u64)> {
    let sum = |kind: &Kind| pieces.iter().filter(|piece| piece.kind == *kind).map(|piece| piece.tokens).sum();
    kinds.iter().map(|kind| (kind.0, sum(kind))).collect()
}

fn listing(pieces: &[Piece], kinds: &[Kind]) -> Markup {
    let max = pieces.iter().map(|piece| piece.tokens).max().unwrap_or_default();
    html! {
        .thirds {
            @for (kind, (class, sum)) in kinds.iter().zip(sums(pieces, kinds)).filter(|(_, (_, sum))| *sum > 0) {
                section.card.padded {
                    .between { h2 { (kind.1) } span.soft.figure { (count(sum)) } }
                    @for piece in pieces.iter().filter(|piece| piece.kind == *kind) {
                        details.piece {
                            summary {
                                .between.small { span.cut { (piece.name) } span.soft.figure { (count(piece.tokens)) } }
                                (bar(&[(class, piece.tokens)], max))
                            }
                            pre { (piece.text) }
                        }
                    }
                }
            }
        }
    }
}
