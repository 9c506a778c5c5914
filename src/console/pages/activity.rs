//! The feed of `why`.

use maud::html;
use pinchbot_engine::why::{self, Tone};
use pinchbot_store::Filter;

use super::{Answer, Visit};
use crate::console::layout::{Page, empty, heading};

const SHOWN: u32 = 50;
const NOTHING: &str = "No message has arrived. If one should have, “pinchbot doctor” says what keeps it away.";

pub async fn show(visit: Visit) -> Answer {
    let filter = Filter { max: SHOWN, ..Filter::default() };
    let clock = visit.clock();
    let entries = why::recent(&visit.app, &filter).await?;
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
                                (clock(entry.at)) " · " (entry.account) " " (entry.chat) " · "
                                bdi title=(entry.sender) {
                                    (entry.name.as_ref().filter(|it| !it.is_empty()).unwrap_or(&entry.sender))
                                }
                            }
                            @if let Some(text) = &entry.text { p { bdi { (text) } } }
                            @if entry.is_private { p.soft { "Private to the person whose agent this is." } }
                            p.soft.small {
                                (entry.reason)
                                @if let Some(turn) = entry.turn {
                                    " " a href=(visit.link(Page::Prompt, &[("turn", &turn.to_string())])) {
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
    visit.show(Page::Activity, content).await
}
