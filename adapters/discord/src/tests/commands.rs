use chrono::{TimeDelta, Utc};
use pinchbot_common::{
    Action, Argument, Body, Button, ChatId, FileKind, Interaction, MenuCommand, MenuLanguages, Outgoing, Platform,
    RoleId, ServerId, Translation, UserId, Venue,
};
use pinchbot_fakes::discord::{Fault, SERVER_ID, Sent};
use serde_json::json;

use super::{ANN, BOB, World, kind, part, world};

fn command(name: &str, argument: Argument) -> MenuCommand {
    MenuCommand { name: name.into(), description: "Does it".into(), argument, is_private: name == "secret" }
}

async fn running() -> (World, u64) {
    let (world, channel) = World::running().await;
    world
        .adapter
        .set_menu(&[command("open", Argument::Text), command("secret", Argument::None)], &Default::default(), None)
        .await
        .unwrap();
    (world, channel)
}

async fn invoke(world: &World, channel: u64, name: &str) -> (u64, Interaction) {
    let id = world.fake.slash(channel, ANN, name, "");
    (id, world.heard(id).await.trusted.interaction.unwrap())
}

fn answer(channel: u64, interaction: &Interaction, text: &str) -> Outgoing {
    Outgoing { interaction: Some(interaction.clone()), ..part(channel, text) }
}

/// What everyone sees, and what only the sender does.
fn seen(world: &World, channel: u64) -> (String, String) {
    let joined = |all: Vec<Sent>| Vec::from_iter(all.into_iter().map(|sent| sent.text)).join(" ");
    (joined(world.fake.sent(channel)), joined(world.fake.sent_privately(channel)))
}

fn choices(count: u8) -> Argument {
    Argument::Choice((0..count).map(|n| n.to_string()).collect())
}

fn menu_past_the_limits() -> Vec<MenuCommand> {
    let mut menu = vec![command("few", choices(25)), command("many", choices(26)), command("few", Argument::None)];
    menu.extend(["Upper", "two words", &"a".repeat(33)].map(|name| command(name, Argument::None)));
    menu.extend(
        [0, 101].map(|n| MenuCommand { description: "語".repeat(n), ..command(&format!("d{n}"), Argument::None) }),
    );
    menu
}

#[tokio::test]
async fn the_menu_lists_only_what_discord_accepts() {
    let (world, _) = world().await;
    let menu = menu_past_the_limits();
    world.adapter.set_menu(&menu, &Default::default(), None).await.unwrap();
    let listed = world.fake.commands();
    assert_eq!(Vec::from_iter(listed.iter().map(|command| &command["name"])), ["few", "many", "d0", "d101"]);
    assert_eq!([0, 1].map(|n| listed[n]["options"][0]["choices"].as_array().map(Vec::len)), [Some(25), None]);
}

#[tokio::test]
async fn the_menu_is_overwritten_only_when_it_differs() {
    let (world, _) = world().await;
    let mut menu = menu_past_the_limits();
    for _ in 0..2 {
        world.adapter.set_menu(&menu, &Default::default(), None).await.unwrap();
    }
    world.adapter.set_menu(&[], &Default::default(), Some(&UserId::new(ANN))).await.unwrap();
    assert_eq!(world.fake.calls("PUT").len(), 1);
    menu[0].argument = choices(3);
    menu.extend((0..200).map(|n| command(&n.to_string(), Argument::Text)));
    world.adapter.set_menu(&menu, &Default::default(), None).await.unwrap();
    assert_eq!((world.fake.calls("PUT").len(), world.fake.commands().len()), (2, 100));
}

#[tokio::test]
async fn a_translated_menu_is_overwritten_only_when_a_translation_differs() {
    let (world, _) = world().await;
    let menu = [command("open", Argument::Text)];
    for (words, puts) in [("Tut es", 1), ("Tut es", 1), ("Macht es", 2)] {
        let german = Translation { language: "de", texts: [("Does it".into(), words.into())].into() };
        let languages = MenuLanguages { others: vec![german], ..MenuLanguages::default() };
        world.adapter.set_menu(&menu, &languages, None).await.unwrap();
        assert_eq!(world.fake.calls("PUT").len(), puts, "{words}");
    }
}

