use pinchbot_common::{ChatId, Event, MessageId, ReplyTo, SenderKind, ThreadId, Untrusted, Venue};
use pinchbot_fakes::telegram::{BOT_ID, chat, user};
use serde_json::json;

use super::{ANN, GROUP, World, typed};

#[tokio::test]
async fn only_a_persons_own_private_chat_is_direct() {
    let world = World::listening().await;
    let message = |chat, sender| world.telegram.message(chat, sender, "hi");
    let channel = json!({"id": -77, "type": "channel", "title": "News"});
    let linked_post = message(GROUP, 777_000).with("sender_chat", channel.clone()).with("is_automatic_forward", true);
    let unknown_chat = json!({"id": ANN, "type": "lounge"});
    let cases = [
        (message(ANN, ANN), Venue::Direct, ANN, SenderKind::Person),
        (message(GROUP, ANN), Venue::Group, ANN, SenderKind::Person),
        (message(12, ANN), Venue::Group, ANN, SenderKind::Person),
        (message(ANN, ANN).with("chat", unknown_chat), Venue::Group, ANN, SenderKind::Person),
        (message(GROUP, 5).with("from", json!({"id": 5, "is_bot": true})), Venue::Group, 5, SenderKind::Bot),
        (message(GROUP, 136_817_688).with("sender_chat", channel), Venue::Group, -77, SenderKind::Anonymous),
        (message(GROUP, 1_087_968_824), Venue::Group, GROUP, SenderKind::Anonymous),
        (linked_post, Venue::Group, -77, SenderKind::Bot),
    ];
    for (row, (draft, venue, id, kind)) in cases.into_iter().enumerate() {
        let trusted = world.hear(draft).await.trusted;
        assert_eq!(trusted.bot.as_str(), BOT_ID.to_string());
        let found = (trusted.venue, trusted.sender.id.to_string(), trusted.sender.kind);
        assert_eq!(found, (venue, id.to_string(), kind), "row {row}");
    }
}

#[tokio::test]
async fn topics_and_replies_are_told_apart() {
    let world = World::listening().await;
    let message = |chat| world.telegram.message(chat, ANN, "hi");
    let ours = world.telegram.say(GROUP, BOT_ID, "Soup.");
    let theirs = world.telegram.say(GROUP, 12, "Bread.");
    let reply = |id, ours: bool| {
        Some(ReplyTo { message: MessageId::new(id), ours, author: (!ours).then(|| pinchbot_common::UserId::new(12)) })
    };
    let cases = [
        ("a topic that the bot opened", message(GROUP).topic(12), Some(12), None, None),
        ("a private topic", message(ANN).topic(4), Some(4), None, None),
        ("General", message(GROUP).topic(1), None, None, None),
        ("a reply chain", message(GROUP).reply_to(&theirs), None, reply(theirs.id, false), Some("Bread.")),
        ("a reply in a topic", message(GROUP).topic(12).reply_to(&ours), Some(12), reply(ours.id, true), Some("Soup.")),
        (
            "a selected quote",
            message(GROUP).reply_to(&ours).with("quote", json!({"text": "So", "position": 0})),
            None,
            reply(ours.id, true),
            Some("Soup."),
        ),
    ];
    for (name, draft, topic, reply_to, quoted) in cases {
        let envelope = world.hear(draft).await;
        assert_eq!(envelope.trusted.address.thread, topic.map(ThreadId::new), "{name}");
        assert_eq!((envelope.trusted.reply_to, typed(&envelope.content.quoted)), (reply_to, quoted), "{name}");
    }
}

#[tokio::test]
async fn a_command_must_be_for_us_and_in_the_senders_own_words() {
    let world = World::listening().await;
    let message = |text| world.telegram.message(GROUP, ANN, text);
    let cases = [
        (message("/allow"), Some("allow"), false),
        (message("/allow@Pinch_Bot"), Some("allow"), true),
        (message("@pinch_bot, /allow"), Some("allow"), true),
        (message("/allow@other_bot"), None, false),
        (message("@other_bot /allow"), None, false),
        (message("/allow").entity("/allow", json!({"type": "code"})), None, false),
        (message("/allow").with("forward_origin", "unreadable"), None, false),
        (message("/allow").with("via_bot", user(5)), None, false),
    ];
    for (row, (draft, command, mentioned)) in cases.into_iter().enumerate() {
        let envelope = world.hear(draft).await;
        let name = envelope.content.command.as_ref().map(|command| command.name.as_str());
        assert_eq!((name, envelope.trusted.mentioned), (command, mentioned), "row {row}");
    }
}

