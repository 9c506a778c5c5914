//! Puts requests into words, with the names of the people and chats in them.

use anyhow::Result;
use pinchbot_common::Body;
use pinchbot_store::{Approval, Db, OutboundMessage, Request};

use super::{Answered, lasting_trust, offers_task};
use crate::{buttons::Pressed, media::attach_again, names, notice::Language};

pub async fn question(db: &Db, language: Language, approval: &Approval) -> Result<OutboundMessage> {
    let button = |label, word| Pressed::Approval { code: &approval.code, word }.button(label);
    let row = match lasting_trust(&approval.request) {
        Some(_) => vec![
            button(language.once_button(), "yes"),
            button(language.always_button(), "always"),
            button(language.no_button(), "no"),
        ],
        None => vec![button(language.yes_button(), "yes"), button(language.no_button(), "no")],
    };
    // The long label has a row to itself, or a phone would cut it short.
    let task_row = offers_task(&approval.request).then(|| vec![button(language.task_button(), "task")]);
    let buttons = [row].into_iter().chain(task_row).collect();
    let text = language.question(approval, &names::in_request(db, &approval.request).await?);
    let enclosed = if let Request::Send { outbound, .. } = &approval.request { &outbound.enclosures[..] } else { &[] };
    let files = enclosed.iter().filter(|it| matches!(it, Body::File { .. })).filter_map(|it| attach_again(it).ok());
    Ok(OutboundMessage { buttons, enclosures: files.collect(), ..text.into() })
}

pub async fn list(db: &Db, language: Language, open: &[Approval]) -> Result<String> {
    if open.is_empty() {
        return Ok(language.nothing_to_approve());
    }
    let mut list = language.how_to_approve() + "\n";
    for Approval { code, request, .. } in open {
        list += &format!("\n- `{code}` {}", language.subject(request, &names::in_request(db, request).await?));
    }
    Ok(list)
}

impl Answered {
    pub async fn notice(&self, db: &Db, language: Language) -> Result<String> {
        Ok(match self {
            Self::Now(approval) => language.settled(approval, &names::in_request(db, &approval.request).await?),
            Self::OnlyOnce(Approval { request, .. }) => {
                language.only_this_time(&language.subject(request, &names::in_request(db, request).await?))
            }
            Self::NotATask(approval) => language.how_to_answer(&approval.code),
            Self::Before(approval) => {
                language.settled_before(approval, &names::in_request(db, &approval.request).await?)
            }
            Self::Never | Self::NotTheirs => language.no_such_code(),
        })
    }
}
