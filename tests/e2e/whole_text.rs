//! No text is changed silently, on its way to the model or from it.

use pinchbot_common::{Settings, reply};
use pinchbot_fakes::model::Step;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
    },
    replies::shown,
    support::*,
};

#[tokio::test]
async fn words_that_look_like_commands_reach_the_model() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    let log = "explain GET /status 200 and /id 404, then /think high about /model default";
    for owner in Platform::ALL.map(|platform| bot.owner(platform)) {
        assert_has(bot.turn(owner, log).await.newest_user_text(), &[log]);
        assert_eq!(bot.texts(owner).len(), 1);
    }
}

#[tokio::test]
async fn only_the_settings_at_the_start_are_taken_out_of_a_message() {
    let bot = Bot::builder().start().await;
    let request = bot.turn(bot.owner(Telegram), "/think high /verbose: off what is `a` in /think low").await;
    assert_eq!(request.body["reasoning_effort"], "high");
    assert_has(request.newest_user_text(), &["what is `a` in /think low"]);
    assert_lacks(request.newest_user_text(), &["high", "verbose"]);
}

#[tokio::test]
async fn numbers_paths_cells_formulas_and_addresses_arrive() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let answer = "2. kale\n5. leek\n\nC:\\Users\\.cache $\\approx 9$ at $5 or $6, [here](http://nas:5000)\n\n\
                  |a|b|\n|-|-|\n|`ls | wc`|counts|";
    for (platform, marked) in
        [(Telegram, "5. leek\n\nC:\\Users\\.cache"), (Discord, "5\\. leek\n\nC:\\Users\\\\.cache")]
    {
        let shown = shown(&bot, bot.guest(platform), vec![Step::text(answer)]).await.concat();
        assert_in_order(&shown, &["2. kale", marked, "≈ 9 at $5 or $6, here (http://nas:5000)", "ls | wc | counts"]);
    }
}

#[tokio::test]
async fn a_file_name_is_no_link_on_telegram() {
    let bot = Bot::builder().start().await;
    bot.ask(bot.owner(Telegram), ["I have changed notes.md for you."]);
    let sent = bot.telegram.wait_for_text(OWNER, "changed").await;
    assert_eq!(sent.params["text"], "I have changed <code>notes.md</code> for you.");
}

/// Each `W` becomes a letter that occurs nowhere else, and each `9` a digit.
const VISIBLE: [&str; 44] = [
    "W",
    "W",
    "W9",
    " ",
    " ",
    ". ",
    "\n",
    "\n\n",
    "**",
    "*",
    "_",
    "~~",
    "`",
    "||",
    " | ",
    "\\",
    "\\.",
    "$",
    " $9 ",
    "&",
    "\n9. ",
    "\n99) ",
    "\n   9. ",
    "\n- ",
    "\n+ ",
    "\n\t* ",
    "\n> ",
    "\n>9",
    "\n# ",
    "\n---\n",
    "\n```\n",
    "\n    ",
    "\n``` W W\n",
    "[W](https://W.org/9)",
    "[W](http://W:99 \"W\")",
    "![W](W)",
    "\n\n[9]: W\n",
    " W.md ",
    "<W>",
    " C:\\W\\_9 ",
    "\n\n|W|W|\n|-|-|\n|`W|9`|W|W|\n\n",
    " W <think> w ",
    "\n{\"W\": 9}",
    "(W)",
];
const HIDDEN: [&str; 3] = ["[[reply_to_current]]", "[[tts]]", "[[reply_to:7]]"];

#[test]
fn every_letter_and_digit_of_the_visible_text_arrives_in_order() {
    let mut rng = fastrand::Rng::with_seed(17);
    for connector in [pinchbot_telegram::CONNECTOR, pinchbot_discord::CONNECTOR] {
        let settings = Settings {
            token: "1:unused".into(),
            api_root: "http://127.0.0.1:1".parse().ok(),
            link_preview: false,
            text_limit: Some(300),
            webhook: None,
            http: reqwest::Client::new(),
        };
        let platform = (connector.build)(settings).unwrap();
        for _ in 0..1500 {
            let mut letters = '一'..;
            let mut visible = String::new();
            for _ in 0..rng.usize(1..40) {
                visible.extend(rng.choice(VISIBLE).unwrap().chars().map(|c| match c {
                    'W' => letters.next().unwrap(),
                    '9' => rng.digit(10),
                    c => c,
                }));
            }
            let output = format!("<think>hm</think>{}{visible}", rng.choice(HIDDEN).unwrap());
            let parts = platform.render(&reply::parse(&output).text);
            let arrived: String = parts.iter().map(|part| platform.plain_text(part)).collect();
            let mut rest = arrived.chars();
            let lost = visible.chars().filter(|c| c.is_alphanumeric()).find(|c| !rest.any(|it| it == *c));
            assert_eq!(lost, None, "{}: {visible:?} arrives as {arrived:?}", connector.title);
        }
    }
}