#[tokio::test]
async fn a_command_arrives_as_a_message_even_from_a_thread_that_the_bot_cannot_read() {
    let (mut world, channel) = running().await;
    let thread = world.fake.private_thread(channel, "gift");
    world.heard(world.fake.message(channel, ANN, "hi").roles(&[5]).send()).await;
    world.kill().await;
    world.fake.archive(thread);
    world.start().await;
    world.fake.fail_always("GET /channels", Fault::Error { status: 403, code: 50001 });
    let heard = world.heard(world.fake.slash(thread, ANN, "open", &format!("<@{BOB}> now"))).await;
    let trusted = heard.trusted;
    let command = heard.content.command.unwrap();
    assert_eq!(heard.content.text.as_typed(), "/open @user1002 now");
    assert_eq!((&*command.name, command.arguments.as_typed()), ("open", &*format!("<@{BOB}> now")));
    assert_eq!((trusted.mentioned, trusted.sender.roles), (true, vec![RoleId::new(5)]));
    assert_eq!(
        (trusted.venue, trusted.interaction.unwrap().is_private),
        (Venue::PrivateThread(ServerId::new(SERVER_ID)), false)
    );
}

#[tokio::test]
async fn a_command_is_deferred_whatever_else_is_slow() {
    let (world, channel) = running().await;
    world.record.change(|record| record.stalled = true);
    world.fake.fail_always("/channels", Fault::Hang);
    world.fake.fail_next("/gateway/bot", Fault::RateLimit { retry_after: super::TEST_TIMEOUT, global: true });
    assert!(world.adapter.rest.gateway().await.is_err());
    world.fake.fail_next("/callback", Fault::Error { status: 502, code: 0 });
    (0..1100).for_each(|_| _ = world.fake.say(channel, BOB, "chatter"));
    let id = world.fake.slash(world.fake.dm(ANN), ANN, "open", "");
    world.fake.wait_until_acknowledged(id).await;
    assert!(world.fake.is_thinking(id));
}

#[tokio::test]
async fn a_command_is_private_until_the_menu_says_otherwise() {
    let (mut world, channel) = running().await;
    world.kill().await;
    world.configure(|_, _| {});
    world.start().await;
    assert!(invoke(&world, channel, "open").await.1.is_private);
}

#[tokio::test]
async fn an_answer_comes_in_parts_and_a_lost_response_repeats_none() {
    for (name, public, private) in [("open", "one two three", ""), ("secret", "", "one two three")] {
        let (world, channel) = running().await;
        let (id, interaction) = invoke(&world, channel, name).await;
        for (text, verb) in [("one", "PATCH"), ("two", "POST /webhooks")] {
            let outgoing = answer(channel, &interaction, text);
            let since = Some(Utc::now());
            world.fake.fail_next(verb, Fault::LostResponse);
            assert_eq!(kind(&world.adapter.send(&outgoing).await.unwrap_err()), "unconfirmed");
            world.hear(channel, "meanwhile").await;
            world.adapter.send(&Outgoing { unconfirmed_since: since, ..outgoing }).await.unwrap();
        }
        let never_arrived = Outgoing { unconfirmed_since: Some(Utc::now()), ..answer(channel, &interaction, "three") };
        world.adapter.send(&never_arrived).await.unwrap();
        assert_eq!((seen(&world, channel), world.fake.is_thinking(id)), ((public.into(), private.into()), false));
        assert_eq!((world.fake.refusals(), world.fake.calls("POST /channels").len()), (vec![], 0));
        assert!(world.record.read(|record| record.cursors.keys().all(|name| !name.contains("/dm/"))));
    }
}

#[tokio::test]
async fn an_answer_can_be_a_file_or_a_poll_and_survives_a_restart() {
    let (mut world, channel) = running().await;
    let spool = tempfile::NamedTempFile::new().unwrap();
    let file = Body::File { path: spool.path().into(), name: "a.txt".into(), kind: FileKind::Document };
    let poll = Body::Poll { question: "Lunch?".into(), options: vec!["Soup".into()], multiple: false };
    for bodies in [[file.clone(), poll.clone()], [poll, file]] {
        let (id, interaction) = invoke(&world, channel, "open").await;
        world.fake.wait_until_acknowledged(id).await;
        for body in bodies {
            world.configure(|_, _| {});
            world.adapter.send(&Outgoing { body, ..answer(channel, &interaction, "") }).await.unwrap();
            assert_eq!(world.fake.sent(channel).pop().unwrap().interaction, Some(id));
        }
    }
    assert_eq!(Vec::from_iter(world.fake.sent(channel).iter().map(|sent| sent.files.len())), [1, 0, 0, 1]);
}

