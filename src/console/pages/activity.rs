//! The Activity page, which shows what `pinchbot why` shows.

use maud::html;
use pinchbot_engine::why::{self, Tone};
use pinchbot_store::Filter;

use super::{PageContext, PageResult};
use crate::console::layout::{Page, empty, heading};

const MAX_LISTED: u32 = 50;
const NOTHING: &str = "No message has arrived. If one should have, “pinchbot doctor” says what keeps it away.";

pub async fn show(cx: PageContext) -> PageResult {
    let filter = Filter { max: MAX_LISTED, ..Filter::default() };
    let format_time = cx.time_formatter();
    let entries = why::recent(&cx.app, &filter).await?;
    let class = |tone| match tone {
        Tone::Good => "good",
        Tone::Bad => "bad",
        Tone::Quiet => "",
        Tone::Wary => "wary",
    };
    let content = html! {
        (heading("Activity", "What became of each message, and by which rule."))
        #feed .live {
            @if entries.is_empty() {
                (empty(Page::Activity, NOTHING))
            } @else {
                ol.card.rows {
                    @for entry in &entries {
                        li {
                            span.pill.(class(entry.tone())) { (entry.outcome) }
                            p.soft.small {
                                (format_time(entry.at)) " · " (entry.account) " "
                                bdi title=(entry.chat) {
                                    (cx.app.language.plain_name(&entry.place).unwrap_or_else(|| entry.chat.clone()))
                                }
                                " · "
                                bdi title=(entry.sender) {
                                    (entry.name.as_ref().filter(|it| !it.is_empty()).unwrap_or(&entry.sender))
                                }
                            }
                            @if let Some(text) = &entry.text { p { bdi { (text) } } }
                            @if entry.is_private { p.soft { "Private to the person whose agent this is." } }
                            p.soft.small {
                                (entry.reason)
                                @if let Some(turn) = entry.turn {
                                    " " a href=(cx.link(Page::Prompt, &[("turn", &turn.to_string())])) {
                                        "See the prompt"
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    };
    cx.show(Page::Activity, content).await
}