#[tokio::test]
async fn a_forward_names_its_first_author() {
    let world = World::listening().await;
    let cases = [
        (json!({"type": "user", "sender_user": {"id": 5, "first_name": "Bo", "last_name": "Li"}}), "Bo Li"),
        (json!({"type": "hidden_user", "sender_user_name": "Cy"}), "Cy"),
        (json!({"type": "chat", "sender_chat": chat(-5)}), "Group-5"),
        (json!({"type": "channel", "chat": chat(-6)}), "Group-6"),
        (json!({"type": "dream"}), ""),
    ];
    for (origin, name) in cases {
        let envelope = world.hear(world.telegram.message(ANN, ANN, "look").with("forward_origin", origin)).await;
        assert_eq!(typed(&envelope.content.forwarded_from), Some(name));
    }
}

#[tokio::test]
async fn unreadable_media_keeps_its_caption() {
    let world = World::listening().await;
    let photo = world.telegram.message(GROUP, ANN, "🎉 @pinch_bot see https://example.org").media("photo", json!([]));
    let envelope = world.hear(photo).await;
    assert!(envelope.trusted.mentioned);
    assert_eq!(typed(&envelope.content.prose), Some("🎉 @pinch_bot see  "));
    assert_eq!(typed(&envelope.content.described), Some("photo"));
}

#[tokio::test]
async fn unreadable_media_without_a_caption_is_still_named() {
    let world = World::listening().await;
    let content = world.hear(world.telegram.message(ANN, ANN, "").media("voice", json!({}))).await.content;
    assert_eq!((content.text.as_typed(), typed(&content.described)), ("", Some("voice note")));
}

#[tokio::test]
async fn an_odd_optional_field_never_loses_the_text() {
    let world = World::listening().await;
    let fields = "date entities caption caption_entities rich_message reply_to_message quote forward_origin \
        message_thread_id is_topic_message is_automatic_forward photo sticker document venue poll media_group_id reply_markup brand_new";
    for field in fields.split(' ') {
        for odd in [json!(null), json!(-1.5), json!(i64::MAX), json!([{"type": "code", "offset": -1}, 3]), json!({})] {
            let envelope =
                world.hear(world.telegram.message(GROUP, ANN, "@pinch_bot hi").with(field, odd.clone())).await;
            assert_eq!(envelope.content.text.as_typed(), "@pinch_bot hi", "{field}: {odd}");
            assert!(envelope.trusted.mentioned, "{field}: {odd}");
        }
    }
}

#[tokio::test]
async fn a_rich_message_is_read_as_text() {
    let world = World::listening().await;
    let paragraph = |text| json!({"type": "paragraph", "text": text});
    let blocks = json!([
        {"type": "heading", "size": 1, "text": "Plan"},
        paragraph(json!([{"type": "mention", "text": "@pinch_bot"}, " run ", {"type": "code", "text": "ls"}])),
        {"type": "divider"},
        {"type": "list", "items": [{"label": "1.", "has_checkbox": true, "blocks": [paragraph(json!("dig"))]}]},
        {"type": "table", "cells": [[{"text": "a"}, {"text": "b"}], [{"text": "1"}, {}]]},
        {"type": "pre", "language": "sh", "text": "pwd"},
        {"type": "brand_new", "text": {"type": "url", "text": "map", "url": "https://example.org"}},
    ]);
    let envelope =
        world.hear(world.telegram.message(GROUP, ANN, "").with("rich_message", json!({"blocks": blocks}))).await;
    let expected =
        "Plan\n@pinch_bot run `ls`\n1. [ ] dig\n| a | b |\n| 1 |  |\n```sh\npwd\n```\n[map](https://example.org)";
    assert_eq!((envelope.content.text.as_typed(), envelope.trusted.mentioned), (expected, true));
}

