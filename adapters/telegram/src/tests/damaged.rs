use pinchbot_fakes::mutate;
use serde_json::{Value, json};

use super::*;
use crate::{inbound, wire::Me};

fn updates() -> Vec<Value> {
    let chat = fake::chat(GROUP);
    let from = fake::user(ANN);
    let file = json!({"file_id": "f", "file_size": 9, "width": 9});
    let entities = json!([
        {"type": "bot_command", "offset": 0, "length": 14}, {"type": "code", "offset": 15, "length": 2},
        {"type": "text_link", "offset": 15, "length": 6, "url": "https://x.test/(a)"},
        {"type": "pre", "offset": 18, "length": 9, "language": "sh"}, {"type": "blockquote", "offset": 3, "length": 30},
        {"type": "text_mention", "offset": 22, "length": 3, "user": fake::user(fake::BOT_ID)},
    ]);
    let text = "/new@pinch_bot 🎈 a`b\n語 c @pinch_bot d";
    let message = |mut fields: Value| {
        let usual = json!({"message_id": 5, "date": 1_800_000_000, "chat": chat, "from": from});
        fields.as_object_mut().unwrap().extend(usual.as_object().unwrap().clone());
        fields
    };
    let written = message(json!({"text": text, "entities": entities}));
    let blocks = json!([
        {"type": "pre", "text": ["a", {"type": "url", "text": "語", "url": "https://x.test"}], "language": "sh"},
        {"items": [{"label": "1.", "has_checkbox": true, "blocks": [{"text": "b"}]}]}, {"cells": [[{"text": "c"}]]},
    ]);
    let messages = [
        json!({"text": "@pinch_bot, /help", "reply_to_message": written, "quote": {"text": "a"}}),
        json!({"caption": text, "caption_entities": entities, "photo": [file, file], "media_group_id": "1"}),
        json!({"document": file, "forward_origin": {"sender_user": from}, "message_thread_id": 7, "is_topic_message": true}),
        json!({"rich_message": {"blocks": blocks}, "sender_chat": chat}),
        json!({"sticker": {"file_id": "s", "emoji": "🎈", "is_video": true, "thumbnail": file}}),
        json!({"poll": {"question": "When?", "options": [{"text": "Now"}]}}),
        json!({"venue": {"title": "Mill", "location": {"latitude": 1.5, "longitude": 2}}}),
        json!({"migrate_to_chat_id": -7}),
    ];
    let keys = json!({"text": "Well?", "reply_markup": {"inline_keyboard": [[{"text": "Yes", "callback_data": "y"}]]}});
    let none = json!({"status": "left"});
    let member = json!({"status": "member"});
    let others = [
        json!({"message": written}),
        json!({"edited_message": written}),
        json!({"callback_query": {"id": "q", "from": from, "message": message(keys), "data": "y"}}),
        json!({"my_chat_member": {"chat": chat, "old_chat_member": none, "new_chat_member": member}}),
        json!({"update_id": 1, "message_reaction": message(json!({"old_reaction": [], "new_reaction": [{"emoji": "👍"}]}))}),
    ];
    messages.into_iter().map(|fields| json!({"message": message(fields)})).chain(others).collect()
}

fn read(update: &str) -> Option<Event> {
    let me = Me { id: fake::BOT_ID, username: fake::HANDLE.into(), can_read_all_group_messages: true };
    inbound::event(serde_json::from_str(update).ok()?, &me)
}

#[test]
fn a_damaged_update_never_passes_for_another_persons_direct_chat() {
    updates().iter().for_each(|update| assert!(read(&update.to_string()).is_some(), "{update}"));
    mutate::documents(updates(), |update, _| {
        if let Some(Event::Message(envelope) | Event::Edited(envelope)) = read(update) {
            let Envelope { trusted, .. } = *envelope;
            let is_own = trusted.address.chat.as_str() == trusted.sender.id.as_str();
            assert!(is_own || trusted.venue != pinchbot_common::Venue::Direct);
        }
    });
}
