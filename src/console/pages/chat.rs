//! The chat. What is typed takes the same way as a platform's message: inbox, gate, turn and outbox.

use anyhow::{Result, anyhow};
use axum::{Form, extract::Query};
use chrono::Utc;
use maud::{Markup, html};
use pinchbot_base::{secrets, text};
use pinchbot_common::{
    Batch, Body, Button, ChatId, Command, Content, Envelope, Event, Inbox, MessageId, ReplyTo, Trusted, Untrusted,
    UserId,
};
use pinchbot_engine::{account::AccountKind, approvals::Answered, buttons::Pressed, inbox::Intake};
use pinchbot_store::{Hold, Line, LineContent};
use serde::Deserialize;

use super::{PageContext, PageResult, uploads};
use crate::{
    console::{CONNECTOR, layout::Page, markdown, platform},
    terminal::OWNER,
};

const MAX_MESSAGE_LENGTH: usize = 100_000;

pub async fn show(cx: PageContext) -> PageResult {
    let language = cx.language;
    let session = cx.session();
    let db = cx.app.store.read();
    let mut waiting = db.waiting(&session).await?;
    let lines = db.lines(&session).await?;
    drop(db);
    waiting.retain(|it| AccountKind::of(&it.account) == AccountKind::Console);
    let mut bubbles = Vec::new();
    for line in &lines {
        bubbles.push(bubble(&cx, line, outcome_of_request(&cx, line).await?));
    }
    let name = cx.name();
    let content = html! {
        .scroller {
            #lines .live role="log" data-busy[!waiting.is_empty()] {
                @if lines.is_empty() {
                    .hello {
                        img.avatar src=(cx.avatar()) alt="";
                        (markdown::render(&language.greeting(&cx.agent.persona().identity)))
                        p.soft { (language.chat_is_private()) }
                    }
                }
                @for bubble in bubbles { (bubble) }
                @if let Some(first) = waiting.first() {
                    @match first.progress.as_ref().and_then(|progress| progress.hold.as_ref()) {
                        Some(Hold::Approval(_)) => a.status href=(cx.link(Page::Approvals, &[])) {
                            (language.chat_awaits_approval())
                        },
                        Some(Hold::RetryAt(at)) => a.status href=(cx.link(Page::Health, &[])) {
                            (language.chat_next_try()) " " (cx.time_formatter()(*at))
                        },
                        None => p.status.thinking { (language.chat_is_thinking(&name)) },
                    }
                }
            }
        }
        form.composer method="post" action=(cx.link(Page::Chat, &[])) data-draft=(session.as_str()) {
            input type="hidden" name="form" value=(fastrand::u64(..)) data-base;
            (uploads::picker(&cx))
            textarea name="text" rows="1" dir="auto" aria-label=(language.chat_placeholder(&name))
                placeholder=(language.chat_placeholder(&name)) autofocus {}
            button.primary { (language.send_button()) }
        }
    };
    cx.show(Page::Chat, content).await
}

fn request_of(button: &Button) -> Option<&str> {
    if let Some(Pressed::Approval { code, .. }) = Pressed::read(&button.data) { Some(code) } else { None }
}

/// What was decided, as Markdown, if the line asks for an approval that was answered elsewhere or has expired.
async fn outcome_of_request(cx: &PageContext, line: &Line) -> Result<Option<String>> {
    let Some(code) = line.buttons.iter().flatten().find_map(request_of) else { return Ok(None) };
    let db = cx.app.store.read();
    Ok(match db.approval(code).await? {
        Some(approval) if approval.outcome.is_some() => Some(Answered::Now(approval).notice(&db, cx.language).await?),
        Some(approval) if approval.expires_at > Utc::now() => None,
        _ => Some(cx.language.request_has_expired()),
    })
}

