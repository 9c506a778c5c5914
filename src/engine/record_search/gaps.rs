//! The stretches of a record that no segment covers, and how they are read.

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{Db, End, RecordPosition, RecordedMessage, StoredSegment, Stretch};
use pinchbot_workspace::memory::Message;
use tokio::task::spawn_blocking;

/// The end of a record is indexed once it has this many messages. A search reads fewer in a few milliseconds.
pub(super) const WORTH_INDEXING: u32 = 512;
const MESSAGES_IN_A_PAGE: u32 = 256;

/// The messages after one position, up to and including another.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub after: RecordPosition,
    /// `None` for the gap at the end of the record.
    pub last: Option<RecordPosition>,
}

/// Returns the gap before each segment, if it has one, and then the gap after the last.
pub(super) fn gaps(segments: &[StoredSegment]) -> impl Iterator<Item = Option<Gap>> {
    let starts = [Stretch::default().after].into_iter().chain(segments.iter().map(|segment| segment.last));
    let ends = segments.iter().map(|segment| Some(segment.after)).chain([None]);
    starts.zip(ends).map(|(after, last)| (last != Some(after)).then_some(Gap { after, last }))
}

impl Gap {
    pub fn stretch(self) -> Stretch {
        let whole = Stretch::default();
        let before = self.last.map_or(whole.before, |last| RecordPosition { id: last.id + 1, ..last });
        Stretch { after: self.after, before, ..whole }
    }

    /// Adds the messages to `sum` a page at a time, on another thread, until they end or `is_done`.
    pub async fn read_into<T: Send + 'static>(
        self,
        db: &Db,
        chat: &SessionKey,
        mut sum: T,
        add: impl Fn(&mut T, Message) + Clone + Send + 'static,
        is_done: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let mut rest = self.stretch();
        while !is_done(&sum) {
            let page = db.read_stretch(chat, &rest, End::Oldest, MESSAGES_IN_A_PAGE).await?;
            let Some(last) = page.last() else { break };
            rest.after = RecordPosition::of(last);
            let is_last_page = page.len() < MESSAGES_IN_A_PAGE as usize;
            let add = add.clone();
            let add_page = move || {
                page.iter().for_each(|message| add(&mut sum, as_searched(message)));
                sum
            };
            sum = spawn_blocking(add_page).await?;
            if is_last_page {
                break;
            }
        }
        Ok(sum)
    }
}

pub(super) fn as_searched(message: &RecordedMessage) -> Message<'_> {
    Message { id: message.id, said_at: message.said_at, author: &message.author_name, text: &message.text }
}
