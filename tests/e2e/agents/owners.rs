//! An agent that belongs to someone other than the bot's owner.

use super::*;

const DIARY: &str = "canary-diary-8812";

/// Sam owns the agent `sam`, which also has Discord. Returns Sam's direct chat too.
async fn with_sams_agent() -> (Bot, Seat) {
    let sam = fresh_person();
    let list = json!([{"id": "main"}, {"id": "sam", "ownerAllowFrom": [format!("telegram:{sam}")]}]);
    let config = json!({"agents": {"list": list}, "bindings": [{"agentId": "sam", "match": {"channel": "discord"}}]});
    let mut bot = Bot::builder().on(Platform::ALL).config(config).build().await;
    bot.write("workspace-sam/MEMORY.md", DIARY);
    bot.start().await;
    let sam = bot.direct(Telegram, sam);
    (bot, sam)
}

#[tokio::test]
async fn an_agent_with_its_own_owner_is_private_to_them_and_the_bots_owner_is_its_guest() {
    let (bot, sam) = with_sams_agent().await;
    let owner = bot.owner(Telegram);
    let request = bot.turn(sam, "my secret plan").await;
    assert!(request.contains(DIARY));
    assert_nothing_private(&request);
    for seat in [owner, bot.owner(Discord)] {
        let request =
            bot.turn_with(seat, "hello", [search("diary"), write("ROOM.md", "A visit.")]).await.pop().unwrap();
        assert_lacks(&request.raw, &[DIARY, "secret plan"]);
    }
    assert!(bot.files_holding("A visit.").iter().any(|path| path.starts_with(bot.path("agents/sam/rooms"))));
}

#[tokio::test]
async fn an_agents_own_owner_cannot_let_a_group_in() {
    let (bot, sam) = with_sams_agent().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram).by(sam.sender);
    bot.turn(sam, "hello").await;

    bot.say(group, "/allow");
    bot.say(sam, &format!("/allow {}", group.chat));
    bot.say(group.by(fresh_person()), &group.addressed("may I?"));
    bot.press(owner, "staying silent", "Allow").await;
    bot.wait_for_text(owner, "Allowed").await;
    assert_eq!((bot.texts(group).len(), bot.texts(sam).len()), (0, 1));
}

#[tokio::test]
async fn only_an_agents_own_owner_approves_a_change_to_its_files() {
    let (bot, sam) = with_sams_agent().await;
    let owner = bot.owner(Telegram);
    // A change to SOUL.md needs approval only once a room is allowed.
    owner_says(&bot, bot.group(Telegram), "/allow", "Everyone here").await;
    bot.ask(sam, [write("SOUL.md", "Be grand."), "Finished.".into()]);
    let approve = format!("/approve {}", code_in(&bot.wait_for_text(sam, "/approve").await, 8));
    assert_lacks(&bot.answer_to(owner, "/approve").await, &["SOUL.md"]);
    assert_has(&bot.answer_to(owner, &approve).await, &["unknown"]);
    bot.say(sam, &approve);
    bot.wait_for_text(sam, "Finished.").await;
    assert_eq!(bot.read("workspace-sam/SOUL.md"), "Be grand.");
}
