//! The first stage of a search in records.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{Db, RecordedMessage};
use pinchbot_workspace::memory::{
    Candidates, Message, Query,
    segment::{Block, Matches, Segment, Shortlist},
};
use tokio::task::spawn_blocking;

use super::gaps::{WORTH_INDEXING, as_searched, gaps};

/// This bounds how much of the index is in memory.
const PARTS_AT_ONCE: usize = 8;

/// The messages that are worth ranking.
pub struct Picked {
    pub candidates: Candidates,
    /// The same messages, by their ids.
    pub messages: HashMap<i64, RecordedMessage>,
    /// The chats of which much had to be read without the index.
    pub unindexed: Vec<SessionKey>,
}

/// The caller has checked that these chats may be read.
pub async fn pick(
    db: &Db,
    chats: &[SessionKey],
    query: &Arc<Query>,
    is_left_out: impl Fn(&RecordedMessage) -> bool,
) -> Result<Picked> {
    let chats = if query.is_empty() { &[] } else { chats };
    let mut shortlist = Shortlist::default();
    let mut unindexed = Vec::new();
    for (number, chat) in chats.iter().enumerate() {
        let (matches, read) = matches(db, chat, query).await?;
        unindexed.extend((read >= WORTH_INDEXING as usize).then(|| chat.clone()));
        let query = query.clone();
        let add_chat = move || {
            shortlist.add_chat(&query, number, &matches);
            shortlist
        };
        shortlist = spawn_blocking(add_chat).await?;
    }

    let mut read: Vec<(Vec<Block>, Vec<RecordedMessage>)> = Vec::new();
    for (number, chat) in chats.iter().enumerate() {
        let blocks = shortlist.blocks_of(number);
        let mut messages = db.messages_in(chat, &blocks).await?;
        messages.retain(|message| !is_left_out(message));
        read.push((blocks, messages));
    }

    let query = query.clone();
    let as_picked = move || {
        let mut candidates = Candidates::new(shortlist.counts, shortlist.has_more);
        for (blocks, messages) in &read {
            let block_of =
                |it: &RecordedMessage| blocks.partition_point(|block| block.last < as_searched(it).position());
            for passage in messages.chunk_by(|one, next| block_of(one) == block_of(next)) {
                candidates.add_messages(&query, passage[0].chat.as_str(), passage.iter().map(as_searched));
            }
        }
        let messages = read.into_iter().flat_map(|(_, messages)| messages).map(|it| (it.id, it)).collect();
        Picked { candidates, messages, unindexed }
    };
    Ok(spawn_blocking(as_picked).await?)
}

/// Covers a chat's whole record, in order. Also returns how many messages were in no segment.
async fn matches(db: &Db, chat: &SessionKey, query: &Arc<Query>) -> Result<(Vec<Matches>, usize)> {
    let mut segments = db.segments(chat).await?;
    let mut indexed: HashMap<i64, Matches> =
        segments.iter().map(|it| (it.id, Matches::of_segment(&it.blocks, it.messages))).collect();
    for some in Segment::parts_for(query).chunks(PARTS_AT_ONCE) {
        if indexed.is_empty() {
            break;
        }
        let parts = db.segment_parts(chat, some).await?;
        // A segment that has been deleted since it was listed leaves a gap.
        indexed.retain(|id, _| parts.iter().filter(|(segment, ..)| segment == id).count() == some.len());
        for (segment, part, entries) in &parts {
            indexed.entry(*segment).and_modify(|matches| matches.add_part(query, *part, entries));
        }
    }
    segments.retain(|segment| indexed.contains_key(&segment.id));

    let mut all = Vec::new();
    let mut read = 0;
    for (index, gap) in gaps(&segments).enumerate() {
        if let Some(gap) = gap {
            let query = query.clone();
            let add = move |matches: &mut Matches, message: Message| matches.add_message(&query, message);
            let matches = gap.read_into(db, chat, Matches::default(), add, |_| false).await?;
            read += matches.messages();
            all.push(matches);
        }
        all.extend(segments.get(index).and_then(|segment| indexed.remove(&segment.id)));
    }
    Ok((all, read))
}
