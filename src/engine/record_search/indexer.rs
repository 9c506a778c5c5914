//! Fills the gaps in the index, in the background. No turn waits for it.

use std::{collections::HashSet, time::Duration};

use anyhow::{Context, Result};
use chrono::DateTime;
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{Db, End, RecordPosition, Store};
use pinchbot_workspace::memory::segment::Segment;
use tokio::{task::spawn_blocking, time::sleep};
use tracing::error;

use super::gaps::{Gap, WORTH_INDEXING, gaps};
use crate::queues::IndexRequests;

/// It keeps the indexer from slowing the start, and from making a segment again and again while a flood fills it.
const PAUSE: Duration = Duration::from_secs(2);
/// How often a segment may be spoilt by a change, before its chat waits for the next request.
const MAX_SPOILT: usize = 3;

/// Looks at every chat once, and then only when asked. What fails is left until its chat is next written in or searched.
pub async fn keep_indexed(store: &Store, requests: &IndexRequests) {
    let mut chats = HashSet::new();
    let mut last_seen = None;
    loop {
        sleep(PAUSE).await;
        if let Err(error) = add_grown_chats(&store.read(), &mut last_seen, &mut chats).await {
            error!("cannot look for messages to index: {error:#}");
        }
        for chat in chats {
            if let Err(error) = index_chat(store, &chat).await {
                error!("cannot index the record of {}: {error:#}", chat.as_str());
            }
        }
        chats = requests.next().await;
    }
}

/// Adds the chats that have a message with a higher id than `last_seen`, and moves that on.
async fn add_grown_chats(db: &Db, last_seen: &mut Option<i64>, chats: &mut HashSet<SessionKey>) -> Result<()> {
    let last = db.last_recorded_id().await?;
    let Some(seen) = last_seen else {
        let large = db.record_sizes().await?.into_iter().filter(|size| size.messages >= WORTH_INDEXING.into());
        chats.extend(large.map(|size| size.chat));
        *last_seen = Some(last);
        return Ok(());
    };
    while *seen < last {
        let grown = db.chats_recorded_after(*seen).await?;
        *seen = grown.iter().map(|(_, id)| *id).max().unwrap_or(last);
        chats.extend(grown.into_iter().map(|(chat, _)| chat));
    }
    Ok(())
}

pub(super) async fn index_chat(store: &Store, chat: &SessionKey) -> Result<()> {
    let mut spoilt = 0;
    while spoilt < MAX_SPOILT
        && let Some((after, last)) = next_to_index(&store.read(), chat).await?
    {
        spoilt += usize::from(!make_segment(store, chat, after, last).await?);
    }
    Ok(())
}

/// Finds the first gap that is worth a segment. A segment before it that still has room is made again with it.
async fn next_to_index(db: &Db, chat: &SessionKey) -> Result<Option<(RecordPosition, RecordPosition)>> {
    let segments = db.segments(chat).await?;
    for (index, gap) in gaps(&segments).enumerate() {
        let Some(gap) = gap else { continue };
        let stretch = gap.stretch();
        let needed = if gap.last.is_some() { 1 } else { WORTH_INDEXING };
        if db.positions_in_stretch(chat, &stretch, End::Oldest, needed - 1, 1).await?.is_empty() {
            continue;
        }
        let newest = db.positions_in_stretch(chat, &stretch, End::Newest, 0, 1).await?.pop();
        let with_room = segments[..index].last().filter(|before| !before.is_full);
        return Ok(Some(with_room.map_or(gap.after, |before| before.after)).zip(gap.last.or(newest)));
    }
    Ok(None)
}

/// Indexes as many of these messages as a segment holds. `false` if one of them changed meanwhile.
async fn make_segment(store: &Store, chat: &SessionKey, after: RecordPosition, last: RecordPosition) -> Result<bool> {
    let mut tx = store.begin().await?;
    let id = tx.begin_segment(chat, after, last).await?;
    tx.commit().await?;

    let gap = Gap { after, last: Some(last) };
    let segment = gap.read_into(&store.read(), chat, Segment::default(), Segment::add, Segment::is_full).await?;
    let last = match segment.last().filter(|_| segment.is_full()) {
        Some((time, id)) => RecordPosition { said_at: DateTime::from_timestamp_millis(time).context("no time")?, id },
        None => last,
    };
    let segment = spawn_blocking(|| segment.encode()).await?;

    let mut tx = store.begin().await?;
    let is_kept = tx.finish_segment(id, last, &segment).await?;
    tx.commit().await.map(|()| is_kept)
}
