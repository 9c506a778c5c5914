//! The chat. What is typed takes the same way as a platform's message: inbox, gate, turn and outbox.

use anyhow::{Context, anyhow};
use axum::{Form, body::Body as Stream, extract::Query, http::header, response::IntoResponse};
use chrono::{DateTime, Utc};
use maud::{Markup, html};
use pinchbot_base::text;
use pinchbot_common::{
    Batch, Body, Button, ChatId, Command, Content, Envelope, Event, FileKind, Inbox, MessageId, ReplyTo, Trusted,
    Untrusted, UserId,
};
use pinchbot_engine::{account::AccountKind, buttons::Pressed, inbox::Intake};
use pinchbot_store::{Approval, Hold, Line, LineContent};
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_util::io::ReaderStream;
use url::form_urlencoded::byte_serialize;

use super::{PageContext, PageResult, avatar};
use crate::{
    console::{CONNECTOR, layout::Page, markdown, platform},
    terminal::OWNER,
};

const MAX_MESSAGE_LENGTH: usize = 100_000;

pub async fn show(cx: PageContext) -> PageResult {
    let session = cx.session();
    let open = cx.open_approvals().await?;
    let db = cx.app.store.read();
    let lines = db.lines(&session).await?;
    let mut waiting = db.waiting(&session).await?;
    drop(db);
    waiting.retain(|it| AccountKind::of(&it.account) == AccountKind::Console);
    let name = cx.name();
    let format_time = cx.time_formatter();
    let content = html! {
        .scroller {
            #lines .live role="log" data-busy[!waiting.is_empty()] {
                @if lines.is_empty() {
                    .hello {
                        img.avatar src=(cx.avatar()) alt="";
                        (markdown::render(&cx.app.language.greeting(&cx.agent.persona().identity)))
                        p.soft { "Only you can read this chat. /help lists the commands." }
                    }
                }
                @for line in &lines { (bubble(&cx, line, &open, &format_time)) }
                @if let Some(first) = waiting.first() {
                    @match first.progress.as_ref().and_then(|progress| progress.hold.as_ref()) {
                        Some(Hold::Approval(_)) => a.status href=(cx.link(Page::Approvals, &[])) {
                            "Waiting for your approval"
                        },
                        Some(Hold::RetryAt(at)) => p.status { "No model answers. The next try is at " (format_time(*at)) },
                        None => p.status.thinking { (name) " is thinking" },
                    }
                }
            }
        }
        form.composer method="post" action=(cx.link(Page::Chat, &[])) {
            input type="hidden" name="form" value=(fastrand::u64(..));
            textarea name="text" rows="1" dir="auto" maxlength=(MAX_MESSAGE_LENGTH) aria-label="Message"
                placeholder={ "Message " (name) } required autofocus {}
            button.primary { "Send" }
        }
    };
    cx.show(Page::Chat, content).await
}

fn bubble(cx: &PageContext, line: &Line, open: &[Approval], format_time: impl Fn(DateTime<Utc>) -> Markup) -> Markup {
    let target = [("message", line.message.as_str())];
    let is_open = |button: &Button| match Pressed::read(&button.data) {
        Some(Pressed::Approval { code, .. }) => open.iter().any(|approval| approval.code == code),
        _ => true,
    };
    let buttons: Vec<_> = line.buttons.iter().flatten().enumerate().filter(|(_, button)| is_open(button)).collect();
    html! {
        article.own[matches!(line.said, LineContent::Typed(_))] {
            @match &line.said {
                LineContent::Typed(text) => p.typed dir="auto" { (text) },
                LineContent::Sent(Body::Text(part)) => (markdown::render(&part.markup)),
                LineContent::Sent(Body::File { name, kind: FileKind::Photo, .. }) => {
                    img src=(cx.url("file", &target)) alt=(name);
                },
                LineContent::Sent(Body::File { name, .. }) => a.card.chip href=(cx.url("file", &target)) {
                    (Page::Workspace.icon()) (name)
                },
                LineContent::Sent(Body::Poll { question, options, .. }) => .prose {
                    p { (question) } ul { @for it in options { li { (it) } } }
                },
                LineContent::Canvas(title) => a.card.chip href=(cx.link(Page::Canvas, &target)) {
                    (Page::Canvas.icon()) (title)
                },
            }
            @if !buttons.is_empty() {
                form.actions method="post" action=(cx.url("press", &target)) {
                    @for (index, it) in buttons { button name="button" value=(index) { (it.label) } }
                }
            }
            footer.soft { (format_time(line.at)) @if let Some(emoji) = &line.reaction { " " (emoji) } }
        }
    }
}

/// The form that sends a message.
#[derive(Deserialize)]
pub struct MessageForm {
    /// A random number. Together with the text, it tells a form that was sent twice from a new message.
    form: u64,
    text: String,
}

pub async fn send(cx: PageContext, Form(MessageForm { form, text }): Form<MessageForm>) -> PageResult {
    let text = text::unix_lines(text).trim().to_owned();
    if text.chars().count() > MAX_MESSAGE_LENGTH {
        return Err(anyhow!("A message has at most {MAX_MESSAGE_LENGTH} characters.").into());
    }
    if !text.is_empty() {
        let envelope = cx.envelope(text::fingerprint(&format!("{form} {text}")), &text);
        let mut tx = cx.app.store.begin().await?;
        tx.add_line(&cx.session(), &Line::new(envelope.trusted.message.clone(), LineContent::Typed(text)), None)
            .await?;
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

/// Serves a file from the chat. All but pictures are downloads, so that none can run as one of the console's pages.
pub async fn file(cx: PageContext, Query(target): Query<MessageRef>) -> PageResult {
    const GONE: &str = "That file is no longer kept.";
    let found = cx.app.store.read().line(&cx.session(), &target.message).await?;
    let Some((Line { message, said: LineContent::Sent(Body::File { name, .. }), .. }, _)) = found else {
        return Err(anyhow!(GONE).into());
    };
    let path = platform::file_folder(&cx.agent).join(message.as_str());
    let mut file = BufReader::new(tokio::fs::File::open(path).await.context(GONE)?);
    let kind = avatar::picture_type(file.fill_buf().await?);
    let name = byte_serialize(name.as_bytes()).collect::<String>().replace('+', "%20");
    let disposition = format!("{}; filename*=UTF-8''{name}", if kind.is_some() { "inline" } else { "attachment" });
    let headers = [
        (header::CONTENT_TYPE, kind.unwrap_or("application/octet-stream")),
        (header::CONTENT_DISPOSITION, &disposition),
    ];
    Ok((headers, Stream::from_stream(ReaderStream::new(file))).into_response())
}

impl PageContext {
    pub(super) fn envelope(&self, id: i64, text: &str) -> Box<Envelope> {
        let trusted = Trusted {
            bot: UserId::new(CONNECTOR.name),
            address: ChatId::new(&self.agent.id).into(),
            message: MessageId::new(format!("{id:x}")),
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