fn bubble(cx: &PageContext, line: &Line, outcome: Option<String>) -> Markup {
    let target = [("message", line.message.as_str())];
    html! {
        article.own[matches!(line.said, LineContent::Typed(_))] {
            @for it in &line.uploads {
                (uploads::preview(&cx.url("file", &[target[0], ("upload", &it.id.to_string())]), &it.name, it.kind))
            }
            @match &line.said {
                LineContent::Typed(text) => {
                    @if !text.is_empty() { p.typed dir="auto" { (markdown::with_links(text)) } }
                },
                LineContent::Sent(Body::Text(part)) => (markdown::render(&part.markup)),
                LineContent::Sent(Body::File { name, kind, .. }) => {
                    (uploads::preview(&cx.url("file", &target), name, *kind))
                },
                LineContent::Sent(Body::Poll { question, options, .. }) => .prose {
                    p { (question) } ul { @for it in options { li { (it) } } }
                },
                LineContent::Canvas(title) => a.card.chip href=(cx.link(Page::Canvas, &target)) {
                    (Page::Canvas.icon()) (title)
                },
            }
            @if let Some(outcome) = outcome {
                .outcome { (markdown::render(&secrets::scrub(&outcome))) }
            } @else if !line.buttons.is_empty() {
                form.actions method="post" action=(cx.url("press", &target)) {
                    @for (index, it) in line.buttons.iter().flatten().enumerate() {
                        button name="button" value=(index) { (it.label) }
                    }
                }
            }
            footer.soft { (cx.time_formatter()(line.at)) @if let Some(emoji) = &line.reaction { " " (emoji) } }
        }
    }
}

/// The form that sends a message.
#[derive(Deserialize)]
pub struct MessageForm {
    /// A random number. Together with the rest, it tells a form that was sent twice from a new message.
    form: u64,
    text: String,
    /// The attached files, in the form that [`uploads::listed`] reads.
    #[serde(default)]
    uploads: String,
}

pub async fn send(cx: PageContext, Form(MessageForm { form, text, uploads }): Form<MessageForm>) -> PageResult {
    let text = text::unix_lines(text).trim().to_owned();
    if text.chars().count() > MAX_MESSAGE_LENGTH {
        return Err(anyhow!(cx.language.chat_too_long(MAX_MESSAGE_LENGTH)).into());
    }
    let mut envelope = cx.envelope(text::fingerprint(&format!("{form} {text}{uploads}")), &text);
    let uploads = uploads::listed(&cx, &uploads).await?;
    if !text.is_empty() || !uploads.is_empty() {
        envelope.content.attachments = uploads.iter().map(|it| platform::attachment(&cx.agent, it)).collect();
        let line = Line { uploads, ..Line::new(envelope.trusted.message.clone(), LineContent::Typed(text)) };
        let mut tx = cx.app.store.begin().await?;
        tx.add_line(&cx.session(), &line, None).await?;
        tx.commit().await?;
        cx.accept(Event::Message(envelope)).await;
    }
    cx.redirect_to(Page::Chat, &[])
}

/// Names one message of the console's chat.
#[derive(Deserialize)]
pub struct MessageRef {
    pub message: MessageId,
}

/// The form that presses a button.
#[derive(Deserialize)]
pub struct PressForm {
    button: usize,
}

pub async fn press(cx: PageContext, Query(target): Query<MessageRef>, Form(press): Form<PressForm>) -> PageResult {
    let found = cx.app.store.read().line(&cx.session(), &target.message).await?;
    if let Some(button) = found.and_then(|(line, _)| line.buttons.into_iter().flatten().nth(press.button)) {
        let mut envelope = cx.envelope(fastrand::i64(..), &button.label);
        envelope.trusted.reply_to = Some(ReplyTo::new(target.message, true));
        envelope.content.command = None;
        cx.accept(Event::Press { envelope, data: Untrusted::new(button.data) }).await;
    }
    cx.redirect_to(Page::Chat, &[])
}

impl PageContext {
    pub(super) fn envelope(&self, id: i64, text: &str) -> Box<Envelope> {
        let trusted = Trusted {
            bot: UserId::new(CONNECTOR.name),
            address: ChatId::new(&self.agent.id).into(),
            message: MessageId::new(format!("{id:x}")),
            sender: self.sender.clone(),
            ..self.origin().message
        };
        let command = Command::parse(text, "");
        let sender_name = Untrusted::new(OWNER);
        Box::new(Envelope {
            trusted,
            content: Content { text: Untrusted::new(text), command, sender_name, ..Content::default() },
        })
    }

    async fn accept(&self, event: Event) {
        let intake = Intake { app: self.app.clone(), account: self.account.clone() };
        intake.accept(Batch { events: vec![event], cursors: Vec::new() }).await;
    }
}
