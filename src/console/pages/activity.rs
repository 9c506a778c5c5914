//! The Activity page, which shows what `pinchbot why` shows.

use anyhow::Result;
use axum::extract::Query;
use maud::{Markup, html};
use pinchbot_base::scope::SessionKey;
use pinchbot_engine::{
    names,
    notice::{Language, Name, Title},
    why::{self, Entry, Tone},
};
use pinchbot_store::{Filter, MessageStatus};
use serde::Deserialize;

use super::{PageContext, PageResult};
use crate::console::layout::{Page, empty, heading};

const PAGE_SIZE: usize = 50;

/// One of the filters by what became of a message.
struct Tab {
    name: &'static str,
    title: fn(Language) -> String,
    statuses: &'static [MessageStatus],
}

const TABS: [Tab; 5] = {
    use MessageStatus::*;
    [
        Tab { name: "", title: Language::show_all, statuses: &[] },
        Tab {
            name: "addressed",
            title: Language::show_addressed,
            statuses: &[Waiting, Answered, HeldBack, Stopped, Failed, SetAside, OverLimit, OverBudget],
        },
        Tab { name: "failed", title: Language::show_failed, statuses: &[Failed, SetAside] },
        Tab { name: "refused", title: Language::show_refused, statuses: &[NotAllowed, OverLimit, OverBudget] },
        Tab { name: "commands", title: Language::show_commands, statuses: &[Command] },
    ]
};

/// The query of the Activity page.
#[derive(Deserialize)]
pub struct Params {
    #[serde(default)]
    show: String,
    chat: Option<SessionKey>,
    before: Option<i64>,
}

/// An entry, with what its chat and its sender are called.
struct Row {
    entry: Entry,
    place: String,
    author: String,
}

pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    let language = cx.language;
    let tab = TABS.iter().find(|tab| tab.name == params.show).unwrap_or(&TABS[0]);
    let chat = params.chat.as_ref().map(SessionKey::as_str);
    let filter = Filter {
        within: chat,
        statuses: tab.statuses,
        before: Some(params.before.unwrap_or(i64::MAX)),
        max: PAGE_SIZE as u32 + 1,
        ..Filter::default()
    };
    let mut entries = why::recent(&cx.app, language, &filter).await?;
    let has_older = entries.len() > PAGE_SIZE;
    entries.truncate(PAGE_SIZE);
    let rows = with_names(&cx, entries).await?;
    let chat_name = match (&params.chat, rows.first()) {
        (Some(_), Some(row)) => Some(row.place.clone()),
        (Some(chat), None) => Some(cx.chat_name(chat).await?),
        (None, _) => None,
    };
    let link = |show: &str, chat: Option<&str>, before: Option<i64>| {
        let before = before.map(|id| id.to_string());
        let query = [("show", Some(show).filter(|it| !it.is_empty())), ("chat", chat), ("before", before.as_deref())];
        let query: Vec<_> = query.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        cx.link(Page::Activity, &query)
    };
    let is_filtered = chat.is_some() || params.before.is_some() || !tab.statuses.is_empty();
    let nothing = if is_filtered { language.activity_has_no_match() } else { language.activity_is_empty() };
    let content = html! {
        (heading(&language.page_activity(), &language.activity_about()))
        .tabs {
            @for it in &TABS { a href=(link(it.name, chat, None)) aria-current=(it.name == tab.name) { ((it.title)(language)) } }
        }
        @if let Some(name) = chat_name {
            p { b { bdi { (name) } } " · " a href=(link(tab.name, None, None)) { (language.every_chat_link()) } }
        }
        #feed .live.card.rows {
            @if rows.is_empty() { (empty(Page::Activity, &nothing)) }
            @for row in &rows { (show_row(&cx, row, &link(tab.name, Some(row.entry.session.chat().as_str()), None))) }
        }
        #paging .live.actions {
            @if params.before.is_some() { a href=(link(tab.name, chat, None)) { (language.newest_link()) } }
            @if let Some(last) = rows.last().filter(|_| has_older) {
                a rel="next" href=(link(tab.name, chat, Some(last.entry.id))) { (language.older_link()) }
            }
        }
    };
    cx.show(Page::Activity, content).await
}

async fn with_names(cx: &PageContext, entries: Vec<Entry>) -> Result<Vec<Row>> {
    let is_unnamed = |entry: &Entry| entry.author.title.is_none() || entry.place.title.is_none();
    let applicants =
        if entries.iter().any(is_unnamed) { names::of_applicants(&cx.app.store.read()).await? } else { Vec::new() };
    let mut rows = Vec::new();
    for entry in entries {
        let or_as_applicant = |name: &Name| {
            let applicant = applicants.iter().find(|(account, it)| *account == entry.account && it.id == name.id);
            applicant.filter(|_| name.title.is_none()).map_or(name, |(_, it)| it).clone()
        };
        let author = or_as_applicant(&entry.author);
        let mut place = or_as_applicant(&entry.place);
        // A direct chat may have the id of the person in it.
        if let Some(Title::Person(name)) = &place.title {
            place.title = Some(Title::DirectChat(name.clone()));
        }
        if entry.session.is_private() {
            place.title = Some(Title::PrivateChat { agent: entry.session.agent().to_owned() });
        }
        let author = if entry.is_internal {
            entry.begun_by(cx.language)
        } else if entry.session.is_private() && !entry.is_private {
            cx.language.said_by_you()
        } else {
            cx.person_label(&author)
        };
        rows.push(Row { place: cx.chat_label(&place), author, entry });
    }
    Ok(rows)
}

fn show_row(cx: &PageContext, Row { entry, place, author }: &Row, only_this_chat: &str) -> Markup {
    let language = cx.language;
    let tone = match entry.tone() {
        Tone::Good => "good",
        Tone::Bad => "bad",
        Tone::Quiet => "",
        Tone::Wary => "wary",
    };
    html! {
        div {
            span.pill.(tone) { (language.why_outcome(&entry.outcome.replace(' ', "_"))) }
            p.soft.small {
                (cx.time_formatter()(entry.at)) " · "
                a.place href=(only_this_chat) title=(entry.chat) { bdi { (place) } } " · "
                bdi title=(entry.sender) { (author) } " · " (entry.account)
            }
            @if let Some(text) = &entry.text { p { bdi { (text) } } }
            @if entry.is_private { p.soft { (language.private_to_another()) } }
            p.soft.small {
                (entry.failure.as_ref().unwrap_or(&entry.reason))
                @if let Some(turn) = entry.turn {
                    " · " a.turn href=(cx.link(Page::Prompt, &[("turn", &turn.to_string())])) { (language.see_the_prompt()) }
                }
            }
        }
    }
}
