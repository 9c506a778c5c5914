use pinchbot_common::{
    Action, Address, Button, ChatId, Event, MessageId, Outgoing, Platform, ReplyTo, RoleId, SenderKind, ServerId,
    ThreadId, Untrusted, UserId, Venue,
};
use pinchbot_fakes::discord::{BOT_ID, BOT_ROLE, Fault, SERVER_ID};
use serde_json::json;

use super::{ANN, BOB, World, part};

fn address(chat: u64, thread: Option<u64>) -> Address {
    Address { chat: ChatId::new(chat), thread: thread.map(ThreadId::new) }
}

fn typed(text: &Option<Untrusted>) -> Option<&str> {
    text.as_ref().map(Untrusted::as_typed)
}

#[tokio::test]
async fn each_place_has_its_address_venue_and_title() {
    let (world, channel) = World::running().await;
    let fake = &world.fake;
    let server = ServerId::new(SERVER_ID);
    let open = Venue::Channel(server.clone());
    let closed = Venue::PrivateThread(server);
    let forum = fake.forum("help");
    let cases = [
        (fake.dm(ANN), None, Venue::Direct, None),
        (fake.group_dm(), None, Venue::Group, Some("Friends")),
        (channel, None, open.clone(), Some("#general (Garden)")),
        (fake.thread(channel, "beans"), Some(channel), open.clone(), Some("#general (Garden)")),
        (fake.thread(forum, "slugs"), Some(forum), open, Some("#help (Garden)")),
        (fake.private_thread(channel, "gift"), Some(channel), closed, Some("#gift (Garden)")),
    ];
    for (location, parent, venue, title) in cases {
        let heard = world.hear(location, "hello").await;
        let expected = address(parent.unwrap_or(location), parent.and(Some(location)));
        assert_eq!(
            (heard.trusted.address, heard.trusted.venue, typed(&heard.content.chat_title)),
            (expected, venue, title)
        );
    }
}

#[tokio::test]
async fn a_place_that_cannot_be_looked_up_is_a_shared_room_of_its_own() {
    let mut world = World::new().await;
    let dm = world.fake.dm(ANN);
    let thread = world.fake.private_thread(world.fake.channel("general"), "gift");
    world.fake.archive(thread);
    world.start().await;
    world.fake.fail_always("GET /channels", Fault::Error { status: 500, code: 0 });
    for (location, venue) in [(dm, Venue::Group), (thread, Venue::Channel(ServerId::new(SERVER_ID)))] {
        let trusted = world.hear(location, "hello").await.trusted;
        assert_eq!((trusted.address, trusted.venue), (address(location, None), venue));
    }
    world.fake.heal();
    assert_eq!(world.hear(dm, "again").await.trusted.venue, Venue::Direct);
}

#[tokio::test]
async fn a_thread_does_not_overtake_its_opening_in_a_channel_that_is_being_looked_up() {
    let (world, channel) = World::running().await;
    let fake = &world.fake;
    // The bot forgets the channel, and must look it up again.
    fake.dispatch("CHANNEL_DELETE", json!({"id": channel.to_string(), "type": 0, "guild_id": SERVER_ID.to_string()}));
    fake.fail_always("GET /channels", Fault::Error { status: 500, code: 0 });
    let opening = fake.say(channel, ANN, "opening");
    fake.thread_from(channel, opening, "beans");
    world.hear(opening, "in the thread").await;
    assert_eq!(world.texts(), ["opening", "in the thread"]);
}

#[tokio::test]
async fn notices_and_the_bots_own_messages_are_dropped() {
    let (world, channel) = World::running().await;
    let message = |sender, text| world.fake.message(channel, sender, text);
    message(BOT_ID, "our own").send();
    message(ANN, "a pin notice").with("type", 6).send();
    message(ANN, "a notice of a new kind").with("type", 200).send();
    world.heard(message(ANN, "person").send()).await;
    assert_eq!(world.texts(), ["person"]);
}

