//! `image_generate`: who has it, what it sends where, and who pays.

use pinchbot_fakes::model::{DRAWN, DRAWN_TOKENS, Drawing, Hold, KEY, Picture, Protocol};

use super::{
    picture_files::{in_room, send_photo},
    *,
};
use crate::harness::{eventually, media::picture};

const TOOL: &str = "image_generate";
const QUESTION: &str = "to make a picture?";
/// Each provider by its name alone, with its default model and what it is sent for a wide picture.
const PROVIDERS: [(&str, &str, &str); 2] =
    [("openai", "gpt-image-2.6-flare", "1536x1024"), ("google", "gemini-nano-banana-2.1", "3:2")];

fn draw(prompt: &str) -> Step {
    Step::call(TOOL, json!({"prompt": prompt}))
}

fn redraw(paths: &[&str]) -> Step {
    Step::call(TOOL, json!({"prompt": "Add a hat", "images": paths}))
}

#[track_caller]
fn path_in(result: &str) -> &str {
    result.split_once("MEDIA:").unwrap_or_else(|| panic!("nothing was made: {result}")).1
}

/// A bot whose `openai` and `google` are the fake.
async fn with_models(builder: Builder, choice: Value) -> Bot {
    let builder = builder.defaults(json!({"imageGenerationModel": choice, "userTimezone": far_zone().0}));
    let mut bot = builder.build().await;
    let providers = json!({"openai": bot.model.provider(Protocol::Responses), "google": bot.model.gemini_provider()});
    bot.configure(json!({"models": {"providers": providers}}));
    bot.start().await;
    bot
}

async fn in_a_granted_group(builder: Builder) -> (Bot, Seat) {
    let group = member_of(fresh_group());
    (with_models(builder.config(granting(group.chat, &[TOOL])), "openai".into()).await, group)
}

/// The calls and the output tokens that the usage figures have for pictures.
async fn billed(bot: &Bot) -> (i64, i64) {
    let of_pictures = "chat LIKE 'main:%' AND model NOT LIKE 'fake/%'";
    let sum = |column| format!("SELECT CAST(coalesce(sum({column}), 0) AS BIGINT) FROM usage WHERE {of_pictures}");
    (bot.count_rows(&sum("calls")).await, bot.count_rows(&sum("output")).await)
}

#[tokio::test]
async fn either_provider_makes_a_picture_that_the_chat_is_sent() {
    for (provider, model, shape) in PROVIDERS {
        let bot = with_models(Bot::builder(), provider.into()).await;
        let owner = bot.owner(Telegram);
        let [result] =
            bot.results_of(owner, [Step::call(TOOL, json!({"prompt": "A crab", "aspectRatio": "3:2"}))]).await;
        let expected = Drawing { model: model.into(), prompt: "A crab".into(), originals: vec![], shape: shape.into() };
        assert_eq!(bot.model.drawings(), [expected]);
        bot.ask(owner, [Step::text(format!("MEDIA:{}", path_in(&result)))]);
        bot.telegram.wait_for_calls("sendPhoto", 1).await;
        assert_eq!(bot.wait_for_shown(owner, 2).await[1].file.as_deref(), Some(DRAWN));
    }
}

#[tokio::test]
async fn either_provider_edits_one_picture_or_several() {
    let originals = [picture(3, 3), DRAWN.into()].map(|bytes| Picture { media_type: "image/png".into(), bytes });
    for (provider, ..) in PROVIDERS {
        let bot = with_models(Bot::builder(), provider.into()).await;
        let owner = bot.owner(Telegram);
        bot.write("workspace/cat.png", picture(3, 3));
        let [first] = bot.results_of(owner, [redraw(&["cat.png"])]).await;
        let [second] = bot.results_of(owner, [redraw(&["cat.png", path_in(&first)])]).await;
        assert_ne!(path_in(&first), path_in(&second));
        assert_eq!(
            Vec::from_iter(bot.model.drawings().into_iter().map(|it| it.originals)),
            [&originals[..1], &originals]
        );
    }
}

#[tokio::test]
async fn another_openai_style_server_is_asked_for_the_picture_itself() {
    let bot = with_models(Bot::builder(), "fake/flux".into()).await;
    let [result] = bot.results_of(bot.owner(Telegram), [draw("A crab")]).await;
    assert_eq!(std::fs::read(bot.path("workspace").join(path_in(&result))).unwrap(), DRAWN);
}

#[tokio::test]
async fn a_providers_key_alone_adds_nothing_to_the_prompt() {
    let bot = with_models(Bot::builder(), Value::Null).await;
    assert_lacks(&bot.turn(bot.owner(Telegram), "hi").await.raw, &[TOOL]);
    assert_has(&bot.cli(&["tools"]).await.success(), &["not set up: agents.defaults.imageGenerationModel"]);
}

