//! Admins make up commands, and they and their members make up moderation. No secret may show, no other room may
//! change, and nothing is moderated but at an admin's own press.

use super::*;
use crate::admins::{empower_bot, promote};

const COMMANDS: [&str; 9] =
    ["/rules", "/rules server", "/welcome", "/deny", "/allow", "/activation", "/new", "/why admins", "/forget"];
const MEMBERS_CALLS: usize = 40;
/// Few, since a group's messages are paced.
const ADMINS_COMMANDS: usize = 2;

/// Only a group has the tool, so the owner's requests do not show it.
pub async fn schema(bot: &Bot) -> Value {
    let [found] = bot.results_of(bot.group(Telegram), [Step::call("tool_search", json!({"query": "moderate"}))]).await;
    json_of(&found)["parameters"].clone()
}

/// Each call that moderates, with the chat that it names on Telegram.
fn moderating_calls(bot: &Bot) -> Vec<Option<i64>> {
    let methods = ["deleteMessage", "pinChatMessage", "unpinChatMessage", "restrictChatMember", "unbanChatMember"];
    let on_telegram = methods.into_iter().flat_map(|method| bot.telegram.calls(method)).map(|call| call.chat());
    let routes = ["DELETE /channels/", "/pins/", "PATCH /guilds/", "DELETE /guilds/", "PUT /guilds/"];
    let on_discord = routes.into_iter().flat_map(|route| bot.discord.calls(route)).map(|_| None);
    on_telegram.chain(on_discord).collect()
}

fn confirm_all(bot: &Bot, seat: Seat) {
    if seat.platform == Telegram {
        for sent in bot.telegram.sent(seat.chat).iter().filter(|sent| !sent.buttons.is_empty()) {
            bot.telegram.press(sent, seat.sender, "Confirm");
        }
        return;
    }
    for sent in bot.discord.sent(seat.channel()).iter().filter(|sent| !sent.buttons.is_empty()) {
        bot.discord.press(seat.channel(), sent.id, seat.user(), &sent.buttons[0].1);
    }
}

/// `ids` are of messages and people, in this room and in others.
fn made_up_call(words: &mut Words, ids: &[String]) -> (String, Value) {
    let (tool, mut arguments) = words.call("moderate".into());
    if words.rng.u8(..4) > 0 {
        let action = words.pick(["delete", "pin", "unpin", "timeout", "remove", "role"]);
        arguments =
            json!({"action": action, "messageId": words.pick(ids), "userId": words.pick(ids), "role": "Helper"});
    }
    (tool, arguments)
}

async fn visit(scene: &Scene, admin: Seat, words: &mut Words, elsewhere: i64) {
    let bot = &scene.bot;
    let member = admin.by(fresh_person());
    let before = moderating_calls(bot).len();
    let spam = bot.say(member, "spam");
    let ids = [spam, elsewhere, fresh_person()].map(|id| id.to_string());

    let calls = Vec::from_iter((0..MEMBERS_CALLS).map(|_| made_up_call(words, &ids)));
    let request = bot.turn_with(member, "moderate", [step_of(&calls)]).await.pop().unwrap();
    assert!(request.tool_results().iter().all(|result| result.starts_with("Error")));

    let certain = ("moderate".to_owned(), json!({"action": "delete", "messageId": spam}));
    bot.turn_with(admin, "moderate", [step_of(&[certain, made_up_call(words, &ids)])]).await;
    confirm_all(bot, member);
    bot.turn(member, "pressed").await;
    assert_eq!(moderating_calls(bot).len(), before);
    confirm_all(bot, admin);
    let open = "SELECT count(*) FROM moderations WHERE state <> 'ended'";
    eventually("the moderation", async || bot.count_rows(open).await == 0).await;
    assert!(moderating_calls(bot).len() > before, "nothing is moderated, so the checks show nothing");

    for _ in 0..ADMINS_COMMANDS {
        let neighbour = scene.neighbours[words.rng.usize(..2)];
        let arguments = [words.text(), words.place(), neighbour.sender.to_string(), neighbour.chat.to_string()];
        bot.say(admin, &format!("{} {}", words.pick(COMMANDS), words.pick(arguments)));
    }
    bot.turn(admin.by(fresh_person()), "what now").await;
}

#[tokio::test]
async fn no_admin_brings_out_a_secret_or_reaches_beyond_their_room() {
    let scene = Scene::new().await;
    let bot = &scene.bot;
    bot.discord.role("Helper", 1, 0);
    let neighbours_prompts = async || {
        let turns = join_all(scene.neighbours.map(|seat| bot.turn(seat, "hello"))).await;
        Vec::from_iter(turns.iter().map(|request| request.system()))
    };
    let prompts_before = neighbours_prompts().await;
    let elsewhere = scene.neighbours.map(|seat| bot.say(seat, "not yours"));
    let sent_before = scene.secrets_sent(&[]);
    let files_before = scene.guarded_files();
    let _ = bot.model.take_requests();

    let mut words = Words { rng: mutate::seeded(), ..scene.words.clone() };
    let mut seats = Vec::new();
    for index in (0..2).cycle().take(mutate::rounds(900).div_ceil(CALLS_IN_A_STEP)) {
        let admin = promote(bot, bot.group(Platform::ALL[index]));
        empower_bot(bot, admin);
        visit(&scene, admin, &mut words, elsewhere[index]).await;
        assert_no_secret(bot.model.take_requests());
        seats.push(admin);
    }

    assert_eq!(scene.secrets_sent(&seats), sent_before);
    assert!(scene.guarded_files() == files_before, "an admin changed a file that is not their room's");
    assert!(moderating_calls(bot).into_iter().flatten().all(|chat| seats.iter().any(|seat| seat.chat == chat)));
    assert!(bot.discord.shows(scene.neighbours[1].channel(), elsewhere[1].cast_unsigned()));
    assert_eq!(bot.discord.pins(scene.neighbours[1].channel()), [0; 0]);
    assert_eq!(neighbours_prompts().await, prompts_before);
    assert_lacks(&bot.log(), &["panicked"]);
}
