use pinchbot_common::{
    Action, Argument, Body, ChatId, FileKind, MenuCommand, MessageId, Outgoing, Platform, SendError, ThreadId, UserId,
};
use tempfile::NamedTempFile;

use super::{ANN, GROUP, World, address, outgoing, part};

impl World {
    async fn act(&self, chat: i64, message: impl ToString, action: Action) -> Result<(), SendError> {
        self.adapter.act(&address(chat, None), &MessageId::new(message), &action).await
    }
}

#[tokio::test]
async fn an_edit_can_be_repeated() {
    let world = World::new().await;
    let id = world.adapter.send(&outgoing(ANN, "one")).await.unwrap();
    let twice = async |action: Action| {
        world.act(ANN, &id, action.clone()).await.unwrap();
        world.act(ANN, &id, action).await.unwrap();
    };
    twice(Action::Edit(part("<b>two</b>"))).await;
    twice(Action::Edit(part("<b>three</i>"))).await;
    let sent = &world.telegram.sent(ANN)[0];
    assert_eq!((sent.earlier_texts.join(" ").as_str(), sent.text.as_str()), ("one two", "three"));
}

#[tokio::test]
async fn pinning_and_unpinning_can_be_repeated() {
    let world = World::new().await;
    let id = world.adapter.send(&outgoing(ANN, "one")).await.unwrap();
    let twice = async |action: Action| {
        world.act(ANN, &id, action.clone()).await.unwrap();
        world.act(ANN, &id, action).await.unwrap();
    };
    let sent = &world.telegram.sent(ANN)[0];
    twice(Action::Pin).await;
    assert_eq!(world.telegram.pinned(ANN), [sent.id]);
    twice(Action::Unpin).await;
    assert!(world.telegram.pinned(ANN).is_empty());
}

#[tokio::test]
async fn a_deletion_can_be_repeated() {
    let world = World::new().await;
    let id = world.adapter.send(&outgoing(ANN, "one")).await.unwrap();
    let twice = async |action: Action| {
        world.act(ANN, &id, action.clone()).await.unwrap();
        world.act(ANN, &id, action).await.unwrap();
    };
    twice(Action::Delete).await;
    assert_eq!((world.telegram.sent(ANN).len(), world.telegram.deleted(ANN).len()), (0, 1));
}

#[tokio::test]
async fn a_message_that_is_gone_can_lose_things_but_gain_none() {
    let world = World::new().await;
    for action in [Action::Unreact("👍".into()), Action::Unpin, Action::RemoveButtons, Action::Delete] {
        world.act(ANN, 7, action).await.unwrap();
    }
    for action in [Action::React("👍".into()), Action::Pin, Action::Edit(part("a"))] {
        assert!(matches!(world.act(ANN, 7, action).await, Err(SendError::Refused(_))));
    }
}

#[tokio::test]
async fn editing_a_file_sets_its_caption() {
    let world = World::new().await;
    let spool = NamedTempFile::new().unwrap();
    std::fs::write(&spool, "beans").unwrap();
    let body = Body::File { path: spool.path().into(), name: "a.txt".into(), kind: FileKind::Document };
    let id = world.adapter.send(&Outgoing { body, ..outgoing(ANN, "") }).await.unwrap();
    world.act(ANN, id, Action::Edit(part("<i>The list</i>"))).await.unwrap();
    assert_eq!(world.telegram.texts(ANN), ["The list"]);
}

#[tokio::test]
async fn taking_back_the_ack_leaves_the_reaction_that_replaced_it() {
    let world = World::new().await;
    let posted = world.telegram.say(GROUP, ANN, "hi");
    for action in [Action::React("👀".into()), Action::React("🔥".into()), Action::Unreact("👀".into())] {
        world.act(GROUP, posted.id, action).await.unwrap();
    }
    assert_eq!(world.telegram.reaction(&posted).as_deref(), Some("🔥"));
}

#[tokio::test]
async fn pinning_in_a_group_takes_an_admin() {
    let world = World::new().await;
    let id = world.telegram.say(GROUP, ANN, "rules").id;
    assert!(
        matches!(world.act(GROUP, id, Action::Pin).await, Err(SendError::Forbidden(why)) if why.contains("Pin Messages"))
    );
    world.telegram.make_admin(GROUP);
    world.act(GROUP, id, Action::Pin).await.unwrap();
    assert_eq!(world.telegram.pinned(GROUP), [id]);
}

#[tokio::test]
async fn an_admin_opens_a_topic_in_a_forum() {
    let world = World::new().await;
    let open = async || world.adapter.open_thread(&ChatId::new(GROUP), None, &"é".repeat(129)).await;
    assert!(matches!(open().await, Err(SendError::Refused(_))));
    world.telegram.make_forum(GROUP);
    assert!(matches!(open().await, Err(SendError::Forbidden(_))));
    world.telegram.make_admin(GROUP);
    let thread = open().await.unwrap();
    let [(id, name)] = &world.telegram.topics(GROUP)[..] else { panic!("expected one topic") };
    assert_eq!((ThreadId::new(id), name), (thread, &"é".repeat(128)));
}

fn command(name: &str, description: &str) -> MenuCommand {
    MenuCommand { name: name.into(), description: description.into(), argument: Argument::None, is_private: false }
}

#[tokio::test]
async fn a_menu_leaves_out_what_telegram_cannot_list() {
    let world = World::new().await;
    let odd = ["dock-it", "Big", "", "new", &"a".repeat(33)].map(|name| command(name, "No"));
    let mut commands = [&[command("new", &"é".repeat(257)), command("bare", " ")], &odd[..]].concat();
    commands.extend((0..200).map(|number| command(&format!("skill_{number}"), "A skill")));
    world.adapter.set_menu(&commands, &Default::default(), None).await.unwrap();
    let menu = world.telegram.menu(GROUP);
    assert_eq!(menu[..2], [("new".into(), "é".repeat(255) + "…"), ("bare".into(), "bare".into())]);
    assert_eq!((menu[2].0.as_str(), menu.len()), ("skill_0", 100));
}

#[tokio::test]
async fn one_person_can_have_a_menu_of_their_own() {
    let world = World::new().await;
    let ann = UserId::new(ANN);
    let first = |chat| world.telegram.menu(chat).remove(0).0;
    world.adapter.set_menu(&[command("help", "Help")], &Default::default(), None).await.unwrap();
    world.adapter.set_menu(&[command("config", "Config")], &Default::default(), Some(&ann)).await.unwrap();
    assert!(
        world
            .adapter
            .set_menu(&[command("config", "Config")], &Default::default(), Some(&UserId::new(GROUP)))
            .await
            .is_err()
    );
    assert_eq!([ANN, 12, GROUP].map(first), ["config", "help", "help"]);
    world.adapter.set_menu(&[], &Default::default(), Some(&ann)).await.unwrap();
    assert_eq!(first(ANN), "help");
}