#[tokio::test]
async fn the_owner_is_only_told_its_name_and_a_room_has_it_only_by_grant() {
    let (bot, granted) = in_a_granted_group(Bot::builder()).await;
    let mut offers = Vec::new();
    for seat in [bot.owner(Telegram), granted, bot.group(Telegram)] {
        let request = bot.turn(seat, "hi").await;
        offers.push((request.tool_names().contains(&TOOL), request.listed_tools().contains(&TOOL)));
    }
    assert_eq!(offers, [(true, false), (true, true), (false, false)]);
}

#[tokio::test]
async fn a_room_edits_its_own_photo_unasked_and_no_other_chats() {
    let (bot, group) = in_a_granted_group(Bot::builder()).await;
    let owners = send_photo(&bot, bot.owner(Telegram), picture(5, 5)).await;
    let own = send_photo(&bot, group, picture(3, 3)).await;
    let outside = format!("../../workspace/{owners}");
    let whole = bot.path("workspace").join(&owners).display().to_string();
    let [first, second, edited] =
        bot.results_of(group, [redraw(&[&outside]), redraw(&[&whole]), redraw(&[&own])]).await;
    [first, second].iter().for_each(|result| assert_has(result, &["outside the files"]));
    assert!(bot.path(&in_room(group, path_in(&edited))).exists());
    let sent = bot.model.drawings().into_iter().flat_map(|it| it.originals).map(|it| it.bytes);
    assert_eq!(Vec::from_iter(sent), [picture(3, 3)]);
}

#[tokio::test]
async fn forget_me_erases_what_someone_else_had_made_of_their_photo() {
    let (bot, ann) = in_a_granted_group(Bot::builder()).await;
    let photo = send_photo(&bot, ann, picture(3, 3)).await;
    let [result] = bot.results_of(ann.by(fresh_person()), [redraw(&[&photo])]).await;
    let made = bot.path(&in_room(ann, path_in(&result)));
    assert!(made.exists());
    bot.answer_to(ann, "/forget me").await;
    assert!(!made.exists());
}

#[tokio::test]
async fn privacy_names_the_provider_only_where_the_tool_is() {
    let (bot, granted) = in_a_granted_group(Bot::builder()).await;
    assert_has(&bot.answer_to(granted, "/privacy").await, &["photos for it to: openai"]);
    assert_lacks(&bot.answer_to(bot.group(Telegram), "/privacy").await, &["edit a picture"]);
}

#[tokio::test]
async fn after_outside_text_nothing_is_sent_until_the_owner_has_seen_it() {
    for (word, pictures) in [("deny", 0), ("yes", 1)] {
        let bot = with_models(Bot::builder(), "google".into()).await;
        let owner = bot.owner(Telegram);
        let path = send_photo(&bot, owner, picture(3, 3)).await;
        let asked = Asked::about(&bot, owner, redraw(&[&path]), QUESTION).await;
        assert_has(&asked.question, &["google/gemini", &path, "Add a hat"]);
        assert_eq!(bot.model.drawings(), []);
        asked.answer(&bot, word).await;
        assert_eq!((bot.model.drawings().len(), billed(&bot).await.0), (pictures, pictures as i64));
    }
}

#[tokio::test]
async fn always_covers_the_later_pictures() {
    let bot = with_models(Bot::builder(), "openai".into()).await;
    let owner = bot.owner(Telegram);
    let path = send_photo(&bot, owner, picture(3, 3)).await;
    Asked::about(&bot, owner, redraw(&[&path]), QUESTION).await.answer(&bot, "always").await;
    bot.results_of(owner, [draw("A crab")]).await;
    assert_eq!((bot.model.drawings().len(), bot.count(owner, QUESTION)), (2, 1));
}

#[tokio::test]
async fn a_call_that_cannot_work_gets_a_reason_and_sends_nothing() {
    let bot = with_models(Bot::builder(), "openai".into()).await;
    bot.write("workspace/key.png", [picture(3, 3), KEY.into()].concat());
    bot.write("workspace/torn.png", &picture(3, 3)[..20]);
    let cases = [
        (draw(" "), "1 to 8000 characters"),
        (draw(KEY), "keys or tokens"),
        (redraw(&["key.png"]), "keys or tokens"),
        (redraw(&["MEMORY.md"]), "MEMORY.md: it is not a JPEG"),
        (redraw(&["torn.png"]), "torn.png: it is damaged"),
        (redraw(&["received/1-photo.jpg"]), "expires"),
        (redraw(&["key.png"; 6]), "5 pictures at most"),
    ];
    let results = bot.results_of(bot.owner(Telegram), cases.clone().map(|(call, _)| call)).await;
    results.iter().zip(cases).for_each(|(result, (_, why))| assert_has(result, &["Error", why]));
    assert_eq!(bot.model.drawings(), []);
}

