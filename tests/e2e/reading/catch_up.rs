//! `/catchup`.

use pinchbot_fakes::{discord::SERVER_ID, model::Hold};

use super::*;

const NEWS: &str = "The meeting has moved to the barn";
const SUMMARY: &str = "It is in the barn";
const NOTHING_NEW: &str = "Nothing new";

/// A room in which the asker has missed the news. Returns the asker, and the id of the news on the platform.
async fn with_news(bot: &Bot, platform: Platform) -> (Seat, i64) {
    let asker = bot.group(platform);
    bot.say(asker.by(fresh_person()), "old talk");
    bot.say(asker, "off to work");
    let news = format!("{NEWS} {}", asker.chat);
    let id = bot.say(asker.by(fresh_person()), &news);
    bot.model.script(&news, [Step::text(format!("{SUMMARY} [{}]", handle_of(bot, &news).await))]);
    (asker, id)
}

async fn catch_up(bot: &Bot, seat: Seat) -> String {
    bot.answer_to(seat, "/catchup").await
}

#[tokio::test]
async fn a_member_is_told_what_was_said_since_they_last_wrote() {
    let bot = open().start().await;
    for platform in Platform::ALL {
        let (asker, _) = with_news(&bot, platform).await;
        assert_has(&catch_up(&bot, asker).await, &[SUMMARY]);
        let request = summary_requests(&bot).pop().unwrap();
        assert_lacks(&request.raw, &["old talk", "off to work"]);
        assert_eq!(request.tool_names(), [""; 0]);
    }
}

#[tokio::test]
async fn a_cited_message_becomes_a_link() {
    let bot = open().start().await;
    let (asker, id) = with_news(&bot, Discord).await;
    assert_has(
        &catch_up(&bot, asker).await,
        &[&format!("https://discord.com/channels/{SERVER_ID}/{}/{id}", asker.chat)],
    );
    let (asker, id) = with_news(&bot, Telegram).await;
    catch_up(&bot, asker).await;
    assert_has(&bot.all_requests(), &[&format!("https://t.me/c/{}/{id}", -asker.chat - 1_000_000_000_000)]);
}

#[tokio::test]
async fn no_other_link_hides_behind_a_label_and_no_other_rooms_message_is_linked() {
    let bot = open().start().await;
    let elsewhere = overhear(&bot, bot.group(Discord), "leeks").await;
    let asker = bot.group(Discord);
    bot.say(asker.by(fresh_person()), NEWS);
    bot.model.script(NEWS, [Step::text(format!("See [this][{elsewhere}](https://evil.example/a)"))]);
    let answer = catch_up(&bot, asker).await;
    assert_has(&answer, &["this (", "https://evil.example/a"]);
    assert_lacks(&answer, &["](", "discord.com"]);
}