#[tokio::test]
async fn people_are_told_apart_from_bots() {
    let (world, channel) = World::running().await;
    let message = |sender, text| world.fake.message(channel, sender, text);
    for id in [message(BOB, "bot").bot().send(), message(BOB, "webhook").with("webhook_id", "12").send()] {
        assert_eq!(world.heard(id).await.trusted.sender.kind, SenderKind::Bot);
    }
    let heard = world.heard(message(ANN, "person").name("Ann").roles(&[5]).send()).await;
    let sender = heard.trusted.sender;
    assert_eq!((sender.id, sender.kind, sender.roles), (UserId::new(ANN), SenderKind::Person, vec![RoleId::new(5)]));
    assert_eq!((heard.content.sender_name.as_typed(), heard.trusted.bot), ("Ann", UserId::new(BOT_ID)));
    assert_eq!(world.texts(), ["bot", "webhook", "person"]);
}

#[tokio::test]
async fn mentions_and_commands_are_read() {
    let (world, channel) = World::running().await;
    let bob = format!("<@{BOB}>");
    let cases = [
        (format!("<@{BOT_ID}> ask {bob}"), true, "@pinch_bot ask @user1002", Some("@pinch_bot ask  "), None),
        (format!("<@&{BOT_ROLE}> /Status"), true, "@pinch_bot /Status", None, Some(("status", ""))),
        (format!("/deny {bob}"), false, "/deny @user1002", Some("/deny  "), Some(("deny", &*bob))),
        (format!("{bob} /new"), false, "@user1002 /new", Some("  /new"), None),
        ("@everyone hi".to_owned(), false, "@everyone hi", None, None),
    ];
    for (content, mentioned, text, prose, command) in cases {
        let heard = world.hear(channel, &content).await;
        let found = &heard.content;
        assert_eq!((heard.trusted.mentioned, found.text.as_typed(), typed(&found.prose)), (mentioned, text, prose));
        assert_eq!(found.command.as_ref().map(|found| (&*found.name, found.arguments.as_typed())), command, "{text}");
    }
}

#[tokio::test]
async fn a_reply_is_ours_by_its_target_and_its_ping_is_no_mention() {
    let (world, channel) = World::running().await;
    let [ours, bobs, deleted] = [BOT_ID, BOB, BOT_ID].map(|sender| world.fake.say(channel, sender, "earlier"));
    world.fake.delete(channel, &[deleted]);
    for (target, ours, author, quoted) in
        [(ours, true, None, Some("earlier")), (bobs, false, Some(BOB), Some("earlier")), (deleted, false, None, None)]
    {
        let ping = json!([{"id": BOT_ID.to_string()}]);
        let heard = world.heard(world.fake.message(channel, ANN, "yes").reply_to(target).with("mentions", ping).send());
        let heard = heard.await;
        assert_eq!(
            heard.trusted.reply_to,
            Some(ReplyTo { message: MessageId::new(target), ours, author: author.map(UserId::new) })
        );
        assert_eq!((heard.trusted.mentioned, typed(&heard.content.quoted)), (false, quoted));
    }
}

#[tokio::test]
async fn a_forward_brings_its_text_but_no_command_mention_or_reply() {
    let (world, channel) = World::running().await;
    let forward = world.fake.message(channel, ANN, "").with("message_reference", json!({"type": 1, "message_id": "4"}));
    let snapshots = json!([{"message": {"content": format!("/allow <@{BOT_ID}>")}}]);
    let heard = world.heard(forward.with("message_snapshots", snapshots).send()).await;
    assert_eq!((heard.content.text.as_typed(), typed(&heard.content.forwarded_from)), ("/allow @pinch_bot", Some("")));
    assert_eq!((heard.content.command, heard.trusted.mentioned, heard.trusted.reply_to), (None, false, None));
}