#[tokio::test]
async fn other_notices_give_no_event() {
    let world = World::listening().await;
    let change = |id, old, new| {
        let old = json!({"status": old});
        let new = json!({"status": new});
        world
            .telegram
            .push(json!({"my_chat_member": {"chat": chat(id), "old_chat_member": old, "new_chat_member": new}}))
    };
    change(GROUP, "member", "administrator");
    change(GROUP, "member", "kicked");
    change(ANN, "kicked", "member");
    world.telegram.message(GROUP, ANN, "").with("left_chat_member", json!(user(12))).send();
    world.telegram.message(GROUP, ANN, "").with("pinned_message", json!({"text": "@pinch_bot"})).send();
    world.telegram.add_bot(-5, ANN);
    let joined = Event::Joined { chat: ChatId::new(-5), title: Untrusted::new("Group-5") };
    assert_eq!(world.events().await, [joined]);
}

#[tokio::test]
async fn joining_and_moving_are_events() {
    let world = World::listening().await;
    world.telegram.add_bot(-5, ANN);
    world.telegram.migrate(-5, GROUP, ANN);
    let joined = Event::Joined { chat: ChatId::new(-5), title: Untrusted::new("Group-5") };
    let moved = Event::Moved { from: ChatId::new(-5), to: ChatId::new(GROUP) };
    assert_eq!(world.events().await, [joined, moved.clone(), moved]);
}

#[tokio::test]
async fn an_edit_brings_its_new_text_but_a_moving_location_is_no_edit() {
    let world = World::listening().await;
    let said = world.telegram.say(GROUP, ANN, "helo");
    let photo = world.telegram.message(GROUP, ANN, "").photo("a").send();
    let place = json!({"latitude": 1.5, "longitude": 2.5, "live_period": 900});
    let live = world.telegram.message(GROUP, ANN, "").media("location", place).send();
    world.events().await;

    for (message, text) in [(&said, "@pinch_bot hello"), (&live, ""), (&photo, "my cat")] {
        world.telegram.edit(message, text).unwrap();
    }
    let [Event::Edited(text), Event::Edited(caption)] = &world.events().await[..] else { panic!("expected two edits") };
    assert_eq!((&text.trusted.message, text.trusted.mentioned), (&MessageId::new(said.id), true));
    assert_eq!((text.content.text.as_typed(), caption.content.text.as_typed()), ("@pinch_bot hello", "my cat"));
    assert_eq!(caption.content.attachments.len(), 1);
}

#[tokio::test]
async fn only_an_added_emoji_is_a_reaction() {
    let world = World::listening().await;
    world.telegram.wait_for_polls(1).await;
    let emoji = |emoji| json!({"type": "emoji", "emoji": emoji});
    let change = |old, new| {
        world.telegram.push(json!({"message_reaction": {
            "chat": chat(GROUP), "message_id": 7, "actor_chat": chat(GROUP), "old_reaction": old, "new_reaction": new,
        }}))
    };
    world.telegram.react(ANN, 7, ANN, "👍").unwrap();
    change(json!([emoji("👍")]), json!([emoji("👍"), emoji("🔥")]));
    change(json!([emoji("👍"), emoji("🔥")]), json!([emoji("🔥")]));
    change(json!([]), json!([{"type": "paid"}, {"type": "custom_emoji", "custom_emoji_id": "5"}]));

    let [Event::Reaction(anns), Event::Reaction(admins)] = &world.events().await[..] else { panic!("expected two") };
    assert_eq!((anns.content.text.as_typed(), &anns.trusted.venue), ("👍", &Venue::Direct));
    assert_eq!(anns.trusted.reply_to, Some(ReplyTo::new(MessageId::new(7), false)));
    assert_eq!((admins.content.text.as_typed(), admins.trusted.sender.kind), ("🔥", SenderKind::Anonymous));
    assert_ne!(anns.trusted.message, admins.trusted.message);
}