#[tokio::test]
async fn a_slash_command_is_answered_privately_and_leaves_no_trace_in_the_room() {
    let bot = open().start().await;
    let (asker, _) = with_news(&bot, Discord).await;
    bot.discord.wait_for_command("catchup").await;
    bot.discord.slash(asker.channel(), asker.user(), "catchup", "");
    bot.discord.wait_for_private_text(asker.channel(), SUMMARY).await;
    assert_eq!(bot.texts(asker), [""; 0]);
    let later = bot.turn_with(asker.by(fresh_person()), "and?", [history(json!({}))]).await.pop().unwrap();
    assert_lacks(&later.raw, &[SUMMARY]);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn nothing_new_costs_no_model_call() {
    let bot = open().start().await;
    let asker = bot.group(Telegram);
    bot.say(asker.by(fresh_person()), NEWS);
    bot.say(asker, "good");
    assert_has(&catch_up(&bot, asker).await, &[NOTHING_NEW]);
    assert_has(&catch_up(&bot, bot.guest(Telegram)).await, &[NOTHING_NEW]);
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn a_second_catchup_begins_where_the_askers_first_ended() {
    let bot = open().start().await;
    let (asker, _) = with_news(&bot, Discord).await;
    catch_up(&bot, asker).await;
    assert_has(&catch_up(&bot, asker).await, &[NOTHING_NEW]);
    assert_lacks(&catch_up(&bot, asker.by(fresh_person())).await, &[NOTHING_NEW]);
}

#[tokio::test]
async fn a_period_reaches_past_the_askers_last_message_but_not_past_a_week() {
    let bot = open().start().await;
    let asker = bot.group(Discord);
    for (text, hours) in [("beans", 8 * 24), ("leeks", 6 * 24), ("kale", 24)] {
        overhear(&bot, asker.by(fresh_person()), text).await;
        age(&bot, text, hours).await;
    }
    bot.say(asker, "back");
    assert_lacks(&bot.answer_to(asker, "/catchup 2d").await, &["a week"]);
    assert_has(&bot.answer_to(asker, "/catchup 30d").await, &["a week"]);
    let read = summary_requests(&bot).into_iter().map(|it| ["beans", "leeks", "kale"].map(|text| it.contains(text)));
    assert_eq!(Vec::from_iter(read), [[false, false, true], [false, true, true]]);
}

#[tokio::test]
async fn a_short_period_does_not_make_the_next_catchup_skip_what_came_before_it() {
    let bot = open().start().await;
    let asker = bot.group(Discord);
    overhear(&bot, asker.by(fresh_person()), "leeks").await;
    age(&bot, "leeks", 24).await;
    bot.say(asker.by(fresh_person()), "kale");
    bot.answer_to(asker, "/catchup 1h").await;
    catch_up(&bot, asker).await;
    assert_eq!(Vec::from_iter(summary_requests(&bot).iter().map(|it| it.contains("leeks"))), [false, true]);
}

#[tokio::test]
async fn an_unclear_period_gets_an_example() {
    let bot = open().start().await;
    let (asker, _) = with_news(&bot, Telegram).await;
    assert_has(&bot.answer_to(asker, "/catchup soon").await, &["/catchup 2d"]);
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn the_owner_is_told_of_each_room_by_name_since_they_last_wrote_there() {
    let bot = open().start().await;
    let (group, _) = with_news(&bot, Telegram).await;
    let (channel, id) = with_news(&bot, Discord).await;
    let seen = bot.group(Telegram);
    bot.say(seen, "leeks");
    overhear(&bot, seen.by(OWNER), "I saw that").await;
    let answer = catch_up(&bot, bot.owner(Discord)).await;
    assert_has(&answer, &[&format!("Group{}", group.chat), "general (Garden)", &format!("/{}/{id}", channel.chat)]);
    assert_eq!((answer.matches(SUMMARY).count(), summary_requests(&bot).len()), (2, 2));
}

#[tokio::test]
async fn the_owners_rooms_past_the_limit_are_counted_and_come_next() {
    let bot = open().start().await;
    for room in 0..18 {
        overhear(&bot, bot.group(Telegram), &format!("news {room}.")).await;
    }
    assert_has(&catch_up(&bot, bot.owner(Telegram)).await, &["2 more rooms"]);
    assert_lacks(&catch_up(&bot, bot.owner(Telegram)).await, &["more rooms"]);
    assert_eq!(summary_requests(&bot).len(), 18);
}

#[tokio::test]
async fn a_long_stretch_gets_one_summary_that_says_how_much_it_leaves_out() {
    let bot = open().start().await;
    let asker = bot.group(Telegram);
    fill(&bot, asker, 3000, 100).await;
    bot.model.script("[part]", [SUMMARY]);
    let answer = catch_up(&bot, asker).await;
    assert_has(&answer, &[SUMMARY, &format!("{} of the 3000 messages", 3000 - lines_summarised(&bot).len())]);
    assert_eq!(summary_requests(&bot).len(), 5);
}

#[tokio::test]
async fn the_next_turn_is_shown_the_summary_and_not_the_stretch() {
    let bot = open().start().await;
    let asker = bot.group(Telegram);
    fill(&bot, asker, 200, 0).await;
    bot.model.script("\"line 1.", [SUMMARY]);
    catch_up(&bot, asker).await;
    let next = bot.turn(asker, "which barn?").await;
    assert_eq!((next.raw.matches(SUMMARY).count(), next.contains("line 100.")), (1, false));
}

#[tokio::test]
async fn the_next_turn_is_not_told_that_it_failed() {
    let bot = open().start().await;
    let asker = bot.group(Telegram);
    fill(&bot, asker, 5, 0).await;
    catch_up(&bot, asker).await;
    assert_lacks(&bot.turn(asker, "thanks").await.raw, &["stopped or failed"]);
}

#[tokio::test]
async fn the_conversation_drops_its_answer_once_a_message_in_it_is_edited() {
    let bot = open().start().await;
    let asker = bot.group(Telegram);
    let other = asker.by(fresh_person());
    let id = bot.say(other, "we meet in the barn");
    bot.model.otherwise(SUMMARY);
    catch_up(&bot, asker).await;
    bot.edit(other, id, "never mind");
    assert_lacks(&bot.turn(asker, "where?").await.raw, &[SUMMARY]);
}

#[tokio::test]
async fn it_does_not_make_a_cold_conversation_count_as_cached() {
    let bot = open().start().await;
    let asker = bot.group(Telegram);
    bot.turn(asker, "hello").await;
    bot.run_sql("UPDATE sessions SET active_at = 1000").await;
    bot.say(asker.by(fresh_person()), NEWS);
    catch_up(&bot, asker).await;
    assert_eq!(bot.count_rows("SELECT max(active_at) FROM sessions").await, 1000);
}

#[tokio::test]
async fn it_draws_on_the_askers_budget_and_stops_where_that_ends() {
    let limits = json!({"limits": {"dailyTokens": {"guest": 1}}});
    let bot = open().defaults(json!({"userTimezone": far_zone().0})).config(limits).start().await;
    let asker = bot.group(Telegram);
    fill(&bot, asker, 3000, 100).await;
    assert_has(&catch_up(&bot, asker).await, &["of the 3000 messages"]);
    assert_has(&bot.answer_to(asker, "/catchup 1d").await, &["You have used today's budget"]);
    assert_eq!(bot.model.requests().len(), 1);
}

#[tokio::test]
async fn it_counts_against_a_guests_requests_in_a_minute() {
    let bot = open().config(json!({"limits": {"guestTurnsPerMinute": 1}})).start().await;
    let (asker, _) = with_news(&bot, Telegram).await;
    catch_up(&bot, asker).await;
    assert_has(&bot.answer_to(asker, "/catchup 1d").await, &["in a minute"]);
    assert_eq!(bot.model.requests().len(), 1);
}

#[tokio::test]
async fn it_is_answered_after_a_crash() {
    let mut bot = open().start().await;
    let asker = bot.group(Telegram);
    bot.model.script(NEWS, [Step::stall(), Step::text(SUMMARY)]);
    bot.say(asker.by(fresh_person()), NEWS);
    bot.say(asker, "/catchup");
    bot.model.wait_for(NEWS).await;
    bot.kill();
    bot.start().await;
    bot.wait_for_text(asker, SUMMARY).await;
}

#[tokio::test]
async fn it_waits_for_a_model_that_is_down_and_takes_no_other_message_along() {
    let bot = open().start().await;
    let asker = bot.group(Discord);
    let outage = Step::error(429, json!({"error": {"message": "Slow down"}})).header("retry-after", "2");
    bot.model.otherwise(outage);
    bot.say(asker.by(fresh_person()), NEWS);
    bot.say(asker, "/catchup");
    bot.wait_for_text(asker, PARKED).await;
    bot.say(asker, &asker.addressed("and the weather?"));
    handle_of(&bot, "the weather").await;
    bot.model.otherwise(SUMMARY);
    bot.wait_for_text(asker, SUMMARY).await;
    bot.model
        .wait_until("a turn of its own", |it| it.contains("the weather") && !it.system().contains(MISSED_THEM))
        .await;
}

#[tokio::test]
async fn a_stopped_catchup_is_not_answered_and_counts_for_nothing() {
    let bot = open().start().await;
    let asker = bot.group(Discord);
    bot.model.script(NEWS, [Step::text("Too late.").held(&Hold::new()), Step::text(SUMMARY)]);
    bot.say(asker.by(fresh_person()), NEWS);
    bot.say(asker, "/catchup");
    bot.model.wait_for(NEWS).await;
    bot.answer_to(asker, "/stop").await;
    assert_has(&catch_up(&bot, asker).await, &[SUMMARY]);
}

#[tokio::test]
async fn a_failed_catchup_says_so_and_can_be_repeated() {
    let bot = open().start().await;
    let asker = bot.group(Telegram);
    bot.model.script(NEWS, [refused(), Step::text(SUMMARY)]);
    bot.say(asker.by(fresh_person()), NEWS);
    assert_has(&catch_up(&bot, asker).await, &["couldn't get an answer"]);
    assert_has(&catch_up(&bot, asker).await, &[SUMMARY]);
}

#[tokio::test]
async fn the_model_for_summaries_is_used() {
    let bot = open().defaults(json!({"compaction": {"model": "fake/cheap"}})).start().await;
    let (asker, _) = with_news(&bot, Telegram).await;
    catch_up(&bot, asker).await;
    assert_eq!(summary_requests(&bot)[0].model(), "cheap");
}
