//! Telegram's menu, Discord's slash commands, and the buttons of `/models`.

use pinchbot_fakes::telegram::Fault;
use serde_json::json;

use crate::{
    harness::{
        Bot, Builder, MODEL, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, fresh_person,
    },
    support::*,
};

/// Telegram gets the usual list, and one for each language but English.
const LISTS_FOR_EVERYONE: usize = 8;

fn with_models() -> Builder {
    Bot::builder().on(Platform::ALL).open().defaults(json!({"models": {"fake/large": {}}}))
}

async fn slash(bot: &Bot, seat: Seat, name: &str, argument: &str) -> u64 {
    bot.discord.wait_for_command(name).await;
    bot.discord.slash(seat.channel(), seat.user(), name, argument)
}

/// Returns once the menus for everyone and for the owner are set.
async fn with_menus() -> Bot {
    let bot = Bot::builder().skill("seeds", "").start().await;
    bot.telegram.wait_for_calls("setMyCommands", LISTS_FOR_EVERYONE + 1).await;
    bot
}

/// Whether a guest's menu lists `status` and the skill, and then whether the owner's does.
fn listed(bot: &Bot) -> [bool; 4] {
    let guest = bot.guest(Telegram).chat;
    let entries = [(guest, "status"), (guest, "seeds"), (OWNER, "status"), (OWNER, "seeds")];
    entries.map(|(chat, name)| bot.telegram.menu(chat).iter().any(|(listed, _)| listed == name))
}

#[tokio::test]
async fn telegrams_menu_names_skills_only_to_the_owner() {
    let bot = with_menus().await;
    assert_eq!(listed(&bot), [true, false, true, true]);
}

#[tokio::test]
async fn telegrams_menu_holds_forty_skills_with_long_descriptions() {
    let skill = |n| format!("---\nname: skill{n}\ndescription: {}\n---\nGo.", "Sorts the seed trays. ".repeat(9));
    let builder = (0..40).fold(Bot::builder(), |builder, n| builder.file(&format!("skills/s{n}/SKILL.md"), skill(n)));
    let bot = builder.start().await;
    bot.telegram.wait_for_calls("setMyCommands", LISTS_FOR_EVERYONE + 1).await;
    let menu = bot.telegram.menu(OWNER);
    assert_eq!(menu.iter().filter(|(_, text)| text.starts_with("Sorts the seed") && text.ends_with('…')).count(), 40);
}

#[tokio::test]
async fn a_refusal_of_the_owners_menu_is_logged() {
    let mut bot = Bot::builder().skill("seeds", "").build().await;
    // This lets the menu for everyone pass, as if for a chat that does not exist yet.
    for refusal in
        ["Bad Request: chat not found"; LISTS_FOR_EVERYONE].into_iter().chain(["Bad Request: BOT_COMMANDS_TOO_MUCH"])
    {
        bot.telegram.fail_next("setMyCommands", None, Fault::Refuse(400, refusal));
    }
    bot.start().await;
    assert_has(&bot.wait_for_log("cannot set the owner's menu").await, &["BOT_COMMANDS_TOO_MUCH"]);
}

#[tokio::test]
async fn telegrams_menu_is_in_the_language_of_each_app_and_else_in_that_of_the_setting() {
    let bot = Bot::builder().skill("seeds", "").config(json!({"language": "fr"})).start().await;
    bot.telegram.wait_for_calls("setMyCommands", LISTS_FOR_EVERYONE + 1).await;
    let guest = bot.guest(Telegram).chat;
    let apps = [(guest, "de"), (guest, "ja"), (guest, "en"), (guest, "it"), (OWNER, "de")];
    assert_eq!(
        apps.map(|(chat, language)| bot.telegram.menu_in(chat, language).remove(0).1),
        ["Hallo sagen", "あいさつする", "Dire bonjour", "Dire bonjour", "Dire bonjour"]
    );
}

#[tokio::test]
async fn the_owners_menu_follows_the_language_of_their_app() {
    let bot = with_menus().await;
    bot.telegram.message(OWNER, OWNER, "/stop").locale("es").send();
    bot.telegram.wait_for_calls("setMyCommands", 2 * (LISTS_FOR_EVERYONE + 1)).await;
    assert_eq!(bot.telegram.menu_in(OWNER, "es")[0].1, "Saludar");
}

