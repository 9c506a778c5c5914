//! Where the tokens go: for each audience, by the code that a turn uses, or for a past turn as it was sent.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::Query;
use maud::{Markup, html};
use pinchbot_common::{ChatId, UserId, Venue};
use pinchbot_engine::{
    context::{TurnContext, TurnKind},
    gate::Gate,
    notice::Language,
    prompt::Prompt,
    tools::Toolset,
    turn::PastRequest,
};
use pinchbot_host::mcp::McpTool;
use pinchbot_model::{Message, ToolSpec, estimate_tokens};
use pinchbot_store::{Grants, Preferences};
use serde::Deserialize;
use tokio::task::spawn_blocking;

use super::{PageContext, PageResult};
use crate::console::{
    chart::{bar, count, exact, legend},
    layout::{Page, heading},
    markdown,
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

/// Each audience with its name in a link. The order must match that of [`Audience`].
const AUDIENCES: [(Audience, &str); 4] = [
    (Audience::Owner, "owner"),
    (Audience::Group, "group"),
    (Audience::Guest, "guest"),
    (Audience::Subagent, "subagent"),
];

impl Audience {
    fn title(self, language: Language) -> String {
        match self {
            Self::Owner => language.audience_owner(),
            Self::Group => language.audience_group(),
            Self::Guest => language.audience_guest(),
            Self::Subagent => language.audience_subagent(),
        }
    }
}

/// A category of the chart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Category {
    Instructions,
    Files,
    Tools,
    Messages,
}

impl Category {
    /// Its CSS class.
    fn colour(self) -> &'static str {
        match self {
            Self::Instructions => "first",
            Self::Files | Self::Messages => "second",
            Self::Tools => "third",
        }
    }

    fn title(self, language: Language) -> String {
        match self {
            Self::Instructions => language.pieces_instructions(),
            Self::Files => language.pieces_files(),
            Self::Tools => language.pieces_tools(),
            Self::Messages => language.pieces_messages(),
        }
    }
}

/// One part of a request, such as a file, a tool or a message.
struct Piece {
    category: Category,
    name: String,
    tokens: u64,
    text: String,
}

impl Piece {
    fn new(category: Category, name: &str, text: String) -> Self {
        Self { category, name: name.to_owned(), tokens: estimate_tokens(&text) as u64, text }
    }

    fn of_tool(tool: &ToolSpec) -> Self {
        let text = format!("{}\n\n{:#}", tool.description, serde_json::json!(tool.parameters));
        Self { category: Category::Tools, name: tool.name.to_string(), tokens: tool.tokens() as u64, text }
    }
}

/// The query of the Prompt page.
#[derive(Deserialize)]
pub struct Params {
    #[serde(default, rename = "as")]
    audience: Audience,
    turn: Option<i64>,
}

pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    let content = match params.turn {
        Some(id) => past(&cx, id).await?,
        None => {
            let grants = cx.app.store.read().grants().await?;
            let mcp_tools = cx.app.kit.mcp.tools().await;
            let cx = cx.clone();
            // Building the prompts reads the workspace's files and every skill.
            spawn_blocking(move || compare(&cx, params.audience, &grants, &mcp_tools)).await??
        }
    };
    cx.show(Page::Prompt, content).await
}

fn compare(cx: &PageContext, chosen: Audience, grants: &Grants, mcp_tools: &[McpTool]) -> Result<Markup> {
    let app = &cx.app;
    let language = cx.language;
    let mut all = Vec::new();
    for (audience, ..) in AUDIENCES {
        let context = context(cx, audience, grants)?;
        let tools = Toolset::new(&context, &app.config.settings, &app.kit, mcp_tools);
        let prompt = Prompt::build(&context, &tools, &app.config.settings, &app.models, &app.speech);
        all.push((pieces(&prompt), prompt, context));
    }
    let max = all.iter().map(|(pieces, ..)| total(pieces)).max().unwrap_or_default();
    let (shown, prompt, context) = &all[chosen as usize];
    let for_answer = context.window.saturating_sub(prompt.tokens + prompt.history_allowance);
    let [window, used, for_answer, left] =
        [context.window, prompt.tokens, for_answer, prompt.history_allowance].map(|tokens| exact(tokens as u64));
    let categories = [Category::Instructions, Category::Files, Category::Tools];
    Ok(html! {
        (heading(&language.page_prompt(), &language.prompt_about()))
        section.card.padded.audiences {
            (legend(&categories.map(|it| (it.colour(), it.title(language)))))
            @for ((audience, name), (pieces, ..)) in AUDIENCES.into_iter().zip(&all) {
                a href=(cx.link(Page::Prompt, &[("as", name)])) aria-current=(audience == chosen) {
                    .between { span { (audience.title(language)) } span.figure { (count(total(pieces))) } }
                    (bar(&sums(pieces, &categories), max))
                }
            }
            p.soft.small {
                (language.window_shares(context.models.primary().reference(), &window, &used, &for_answer, &left))
            }
        }
        @for (name, trouble) in &prompt.troubles {
            .notice.wary { (markdown::render(&language.file_trouble(name, trouble))) }
        }
        (listing(language, shown, &categories))
    })
}

