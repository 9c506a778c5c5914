use pinchbot_common::Venue;
use pinchbot_fakes::mutate;
use serde_json::{Value, json, value::RawValue};
use serenity::all::UserId;

use super::*;
use crate::{directory::Directory, envelope, wire::Dispatch};

/// Each is its kind and its data.
fn samples() -> Vec<Value> {
    let user = json!({"id": "7", "username": "ann", "global_name": "Ann", "member": {"nick": "A", "roles": ["4"]}});
    let channel = json!({"id": "3", "type": 11, "guild_id": "2", "parent_id": "6", "name": "a", "recipients": [user]});
    let role = json!({"id": "4", "name": "Pinch", "tags": {"bot_id": "1"}});
    let media = json!({
        "author": user, "content": "<@1> /new <@!7> <@&4> <#3> `<@1>` <t:1:R> 語", "mentions": [user],
        "attachments": [{"url": "https://x.test/a", "filename": "a.png", "size": 9, "content_type": "image/png"}],
        "sticker_items": [{"id": "8", "name": "wave", "format_type": 1}],
        "poll": {"question": {"text": "When?"}, "answers": [{"poll_media": {"text": "Now"}}]},
    });
    let placed = |kind: &str, mut data: Value| {
        data["id"] = "5".into();
        data["channel_id"] = "3".into();
        data["guild_id"] = "2".into();
        json!([kind, data])
    };
    let reply = json!({
        "type": 19, "author": user, "content": "<@1> yes", "timestamp": "2027-01-01T09:00:00Z", "flags": 0,
        "message_reference": {"message_id": "4"}, "referenced_message": media,
    });
    let forward = json!({"author": user, "message_snapshots": [{"message": media}], "webhook_id": "9"});
    let pressed = json!({"id": "4", "components": [{"components": [{"custom_id": "y", "label": "Yes"}]}]});
    let command = json!({"name": "allow", "options": [{"value": "<@7>"}], "resolved": {"users": {"7": user}}});
    let interaction = |kind: u8, data: Value| {
        let member = json!({"user": user, "roles": ["4"]});
        let fields = json!({"application_id": "1", "token": "t", "type": kind, "data": data, "message": pressed, "member": member});
        placed("INTERACTION_CREATE", fields)
    };
    vec![
        placed("MESSAGE_CREATE", media.clone()),
        placed("MESSAGE_CREATE", reply),
        placed("MESSAGE_CREATE", forward),
        placed("MESSAGE_UPDATE", media),
        placed("MESSAGE_DELETE_BULK", json!({"ids": ["5", "6"]})),
        placed("MESSAGE_REACTION_ADD", json!({"user_id": "7", "message_id": "4", "emoji": {"id": "8", "name": "a"}})),
        interaction(2, command),
        interaction(3, json!({"custom_id": "y"})),
        json!(["THREAD_CREATE", channel]),
        json!(["GUILD_CREATE", {"id": "2", "name": "Garden", "roles": [role], "threads": [channel]}]),
        json!(["READY", {"user": user, "session_id": "s", "guilds": [{"id": "2"}], "application": {"id": "1"}}]),
    ]
}

fn read(sample: &str) -> Option<Dispatch> {
    let (kind, data): (&str, &RawValue) = serde_json::from_str(sample).ok()?;
    Dispatch::parse(kind, data.get()).ok()?
}

#[test]
fn a_damaged_event_from_a_server_never_passes_for_a_direct_message() {
    samples().iter().for_each(|sample| assert!(read(&sample.to_string()).is_some(), "{sample}"));
    let mut directory = Directory::new(UserId::new(1), "pinch".into());
    mutate::documents(samples(), move |sample, _| match read(sample) {
        Some(Dispatch::Channels(channels)) => channels.into_iter().for_each(|it| directory.add_channel(it)),
        Some(Dispatch::Server(server)) => server.roles.into_iter().for_each(|it| directory.add_role(server.id, it)),
        Some(Dispatch::Chat(chat)) => {
            let is_in_server = chat.location().server.is_some();
            for event in envelope::events(chat, &directory) {
                assert!(!matches!(event, Event::Message(it) if is_in_server && it.trusted.venue == Venue::Direct));
            }
        }
        _ => {}
    });
}
