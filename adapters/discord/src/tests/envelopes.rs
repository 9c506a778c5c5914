use pinchbot_common::{
    Address, ChatId, Event, MessageId, Press, ReplyTo, RoleId, SenderKind, ServerId, ThreadId, Untrusted, UserId, Venue,
};
use pinchbot_fakes::discord::{BOT_ID, BOT_ROLE, Fault, SERVER_ID};
use serde_json::json;

use super::{ANN, BOB, World};

fn address(chat: u64, thread: Option<u64>) -> Address {
    Address { chat: ChatId::new(chat), thread: thread.map(ThreadId::new) }
}

fn typed(text: &Option<Untrusted>) -> Option<&str> {
    text.as_ref().map(Untrusted::as_typed)
}

#[tokio::test]
async fn each_place_has_its_address_venue_and_title() {
    let (world, channel) = World::running().await;
    let (fake, server) = (&world.fake, ServerId::new(SERVER_ID));
    let (open, closed) = (Venue::Channel(server.clone()), Venue::PrivateThread(server));
    let forum = fake.forum("help");
    let cases = [
        (fake.dm(ANN), None, Venue::Direct, None),
        (fake.group_dm(), None, Venue::Group, Some("Friends")),
        (channel, None, open.clone(), Some("#general (Garden)")),
        (fake.thread(channel, "beans"), Some(channel), open.clone(), Some("#general (Garden)")),
        (fake.thread(forum, "slugs"), Some(forum), open, Some("#help (Garden)")),
        (fake.private_thread(channel, "gift"), Some(channel), closed, Some("#gift (Garden)")),
    ];
    for (place, parent, venue, title) in cases {
        let heard = world.hear(place, "hello").await;
        let expected = address(parent.unwrap_or(place), parent.and(Some(place)));
        assert_eq!(
            (heard.trusted.address, heard.trusted.venue, typed(&heard.content.chat_title)),
            (expected, venue, title)
        );
    }
}

#[tokio::test]
async fn a_place_that_cannot_be_looked_up_is_a_shared_room_of_its_own() {
    let mut world = World::new().await;
    let (dm, thread) = (world.fake.dm(ANN), world.fake.private_thread(world.fake.channel("general"), "gift"));
    world.fake.archive(thread);
    world.start().await;
    world.fake.fail_always("GET /channels", Fault::Error { status: 500, code: 0 });
    for (place, venue) in [(dm, Venue::Group), (thread, Venue::Channel(ServerId::new(SERVER_ID)))] {
        let trusted = world.hear(place, "hello").await.trusted;
        assert_eq!((trusted.address, trusted.venue), (address(place, None), venue));
    }
    world.fake.heal();
    assert_eq!(world.hear(dm, "again").await.trusted.venue, Venue::Direct);
}

#[tokio::test]
async fn senders_are_told_apart_and_notices_are_dropped() {
    let (world, channel) = World::running().await;
    let message = |sender, text| world.fake.message(channel, sender, text);
    message(BOT_ID, "our own").send();
    message(ANN, "a pin notice").with("type", 6).send();
    message(ANN, "a notice of a new kind").with("type", 200).send();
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
    for (target, ours, quoted) in
        [(ours, true, Some("earlier")), (bobs, false, Some("earlier")), (deleted, false, None)]
    {
        let ping = json!([{"id": BOT_ID.to_string()}]);
        let heard = world.heard(world.fake.message(channel, ANN, "yes").reply_to(target).with("mentions", ping).send());
        let heard = heard.await;
        assert_eq!(heard.trusted.reply_to, Some(ReplyTo { message: MessageId::new(target), ours }));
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
async fn what_is_not_text_is_named_in_a_word_or_two() {
    let (world, channel) = World::running().await;
    let cases = [
        ("attachments", json!([{"content_type": "image/png"}]), "photo"),
        ("attachments", json!([{"content_type": "audio/ogg", "waveform": "AA=="}]), "voice note"),
        ("attachments", json!([{"filename": "a.bin"}]), "file"),
        ("attachments", json!([{}, {}]), "2 files"),
        ("sticker_items", json!([{"name": "wave"}]), "sticker"),
        ("poll", json!({"question": {}}), "poll"),
    ];
    for (field, value, words) in cases {
        let heard = world.heard(world.fake.message(channel, ANN, "").with(field, value).send()).await;
        assert_eq!(typed(&heard.content.attachment), Some(words));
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
    for place in [channel, world.fake.dm(ANN)] {
        let question = world.fake.say(place, BOT_ID, "May I?");
        world.record.change(|record| record.stalled = true);
        world.fake.say(channel, BOB, "chatter");
        world.fake.wait_until_acknowledged(world.fake.press(place, question, ANN, "yes:1")).await;
        world.record.change(|record| record.stalled = false);
        let (message, sender, data) = (MessageId::new(question), UserId::new(ANN), Untrusted::new("yes:1"));
        let press = Event::Press(Press { address: address(place, None), message, sender, data });
        world.record.until("the press", |record| record.events.contains(&press).then_some(())).await;
    }
    assert_eq!(world.fake.refusals(), [""; 0]);
}