#[tokio::test]
async fn slash_commands_and_their_options_are_translated() {
    let bot = Bot::builder().on([Discord]).config(json!({"language": "fr"})).start().await;
    let command = bot.discord.wait_for_command("think").await;
    assert_eq!(command["description_localizations"]["zh-CN"], "设置思考级别");
    assert_eq!(command["options"][0]["description"], "Lequel");
    let command = bot.discord.wait_for_command("skill").await;
    assert_eq!(command["options"][0]["description_localizations"]["pt-BR"], "O que vem depois do comando");
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn telegrams_menu_can_be_switched_off() {
    let mut bot = with_menus().await;
    bot.configure(json!({"commands": {"native": false}}));
    bot.restart().await;
    bot.telegram.wait_for_calls("deleteMyCommands", LISTS_FOR_EVERYONE + 1).await;
    assert_eq!(listed(&bot), [false; 4]);
}

#[tokio::test]
async fn a_slash_command_has_choices_and_is_answered_in_place() {
    let bot = Bot::builder().on([Discord]).open().skill("seeds", "").start().await;
    let channel = bot.group(Discord).by(OWNER);
    let choices = bot.discord.wait_for_command("think").await["options"][0]["choices"].to_string();
    assert_has(&choices, &["off", "high"]);
    let id = slash(&bot, channel, "think", "high").await;
    assert_eq!(bot.discord.wait_for_text(channel.channel(), "high").await.interaction, Some(id));
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_skill_is_run_through_the_one_slash_command_for_all_skills() {
    let bot = Bot::builder().on([Discord]).open().skill("seeds", "").start().await;
    let owner = bot.owner(Discord);
    bot.model.script("beans", ["In May."]);
    let id = slash(&bot, owner, "skill", "seeds beans").await;
    assert_eq!(bot.discord.wait_for_text(owner.channel(), "In May.").await.interaction, Some(id));
    assert!(bot.discord.commands().iter().all(|command| command["name"] != "seeds"));
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_report_is_seen_only_by_whoever_asked() {
    let bot = Bot::builder().on([Discord]).start().await;
    let channel = bot.group(Discord).by(OWNER);
    owner_says(&bot, channel, "/allow", "Everyone here").await;
    let stranger = bot.guest(Discord);
    let code = code_in(&bot.answer_to(stranger, "hello").await, 8);
    for (name, words) in [("status", "Model"), ("usage", "tokens"), ("approve", &code)] {
        slash(&bot, channel, name, "").await;
        bot.discord.wait_for_private_text(channel.channel(), words).await;
    }
    assert_eq!(bot.texts(channel).len(), 1);
}

#[tokio::test]
async fn a_slash_command_that_gets_no_answer_stops_thinking() {
    let bot = Bot::builder().on([Discord]).start().await;
    let allowed = bot.group(Discord);
    let unknown = bot.group(Discord);
    owner_says(&bot, allowed, "/allow", "Everyone here").await;
    bot.model.script("hush", ["NO_REPLY"]);
    for (seat, name, argument) in [(allowed, "new", ""), (unknown, "status", ""), (allowed.by(OWNER), "new", "hush")] {
        bot.discord.wait_until_done_thinking(slash(&bot, seat, name, argument).await).await;
    }
    assert_eq!([bot.texts(allowed).len(), bot.texts(unknown).len()], [1, 0]);
    assert_eq!(bot.discord.sent_privately(unknown.channel()).len(), 0);
}

#[tokio::test]
async fn models_picks_by_button_in_the_owners_chat() {
    for platform in Platform::ALL {
        let bot = with_models().start().await;
        let owner = bot.owner(platform);
        bot.say(owner, "/models");
        assert_eq!(bot.turn(owner, "hello").await.model(), MODEL);
        bot.press(owner, "fake/large", "large").await;
        bot.wait_for_text(owner, "is now").await;
        assert_eq!(bot.turn(owner, "hello").await.model(), "large");
    }
}

#[tokio::test]
async fn no_room_is_shown_a_model_that_it_does_not_use() {
    let bot = with_models().defaults(json!({"models": {"fake/large": {"alias": "jumbo"}}})).start().await;
    let seats =
        || [bot.guest(Telegram), bot.guest(Discord), bot.group(Telegram).by(OWNER), bot.group(Discord).by(OWNER)];
    for command in ["/models", "/model", "/model list"] {
        for seat in seats() {
            assert_has(&bot.answer_to(seat, command).await, &["This chat uses", MODEL]);
        }
    }
    for seat in seats() {
        assert_has(&bot.answer_to(seat, "/model nowhere/x").await, &["not on the list for this chat"]);
    }
    assert_has(&bot.answer_to(bot.guest(Telegram), "/model 2").await, &["not on the list for this chat"]);
    let channel = bot.group(Discord);
    slash(&bot, channel, "models", "").await;
    bot.discord.wait_for_private_text(channel.channel(), "This chat uses").await;
    assert_lacks(&bot.all_requests(), &["fake/large", "jumbo", "openai"]);
}

#[tokio::test]
async fn a_press_in_a_group_chooses_the_model_only_for_those_who_may() {
    let bot = with_models().start().await;
    let channel = bot.group(Discord).by(OWNER);
    slash(&bot, channel, "models", "").await;
    let list = bot.discord.wait_for_private_text(channel.channel(), "fake/large").await;
    let member = channel.by(fresh_person());
    bot.discord.press(channel.channel(), list.id, member.user(), "model:fake/large");
    assert_eq!(bot.turn(member, "hello").await.model(), MODEL);
}

#[tokio::test]
async fn a_press_on_a_private_list_is_answered_in_private() {
    let bot = with_models().start().await;
    let channel = bot.group(Discord).by(OWNER);
    slash(&bot, channel, "models", "").await;
    let list = bot.discord.wait_for_private_text(channel.channel(), "fake/large").await;
    let (_, data) = list.buttons.iter().find(|(label, _)| label == "large").unwrap();
    bot.discord.press(channel.channel(), list.id, channel.user(), data);
    bot.discord.wait_for_private_text(channel.channel(), "is now").await;
    assert_eq!((bot.turn(channel, "hello").await.model(), bot.texts(channel).len()), ("large", 1));
    assert_nothing_refused(&bot);
}