#[tokio::test]
async fn after_the_lapse_a_public_answer_goes_to_the_channel_and_a_private_one_nowhere() {
    let (world, channel) = running().await;
    for (name, outcome) in [("open", Ok(())), ("secret", Err("refused"))] {
        let (id, interaction) = invoke(&world, channel, name).await;
        world.fake.lapse(id);
        let sending = world.adapter.send(&answer(channel, &interaction, name)).await;
        assert_eq!(sending.map(drop).map_err(|error| kind(&error)), outcome);
        world.adapter.dismiss(&interaction).await.unwrap();
    }
    assert_eq!(seen(&world, channel), ("open".into(), String::new()));
}

#[tokio::test]
async fn an_answer_that_arrived_is_not_repeated_after_the_lapse() {
    let (world, channel) = running().await;
    let (id, interaction) = invoke(&world, channel, "open").await;
    let outgoing = answer(channel, &interaction, "once");
    world.fake.fail_next("PATCH", Fault::LostResponse);
    world.adapter.send(&outgoing).await.unwrap_err();
    world.fake.lapse(id);
    let long_after_the_command = Some(Utc::now() + TimeDelta::minutes(5));
    world.adapter.send(&Outgoing { unconfirmed_since: long_after_the_command, ..outgoing }).await.unwrap();
    assert_eq!(world.fake.texts(channel), ["once"]);
}

#[tokio::test]
async fn a_private_answer_takes_over_nothing_public() {
    let (world, channel) = running().await;
    let replaces = world.adapter.send(&part(channel, "preview")).await.ok();
    let (id, public) = invoke(&world, channel, "open").await;
    let private = Interaction { is_private: true, ..public };
    world.adapter.send(&Outgoing { replaces, ..answer(channel, &private, "key") }).await.unwrap();
    assert_eq!((seen(&world, channel), world.fake.is_thinking(id)), (("preview".into(), "key".into()), false));
}

#[tokio::test]
async fn dismissing_ends_the_thinking_but_spares_an_answer() {
    let (world, channel) = running().await;
    for answered in [false, true] {
        let (id, interaction) = invoke(&world, channel, "open").await;
        if answered {
            world.adapter.send(&answer(channel, &interaction, "kept")).await.unwrap();
        }
        for _ in 0..2 {
            world.adapter.dismiss(&interaction).await.unwrap();
        }
        assert!(!world.fake.is_thinking(id));
    }
    assert_eq!(world.fake.texts(channel), ["kept"]);
}

#[tokio::test]
async fn buttons_on_a_private_answer_lead_to_private_answers_and_can_be_removed() {
    let (world, channel) = running().await;
    let (_, interaction) = invoke(&world, channel, "secret").await;
    let address = ChatId::new(channel).into();
    let buttons = vec![vec![Button { label: "A".into(), data: "a".into() }]];
    let menu = world.adapter.send(&Outgoing { buttons, ..answer(channel, &interaction, "which?") }).await.unwrap();
    let (press, _) = world.pressed(world.fake.press(channel, menu.as_str().parse().unwrap(), ANN, "a")).await;
    world.adapter.act(&address, &menu, &Action::RemoveButtons).await.unwrap();
    let done = world.adapter.send(&answer(channel, &press.trusted.interaction.unwrap(), "picking")).await.unwrap();
    world.adapter.act(&address, &done, &Action::Edit(super::markup("picked"))).await.unwrap();
    assert_eq!(seen(&world, channel), (String::new(), "which? picked".into()));
    assert_eq!(world.fake.sent_privately(channel)[0].buttons, []);
    assert_eq!(world.fake.calls("PATCH /webhooks").pop().unwrap().body["allowed_mentions"]["parse"], json!([]));
    world.adapter.act(&address, &done, &Action::Delete).await.unwrap();
    assert_eq!(seen(&world, channel).1, "which?");
}
