//! Reads one chat's record a page at a time.

use std::sync::Arc;

use anyhow::Result;
use pinchbot_base::{
    provenance::{NO_SITE, Provenance, Source},
    scope::SessionKey,
};
use pinchbot_store::{End, RecordPosition, RecordedMessage, Stretch};

use super::lines::Lines;
use crate::{app::App, context::TurnContext};

/// How many messages are held in memory beyond those of the page.
const ROWS_AT_ONCE: usize = 200;

/// The right to read one chat's record. Whoever makes one has checked that the turn may.
#[derive(Clone)]
pub struct Reader {
    app: Arc<App>,
    turn: Arc<TurnContext>,
    chat: SessionKey,
}

/// Messages that follow each other in a stretch.
pub struct Page {
    /// The oldest first.
    pub messages: Vec<RecordedMessage>,
    /// The next message did not fit.
    pub is_full: bool,
    max_bytes: usize,
}

impl Page {
    pub fn position(&self, end: End) -> Option<RecordPosition> {
        let message = if end == End::Oldest { self.messages.first() } else { self.messages.last() };
        message.map(RecordPosition::of)
    }
}

impl Reader {
    pub fn new(app: &Arc<App>, turn: &Arc<TurnContext>, chat: SessionKey) -> Self {
        Self { app: app.clone(), turn: turn.clone(), chat }
    }

    pub fn chat(&self) -> &SessionKey {
        &self.chat
    }

    /// `None` if this chat has no such message.
    pub async fn message(&self, id: i64) -> Result<Option<RecordedMessage>> {
        Ok(self.app.store.read().recorded(id).await?.filter(|message| message.chat == self.chat))
    }

    pub async fn count(&self, stretch: &Stretch) -> Result<usize> {
        self.app.store.read().count_stretch(&self.chat, stretch).await
    }

    /// Cuts a stretch down to the `max` messages nearest to one end, before any filter. If that leaves any out, it
    /// also gives the position of the last one that is kept.
    pub async fn nearest(&self, stretch: &Stretch, end: End, max: u32) -> Result<(Stretch, Option<RecordPosition>)> {
        let at_the_cut = self.app.store.read().positions_in_stretch(&self.chat, stretch, end, max - 1, 2).await?;
        Ok(match at_the_cut[..] {
            [last_kept, first_cut] => (stretch.with_end(end.other(), first_cut), Some(last_kept)),
            _ => (stretch.clone(), None),
        })
    }

    /// Reads from one end until either limit is reached. A page has at least one message, if the stretch has.
    pub async fn page(&self, stretch: &Stretch, from: End, max_messages: usize, max_bytes: usize) -> Result<Page> {
        let lines = Lines::new(&self.turn, max_bytes);
        let mut page = Page { messages: Vec::new(), is_full: false, max_bytes };
        let mut bytes = 0;
        let mut rest = stretch.clone();
        'reading: while page.messages.len() < max_messages {
            let wanted = ROWS_AT_ONCE.min(max_messages - page.messages.len());
            let rows = self.app.store.read().read_stretch(&self.chat, &rest, from, wanted.try_into()?).await?;
            let is_last = rows.len() < wanted;
            for message in rows {
                bytes += lines.bytes(&message, page.messages.last());
                page.is_full = bytes > max_bytes && !page.messages.is_empty();
                if page.is_full {
                    break 'reading;
                }
                rest = rest.with_end(from, RecordPosition::of(&message));
                page.messages.push(message);
            }
            if is_last {
                break;
            }
        }
        if from == End::Newest {
            page.messages.reverse();
        }
        Ok(page)
    }

    pub fn text(&self, page: &Page) -> String {
        Lines::new(&self.turn, page.max_bytes).write(&page.messages)
    }

    /// The least trusted source on the page.
    pub fn source(&self, page: &Page) -> Source {
        page.messages.iter().map(source_of).max().unwrap_or_default()
    }

    /// Where the page's text came from.
    pub fn provenance(&self, page: &Page) -> Provenance {
        let lines = Lines::new(&self.turn, page.max_bytes);
        let mut all = Provenance::default();
        page.messages.iter().for_each(|message| all.add(provenance(message, lines.shown_text(message).0)));
        all
    }
}

/// For the part of a message that is shown. An address that the bot itself wrote does not count as given to it.
pub fn provenance(message: &RecordedMessage, shown: &str) -> Provenance {
    match source_of(message) {
        Source::Trusted if !message.is_ours => Provenance::of_trusted_text(shown),
        Source::Outside if !message.is_ours => Provenance::of_outside_text(shown, NO_SITE),
        source => Provenance::of(source),
    }
}

/// In a room even the bot's words count as outside text, since guests can talk it into anything.
fn source_of(message: &RecordedMessage) -> Source {
    if message.chat.is_private() { message.source } else { Source::Outside }
}