#[tokio::test]
async fn polls_and_stickers_are_put_in_words() {
    let (world, channel) = World::running().await;
    let message = || world.fake.message(channel, ANN, "");
    let moving = json!([{"id": "5", "name": "spin", "format_type": 3}]);
    let cases = [
        (message().poll("Lunch?", &["Soup", "\"Pie\""]), r#"poll "Lunch?": "Soup", "\"Pie\"""#, 0),
        (message().sticker("wave", "png"), r#"sticker "wave""#, 1),
        (message().sticker("wave", "png").forwarded(), r#"sticker "wave""#, 1),
        (message().with("sticker_items", moving), r#"sticker "spin""#, 0),
    ];
    for (draft, words, pictures) in cases {
        let content = world.heard(draft.send()).await.content;
        assert_eq!((typed(&content.described), content.attachments.len()), (Some(words), pictures));
    }
}

#[tokio::test]
async fn an_edit_is_heard_but_not_a_link_preview_or_a_pin() {
    let (world, channel) = World::running().await;
    let [message, ours] = [ANN, BOT_ID].map(|sender| world.fake.say(channel, sender, "first"));
    let unfurl = || world.fake.update(channel, message, json!({"embeds": [{"type": "link"}]}));
    unfurl();
    world.fake.update(channel, message, json!({"pinned": true, "edited_timestamp": "2020-01-01T00:00:00Z"}));
    for text in ["second", "third"] {
        world.fake.edit(channel, message, text);
        unfurl();
    }
    world.fake.edit(channel, ours, "our own");
    world.hear(channel, "done").await;
    let events = world.record.read(|record| record.events.clone());
    let edits = events.iter().filter_map(|event| if let Event::Edited(edit) = event { Some(edit) } else { None });
    let edits: Vec<_> = edits.map(|edit| (edit.trusted.message.clone(), edit.content.text.as_typed())).collect();
    assert_eq!(edits, ["second", "third"].map(|text| (MessageId::new(message), text)));
}

#[tokio::test]
async fn a_reaction_tells_who_put_what_on_whose_message() {
    let (world, channel) = World::running().await;
    let cases = [
        (channel, BOT_ID, "👍", "👍"),
        (channel, BOB, "wave:12", "<:wave:12>"),
        (world.fake.dm(ANN), BOT_ID, "🦀", "🦀"),
    ];
    for (location, author, emoji, text) in cases {
        let message = MessageId::new(world.fake.say(location, author, "hello"));
        world.adapter.act(&address(location, None), &message, &Action::React("👀".into())).await.unwrap();
        world.fake.react(location, message.as_str().parse().unwrap(), ANN, emoji);
        let target = Some(ReplyTo {
            message: message.clone(),
            ours: author == BOT_ID,
            author: (author != BOT_ID).then(|| UserId::new(author)),
        });
        let heard = world.event(|event| match event {
            Event::Reaction(heard) if heard.content.text.as_typed() == text => Some(heard.clone()),
            _ => None,
        });
        let heard = heard.await;
        assert_eq!((&heard.trusted.reply_to, heard.content.sender_name.as_typed()), (&target, "user1001"));
        assert_eq!(heard.trusted.sender.id, UserId::new(ANN));
        assert_ne!(heard.trusted.message, message);
    }
}

#[tokio::test]
async fn deletions_name_the_chat_that_the_message_was_filed_under() {
    let (world, channel) = World::running().await;
    let thread = world.fake.thread(channel, "beans");
    let ids = [0; 3].map(|_| world.fake.say(thread, ANN, "oops"));
    world.fake.delete(thread, &ids[..1]);
    world.fake.delete(thread, &ids[1..]);
    let deletions = world.record.until("deletions", |record| Some(record.events.get(3..6)?.to_vec())).await;
    assert_eq!(deletions, ids.map(|id| Event::Deleted { chat: ChatId::new(channel), message: MessageId::new(id) }));
}

#[tokio::test]
async fn a_press_is_acknowledged_even_while_the_inbox_is_busy() {
    let (world, channel) = World::running().await;
    for location in [channel, world.fake.dm(ANN)] {
        let buttons = vec![vec![Button { label: "Yes".into(), data: "yes:1".into() }]];
        let message = world.adapter.send(&Outgoing { buttons, ..part(location, &location.to_string()) }).await.unwrap();
        world.record.change(|record| record.stalled = true);
        world.fake.say(channel, BOB, "chatter");
        let press = world.fake.press(location, message.as_str().parse().unwrap(), ANN, "yes:1");
        world.fake.wait_until_acknowledged(press).await;
        world.record.change(|record| record.stalled = false);
        let (heard, data) = world.pressed(press).await;
        assert_eq!((heard.content.text.as_typed(), &*data), ("Yes", "yes:1"));
        let trusted = heard.trusted;
        assert_eq!((trusted.address, trusted.sender.id), (address(location, None), UserId::new(ANN)));
        assert_eq!((trusted.reply_to, trusted.interaction), (Some(ReplyTo::new(message, true)), None));
    }
    assert_eq!(world.fake.refusals(), [""; 0]);
}