/// Makes the context that a message from this audience would have, in a room with no rules of its own.
fn context(cx: &PageContext, audience: Audience, grants: &Grants) -> Result<TurnContext> {
    let persona = cx.agent.persona();
    let mut envelope = cx.envelope(0, "");
    let mut account: &Arc<_> = &cx.account;
    if matches!(audience, Audience::Group | Audience::Guest) {
        let trusted = &mut envelope.trusted;
        trusted.sender.id = UserId::new("guest");
        trusted.address = ChatId::new("room").into();
        trusted.venue = if audience == Audience::Group { Venue::Group } else { Venue::Direct };
        account = cx.app.accounts.iter().find(|account| account.is_served).unwrap_or(account);
    }
    let gate = Gate { account, ..cx.gate(grants, &persona) };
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
        let (text, after) = rest.split_at_checked(part.bytes).unwrap_or((rest, ""));
        rest = after;
        let category = if part.is_file { Category::Files } else { Category::Instructions };
        Piece { category, name: part.name.clone(), tokens: part.tokens as u64, text: text.trim().to_owned() }
    });
    parts.chain(prompt.tools.iter().map(Piece::of_tool)).collect()
}

async fn past(cx: &PageContext, id: i64) -> Result<Markup> {
    let language = cx.language;
    let db = cx.app.store.read();
    let turn = db.past_turn(id).await?.with_context(|| language.no_longer_kept())?;
    let agent = cx.app.agent(turn.session.agent());
    agent.filter(|agent| !agent.has_own_owner()).with_context(|| language.private_to_another())?;
    let past = PastRequest::load(&db, id).await?;
    drop(db);
    let mut pieces = vec![Piece::new(Category::Instructions, "system prompt", past.system.clone())];
    pieces.extend(past.tools.iter().map(Piece::of_tool));
    pieces.extend(
        past.messages.iter().map(Message::role_and_text).map(|(role, text)| Piece::new(Category::Messages, role, text)),
    );
    let categories = [Category::Instructions, Category::Messages, Category::Tools];
    Ok(html! {
        (heading(&language.turn_number(id), &language.turn_about(past.model())))
        section.card.padded.audiences {
            .between { (legend(&categories.map(|it| (it.colour(), it.title(language))))) span.figure { (count(total(&pieces))) } }
            (bar(&sums(&pieces, &categories), total(&pieces)))
        }
        (listing(language, &pieces, &categories))
    })
}

fn total(pieces: &[Piece]) -> u64 {
    pieces.iter().map(|piece| piece.tokens).sum()
}

fn sums(pieces: &[Piece], categories: &[Category]) -> Vec<(&'static str, u64)> {
    let sum =
        |category: &Category| pieces.iter().filter(|piece| piece.category == *category).map(|piece| piece.tokens).sum();
    categories.iter().map(|category| (category.colour(), sum(category))).collect()
}

fn listing(language: Language, pieces: &[Piece], categories: &[Category]) -> Markup {
    let max = pieces.iter().map(|piece| piece.tokens).max().unwrap_or_default();
    html! {
        .thirds {
            @for (category, (class, sum)) in categories.iter().zip(sums(pieces, categories)).filter(|(_, (_, sum))| *sum > 0) {
                section.card.padded {
                    .between { h2 { (category.title(language)) } span.soft.figure { (count(sum)) } }
                    @for piece in pieces.iter().filter(|piece| piece.category == *category) {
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