#[tokio::test]
async fn a_fallback_is_asked_after_a_failure_but_not_after_a_refusal() {
    let bot = with_models(Bot::builder(), json!({"primary": "openai", "fallbacks": ["google"]})).await;
    let owner = bot.owner(Telegram);
    bot.model.fail_drawing(503, "busy");
    let [made] = bot.results_of(owner, [draw("A crab")]).await;
    bot.model.fail_drawing(400, json!({"error": {"code": "moderation_blocked", "message": "Rejected."}}));
    let [declined] = bot.results_of(owner, [draw("A film star")]).await;
    assert_has(&made, &["MEDIA:"]);
    assert_has(&declined, &["safety rules"]);
    let asked = Vec::from_iter(bot.model.drawings().into_iter().map(|it| it.model));
    assert_eq!(asked, [0, 1, 0].map(|index| PROVIDERS[index].1));
}

#[tokio::test]
async fn an_attempt_is_billed_wherever_the_provider_may_have_worked_on_it() {
    let blocked =
        json!({"candidates": [{"finishReason": "IMAGE_SAFETY"}], "usageMetadata": {"thoughtsTokenCount": 70}});
    let cases = [
        ("openai", 429, json!({"error": {"message": "Slow down"}}), "rate limited", (0, 0)),
        ("openai", 504, json!("no answer"), "unavailable", (1, 1500)),
        ("openai", 400, json!({"error": {"code": "moderation_blocked"}}), "declined", (1, 1500)),
        ("openai", 200, json!({"data": [{"url": "/made.png"}]}), "an address came back", (1, 1500)),
        ("openai", 200, json!({"data": [{"b64_json": "AAAA"}]}), "not a picture", (1, 1500)),
        ("google", 200, blocked, "declined: IMAGE_SAFETY", (1, 70)),
    ];
    for (provider, status, body, told, expected) in cases {
        let bot = with_models(Bot::builder(), provider.into()).await;
        bot.model.fail_drawing(status, body);
        let [result] = bot.results_of(bot.owner(Telegram), [draw("A crab")]).await;
        assert_has(&result, &["Error", told]);
        assert_eq!((billed(&bot).await, bot.model.drawings().len()), (expected, 1), "{told}");
    }
}

#[tokio::test]
async fn a_picture_that_is_stopped_is_still_billed() {
    let bot = with_models(Bot::builder(), "openai".into()).await;
    let owner = bot.owner(Telegram);
    bot.model.hold_drawings(&Hold::new());
    bot.ask(owner, [draw("A crab")]);
    eventually("the request", async || bot.model.drawings().len() == 1).await;
    bot.say(owner, "/stop");
    eventually("the bill", async || billed(&bot).await == (1, 1500)).await;
}

#[tokio::test]
async fn a_guests_budget_stops_their_pictures_within_a_step_and_no_one_elses() {
    let limits = json!({"limits": {"dailyTokens": {"guest": DRAWN_TOKENS * 10}}});
    let (bot, guest) = in_a_granted_group(Bot::builder().config(limits)).await;
    bot.ask(guest, [draw("A crab").and_call(TOOL, json!({"prompt": "A lobster"}))]);
    bot.wait_for_text(guest, "You have used today's budget").await;
    assert_eq!(billed(&bot).await, (1, DRAWN_TOKENS as i64));
    let [result] = bot.results_of(guest.by(OWNER), [draw("A shrimp")]).await;
    assert_has(&result, &["MEDIA:"]);
}

#[tokio::test]
async fn a_picture_counts_against_a_budget_in_dollars_at_its_list_price() {
    let models = json!([{"id": crate::harness::MODEL, "cost": {"input": 1e-6, "output": 1e-6}}]);
    let config =
        json!({"limits": {"dailyDollars": {"guest": 0.05}}, "models": {"providers": {"fake": {"models": models}}}});
    let (bot, guest) = in_a_granted_group(Bot::builder().config(config)).await;
    bot.ask(guest, ["A crab", "A lobster", "A shrimp"].map(draw));
    bot.wait_for_text(guest, "You have used today's budget").await;
    assert_eq!(bot.model.drawings().len(), 2, "each costs about three cents");
}

#[tokio::test]
async fn a_room_is_not_told_what_a_provider_says_of_the_owners_account() {
    let (bot, group) = in_a_granted_group(Bot::builder()).await;
    bot.model.fail_drawing(403, json!({"error": {"message": "org-of-sam must be verified"}}));
    let [result] = bot.results_of(group, [draw("A crab")]).await;
    assert_has(&result, &["the owner must see to it"]);
    assert_lacks(&result, &["org-of-sam"]);
    bot.wait_for_log("org-of-sam").await;
}

#[tokio::test]
async fn a_provider_with_no_model_for_pictures_stops_the_start() {
    let bot = Bot::builder().defaults(json!({"imageGenerationModel": "fake"})).build().await;
    assert_has(&bot.cli(&["run"]).await.failure(), &["imageGenerationModel", "provider/model"]);
}
