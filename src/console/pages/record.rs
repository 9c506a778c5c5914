//! The Record page: a search of what the agent's chats have shown, and one chat's messages in order.

use std::collections::HashMap;

use anyhow::{Context, Result};
use axum::extract::Query;
use maud::{Markup, html};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::Untrusted;
use pinchbot_engine::{
    notice::{Name, Title},
    record_search,
};
use pinchbot_store::{End, RecordPosition, RecordedMessage, Stretch};
use serde::Deserialize;

use super::{PageContext, PageResult};
use crate::console::{
    layout::{Page, empty, heading},
    markdown::with_links,
};

const PAGE_SIZE: usize = 50;
/// How many messages are shown before the one that a link leads to.
const LEAD_IN: usize = 10;

/// The query of the Record page.
#[derive(Deserialize)]
pub struct Params {
    #[serde(default)]
    words: String,
    chat: Option<SessionKey>,
    /// Reading begins a little before this message.
    around: Option<i64>,
    /// Reading ends before this message.
    before: Option<i64>,
    /// How many chats of the list are on earlier pages.
    #[serde(default)]
    skip: usize,
}

pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    let language = cx.language;
    let chat = params.chat.as_ref().map(|key| cx.own_chat(key)).transpose()?;
    let words = params.words.trim();
    let shown = match &chat {
        _ if !words.is_empty() => search(&cx, chat.clone(), words).await?,
        Some(chat) => read(&cx, chat, &params).await?,
        None => list_chats(&cx, params.skip).await?,
    };
    let chat_name = if let Some(chat) = &chat { Some(cx.chat_name(chat).await?) } else { None };
    let content = html! {
        (heading(&language.page_record(), &language.record_about()))
        form.between role="search" action=(Page::Record.path()) {
            input type="hidden" name="agent" value=(cx.agent.id);
            @if let Some(chat) = &chat { input type="hidden" name="chat" value=(chat.as_str()); }
            input.grow type="search" name="words" value=(words) placeholder=(language.search_placeholder())
                aria-label=(language.search_button());
            button.primary { (language.search_button()) }
        }
        @if let Some(name) = chat_name {
            p { b { bdi { (name) } } " · " a href=(cx.link(Page::Record, &[("words", words)])) { (language.every_chat_link()) } }
        }
        (shown)
    };
    cx.show(Page::Record, content).await
}

async fn list_chats(cx: &PageContext, skip: usize) -> Result<Markup> {
    let chats = cx.app.store.read().recorded_chats(&cx.agent.id).await?;
    let mut rows = Vec::new();
    for (chat, active_at) in chats.iter().skip(skip).take(PAGE_SIZE) {
        rows.push((chat, cx.chat_name(chat).await?, *active_at));
    }
    let next = skip.saturating_add(PAGE_SIZE);
    Ok(html! {
        #chats .live.card.rows {
            @if rows.is_empty() { (empty(Page::Record, &cx.language.record_is_empty())) }
            @for (chat, name, active_at) in rows {
                a href={ (cx.link(Page::Record, &[("chat", chat.as_str())])) "#end" } {
                    span.pill { (cx.time_formatter()(active_at)) } bdi { (name) }
                }
            }
        }
        @if next < chats.len() {
            a rel="next" href=(cx.link(Page::Record, &[("skip", &next.to_string())])) { (cx.language.older_link()) }
        }
    })
}

async fn search(cx: &PageContext, only: Option<SessionKey>, words: &str) -> Result<Markup> {
    let language = cx.language;
    if !cx.app.config.settings.agents.defaults.memory_search.enabled {
        return Ok(html! { p.notice.wary { (language.search_is_off()) } });
    }
    let chats = match only {
        Some(chat) => vec![chat],
        None => cx.app.store.read().recorded_chats(&cx.agent.id).await?.into_iter().map(|(chat, _)| chat).collect(),
    };
    let found = record_search::search(&cx.app, &cx.agent, &chats, words, PAGE_SIZE).await?;
    let mut names = HashMap::new();
    for message in &found.messages {
        if !names.contains_key(&message.chat) {
            names.insert(&message.chat, cx.chat_name(&message.chat).await?);
        }
    }
    Ok(html! {
        #hits .card.rows {
            @if found.messages.is_empty() { (empty(Page::Record, &language.search_found_nothing())) }
            @for message in &found.messages {
                a href={ (link(cx, message, "around")) "#found" } {
                    p.soft.small { (byline(cx, message)) " · " bdi { (names[&message.chat]) } }
                    p.said dir="auto" { (message.text) }
                }
            }
        }
        @if found.has_more { p.soft { (language.search_has_more()) } }
    })
}

async fn read(cx: &PageContext, chat: &SessionKey, params: &Params) -> Result<Markup> {
    let language = cx.language;
    let db = cx.app.store.read();
    let mut earlier = Stretch::default();
    let mut anchor = None;
    if let Some(id) = params.around.or(params.before) {
        let message =
            db.recorded(id).await?.filter(|it| it.chat == *chat).with_context(|| language.no_longer_kept())?;
        earlier.before = RecordPosition::of(&message);
        anchor = Some(message);
    }
    // One more is read at each end, which shows whether there is a further page.
    let wanted = if params.around.is_some() { LEAD_IN } else { PAGE_SIZE };
    let mut messages = db.read_stretch(chat, &earlier, End::Newest, wanted as u32 + 1).await?;
    let has_older = messages.len() > wanted;
    messages.truncate(wanted);
    messages.reverse();
    let mut next = anchor;
    if params.around.is_some() {
        messages.extend(next.take());
        let later = Stretch { after: earlier.before, ..Stretch::default() };
        let mut later = db.read_stretch(chat, &later, End::Oldest, PAGE_SIZE as u32 + 1).await?.into_iter();
        messages.extend(later.by_ref().take(PAGE_SIZE));
        next = later.next();
    }
    drop(db);
    let is_latest = params.around.or(params.before).is_none();
    Ok(html! {
        @if let Some(first) = messages.first().filter(|_| has_older) {
            a rel="prev" href={ (link(cx, first, "before")) "#end" } { (language.older_link()) }
        }
        #said .card.rows.live[is_latest] {
            @if messages.is_empty() { (empty(Page::Record, &language.record_is_empty())) }
            @for message in &messages {
                div id=[(params.around == Some(message.id)).then_some("found")] {
                    p.soft.small { (byline(cx, message)) }
                    p.said dir="auto" { (with_links(&message.text)) }
                }
            }
        }
        #end .actions {
            @if let Some(next) = &next { a rel="next" href={ (link(cx, next, "around")) "#found" } { (language.newer_link()) } }
        }
    })
}

fn link(cx: &PageContext, message: &RecordedMessage, how: &str) -> String {
    cx.link(Page::Record, &[("chat", message.chat.as_str()), (how, &message.id.to_string())])
}

/// A guest's name stands in quotation marks, so that no one can pass for the bot or the owner.
fn byline(cx: &PageContext, message: &RecordedMessage) -> Markup {
    let author = if message.is_ours {
        cx.name()
    } else if message.chat.is_private() {
        cx.language.said_by_you()
    } else {
        let title = Some(Title::Person(Untrusted::new(&message.author_name)));
        cx.person_label(&Name { id: message.author.to_string(), title })
    };
    html! { bdi title=(message.author) { (author) } " · " (cx.time_formatter()(message.said_at)) }
}
