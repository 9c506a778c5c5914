use std::sync::Arc;

use chrono::{DateTime, Utc};
use pinchbot_base::{clock::Tz, provenance::Source, scope::SessionKey};
use pinchbot_store::{Location, RecordPosition, RecordedMessage, Store, Stretch};
use pinchbot_workspace::memory::{Query, segment::Segment};
use tempfile::TempDir;

use super::{indexer::index_chat, *};

/// One full segment, and enough for a second.
const MESSAGES: i64 = 4700;

struct Room {
    store: Store,
    chat: SessionKey,
    _folder: TempDir,
}

impl Room {
    /// Message number `n` has that id, and the word `wordN`. Three are said in each second.
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(Location::File(folder.path().join("test.db"))).await.unwrap();
        let room = Self { store, chat: SessionKey("main:chat-1".into()), _folder: folder };
        room.add((1..=MESSAGES).map(|number| (number / 3, format!("word{number}")))).await;
        room
    }

    async fn indexed() -> Self {
        let room = Self::new().await;
        room.index().await;
        room
    }

    async fn add(&self, said: impl IntoIterator<Item = (i64, String)>) {
        let message = |(second, text)| {
            RecordedMessage::new(&self.chat, DateTime::from_timestamp(second, 0).unwrap(), Source::Outside, text)
        };
        let mut tx = self.store.begin().await.unwrap();
        tx.add_to_record(&said.into_iter().map(message).collect::<Vec<_>>()).await.unwrap();
        tx.commit().await.unwrap();
    }

    async fn edit(&self, id: i64, text: &str) {
        let message = self.store.read().recorded(id).await.unwrap().unwrap();
        let mut tx = self.store.begin().await.unwrap();
        tx.update_recorded(&RecordedMessage { text: text.into(), ..message }).await.unwrap();
        tx.commit().await.unwrap();
    }

    async fn index(&self) {
        index_chat(&self.store, &self.chat).await.unwrap();
    }

    async fn segment_sizes(&self) -> Vec<usize> {
        self.store.read().segments(&self.chat).await.unwrap().iter().map(|segment| segment.messages).collect()
    }

    async fn pick(&self, query: &str) -> Picked {
        let query = Arc::new(Query::new(query, Utc::now().with_timezone(&Tz::UTC)));
        pick(&self.store.read(), std::slice::from_ref(&self.chat), &query, |_| false).await.unwrap()
    }

    async fn finds(&self, word: &str) -> bool {
        self.pick(word).await.messages.values().any(|message| message.text == word)
    }
}

#[tokio::test]
async fn a_search_picks_the_same_message_and_neighbours_with_and_without_the_index() {
    let room = Room::new().await;
    for is_indexed in [false, true] {
        for id in [3, 16, 17, 4096, MESSAGES - 2] {
            let picked = room.pick(&format!("word{id}")).await;
            assert!((id - 2..=id).all(|id| picked.messages.contains_key(&id)), "{id}");
            assert!(picked.messages.len() <= 32);
            assert_eq!(picked.unindexed.is_empty(), is_indexed);
        }
        room.index().await;
    }
}

#[tokio::test]
async fn the_last_segment_grows_once_enough_has_been_said() {
    let room = Room::indexed().await;
    let later = |count| (0..count).map(|_| (MESSAGES, "later".to_owned()));
    room.add(later(511)).await;
    room.index().await;
    assert_eq!(room.segment_sizes().await, [4096, 604]);
    assert!(room.finds("later").await);
    room.add(later(1)).await;
    room.index().await;
    assert_eq!(room.segment_sizes().await, [4096, 1116]);
}

#[tokio::test]
async fn an_edit_is_found_at_once_and_then_indexed() {
    let room = Room::indexed().await;
    room.edit(100, "kite").await;
    assert_eq!(room.segment_sizes().await, [604]);
    assert!(room.finds("kite").await);
    room.index().await;
    assert_eq!(room.segment_sizes().await, [4096, 604]);
    assert!(room.finds("kite").await && room.pick("word100").await.messages.is_empty());
}

#[tokio::test]
async fn a_message_that_arrives_late_is_found_at_once_and_then_indexed() {
    let room = Room::indexed().await;
    room.add([(10, "kite".into())]).await;
    assert!(room.finds("kite").await);
    room.index().await;
    assert_eq!(room.segment_sizes().await, [4096, 1, 604]);
    assert!(room.finds("kite").await && room.finds("word4096").await);
}

#[tokio::test]
async fn a_segment_is_not_kept_if_a_message_changed_while_it_was_made() {
    let room = Room::new().await;
    let last = RecordPosition::at(Utc::now());
    let mut tx = room.store.begin().await.unwrap();
    let id = tx.begin_segment(&room.chat, Stretch::default().after, last).await.unwrap();
    tx.commit().await.unwrap();
    room.edit(100, "kite").await;
    assert!(!room.store.begin().await.unwrap().finish_segment(id, last, &Segment::default().encode()).await.unwrap());
}

#[tokio::test]
async fn one_chats_index_gives_nothing_to_another() {
    let mut room = Room::indexed().await;
    room.chat = SessionKey("main:chat-2".into());
    room.add([(10, "kite".into())]).await;
    assert!(room.finds("kite").await && room.pick("word30").await.messages.is_empty());
}
