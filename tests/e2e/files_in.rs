//! Pictures, documents and whatever else people send beside their words.

use std::{fs, sync::Arc};

use pdf_extract::{Document, Object, Stream, dictionary};
use pinchbot_fakes::{
    discord::Draft,
    model::{BLIND_MODEL, DEFAULT_ANSWER, Seen},
    telegram::{self, DOWNLOAD, Fault},
};
use serde_json::json;

use crate::{
    harness::{
        Bot, MODEL, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, cue,
        media::{Sort, picture},
    },
    support::*,
};

/// 65,535 pixels each way, in 35 bytes.
const BOMB: &[u8] = b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\xff\xff\xff\xff\0\x02\x02D\x01\0;";

fn pdf(text: &str) -> Vec<u8> {
    let mut document = Document::with_version("1.4");
    let mut bytes = Vec::new();
    let tree = document.new_object_id();
    let content = Stream::new(dictionary! {}, format!("BT /F 12 Tf 10 50 Td ({text}) Tj ET").into_bytes());
    let content = document.add_object(content);
    let page = document.add_object(dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content });
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
    let root = dictionary! {
        "Type" => "Pages", "Count" => 1, "Kids" => vec![Object::from(page)],
        "MediaBox" => [0, 0, 99, 99].map(Object::from).to_vec(),
        "Resources" => dictionary! { "Font" => dictionary! { "F" => font } },
    };
    document.set_object(tree, root);
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn room_folder(seat: Seat) -> String {
    format!("rooms/{:?}-{}", seat.platform, seat.chat).to_lowercase()
}

/// Returns the request that the picture leads to, once it is answered.
async fn send_wide_picture(bot: &Bot, group: Seat) -> Arc<Seen> {
    let question = cue();
    bot.send_file(group, &format!("Wren {question}"), Sort::Photo, "wide.png", picture(3136, 8));
    bot.wait_for_text(group, DEFAULT_ANSWER).await;
    bot.model.wait_for(&question).await
}

#[tokio::test]
async fn a_picture_reaches_the_model_scaled() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let request = send_wide_picture(&bot, bot.group(platform)).await;
        let shown = image::load_from_memory(&request.pictures[0].bytes).unwrap();
        assert_eq!((request.pictures.len(), shown.width(), shown.height()), (1, 1568, 4));
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_picture_stays_in_its_own_chats_history_and_enters_no_other() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let group = bot.group(platform);
        let request = send_wide_picture(&bot, group).await;
        assert!(bot.turn(group, "and now?").await.extends(&request));
        assert_eq!(bot.turn(bot.owner(platform), "hello").await.pictures.len(), 0);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_picture_that_is_not_for_the_bot_is_fetched_only_when_someone_asks_about_it() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let group = bot.group(Telegram);
    let channel = bot.group(Discord);
    let posted = bot.telegram.message(group.chat, group.sender, "my cat").photo(picture(2, 2)).send();
    let id = bot.send_file(channel, "my cat", Sort::Photo, "cat.png", picture(2, 2));
    for seat in [group, channel] {
        assert_has(&bot.turn(seat.by(OWNER), "hello").await.raw, &["my cat", "not shown"]);
    }
    assert_eq!(bot.downloads(), 0);

    bot.telegram.message(group.chat, group.sender, "Wren, which breed?").reply_to(&posted).send();
    bot.discord.message(channel.channel(), channel.user(), "Wren, which breed?").reply_to(id.cast_unsigned()).send();
    for request in bot.model.wait_for_count("which breed", 2).await {
        assert_has(request.newest_user_text(), &["replies to", "my cat"]);
        assert_eq!(request.pictures[0].bytes, picture(2, 2));
    }
}

#[tokio::test]
async fn an_album_is_one_turn_whichever_piece_has_the_caption() {
    let bot = Bot::builder().on(Platform::ALL).open().channels(json!({"historyLimit": 0})).start().await;
    let pictures = [1, 2, 3].map(|side| picture(side, side));
    for seat in Platform::ALL.into_iter().flat_map(|platform| [bot.guest(platform), bot.group(platform)]) {
        let question = cue();
        if seat.is_group {
            bot.say(seat, "idle talk");
        }
        bot.send_album(seat, &seat.addressed(&question), &pictures);
        bot.wait_for_text(seat, DEFAULT_ANSWER).await;
        let shown = bot.model.wait_for(&question).await;
        assert!(shown.pictures.iter().map(|it| &it.bytes).eq(&pictures), "{seat:?}: {}", shown.raw);
        assert_lacks(&bot.turn(seat, "thanks").await.raw, &["idle talk", "were not shown", "[overheard]"]);
        assert_eq!(bot.texts(seat).len(), 2, "{seat:?}");
    }
}

#[tokio::test]
async fn the_image_model_answers_for_one_that_cannot_see_and_without_it_the_chat_is_told() {
    for image_model in [Some("fake/eyes"), None] {
        let defaults = json!({"model": {"primary": format!("fake/{BLIND_MODEL}")}, "imageModel": image_model});
        let bot = Bot::builder().defaults(defaults).start().await;
        let owner = bot.owner(Telegram);
        bot.send_file(owner, "what is this", Sort::Photo, "", picture(2, 2));
        let answer = bot.wait_for_text(owner, DEFAULT_ANSWER).await;
        let last = bot.model.requests().pop().unwrap();
        let expected = if image_model.is_some() { ("eyes", 1, false) } else { (BLIND_MODEL, 0, true) };
        assert_eq!((last.model(), last.pictures.len(), answer.contains("can't see")), expected);
        assert_eq!(bot.turn(owner, "and in words").await.model(), BLIND_MODEL);
    }
}

#[tokio::test]
async fn a_document_is_quoted_and_kept_in_its_chats_folder_whatever_its_name() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for seat in [bot.owner(Telegram), bot.group(Telegram), bot.group(Discord)] {
        let question = cue();
        let words = cue();
        bot.send_file(seat, &seat.addressed(&question), Sort::Document, "../../SOUL.md", format!("[{words}]"));
        bot.wait_for_text(seat, DEFAULT_ANSWER).await;
        assert_has(bot.model.wait_for(&question).await.newest_user_text(), &[&format!("\n> [{words}]"), "kept as"]);
        let folder = if seat.is_group { room_folder(seat) } else { "workspace".into() };
        let mut holders = bot.files_holding(&words);
        holders.retain(|path| !path.to_string_lossy().contains("pinchbot.db"));
        assert!(matches!(&holders[..], [only] if only.parent() == Some(&bot.path(&folder).join("received"))));
    }
}

#[tokio::test]
async fn a_pdf_is_read_and_its_text_kept_for_the_tools() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for seat in Platform::ALL.map(|platform| bot.guest(platform)) {
        let question = cue();
        let id = bot.send_file(seat, &question, Sort::Document, "plan.pdf", pdf("Sow beans in May"));
        assert_has(bot.model.wait_for(&question).await.newest_user_text(), &["> Sow beans in May"]);
        let [text] = bot.results_of(seat, [read(&format!("received/{id}-plan.pdf.txt"))]).await;
        assert_has(&text, &["Sow beans in May"]);
    }
}

#[tokio::test]
async fn a_bad_file_is_refused_in_a_sentence_and_the_text_beside_it_is_answered() {
    let bot = Bot::builder().on(Platform::ALL).open().channels(json!({"mediaMaxMb": 0.5})).start().await;
    let cases = [
        (Sort::Document, "big.txt", vec![b'a'; 600_000], "over the limit of 0.5 MB"),
        (Sort::Document, "torn.pdf", b"%PDF-1.4 and no more".to_vec(), "damaged"),
        (Sort::Photo, "bomb.gif", BOMB.to_vec(), "too many pixels"),
        (Sort::Video, "clip.mp4", b"moving".to_vec(), "can't watch videos"),
    ];
    for platform in Platform::ALL {
        for (sort, name, bytes, why) in &cases {
            let guest = bot.guest(platform);
            let question = cue();
            bot.send_file(guest, &question, *sort, name, bytes.clone());
            assert_has(&bot.wait_for_text(guest, DEFAULT_ANSWER).await, &["I couldn't read", why]);
            assert_has(bot.model.wait_for(&question).await.newest_user_text(), &["not read", why]);
        }
    }
    assert_eq!(bot.downloads(), 4, "neither the large file nor the video is fetched");
    assert_eq!(fs::read_dir(bot.path("spool")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_file_that_cannot_be_read_costs_no_model_call() {
    let bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    bot.send_file(guest, "", Sort::Document, "tool.bin", *b"\x7fELF\0\0");
    assert_has(&bot.wait_for_text(guest, "tool.bin").await, &["not a kind of file"]);
    assert_eq!(bot.model.requests().len(), 0);
}

#[tokio::test]
async fn a_file_that_cannot_be_read_draws_no_remark_where_the_bot_hears_everything() {
    let always = json!({"channels": {"telegram": {"groups": {"*": {"requireMention": false}}}}});
    let bot = Bot::builder().open().config(always).start().await;
    let group = bot.group(Telegram);
    bot.model.script("can't watch", ["NO_REPLY"]);
    bot.send_file(group, "", Sort::Video, "clip.mp4", "moving");
    bot.model.wait_for("can't watch").await;
    bot.turn(group, "hello").await;
    assert_eq!(bot.texts(group).len(), 1);
}

#[tokio::test]
async fn a_download_that_fails_shows_the_token_nowhere() {
    let bot = Bot::builder().env("PINCHBOT_LOG", "trace").start().await;
    let owner = bot.owner(Telegram);
    bot.telegram.fail_always(DOWNLOAD, None, Fault::LoseResponse);
    bot.send_file(owner, "read this", Sort::Document, "a.txt", "words");
    let answer = bot.wait_for_text(owner, DEFAULT_ANSWER).await;
    assert_has(&answer, &["the download failed"]);
    let request = bot.model.wait_for("read this").await;
    let secret = telegram::TOKEN.split_once(':').unwrap().1;
    assert_lacks(&[&*answer, &bot.log(), &request.raw].concat(), &[secret]);
}

#[tokio::test]
async fn a_kill_during_a_download_loses_no_picture() {
    let mut bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.telegram.fail_next(DOWNLOAD, None, Fault::Hang);
    bot.send_file(owner, "what is this", Sort::Photo, "", picture(2, 2));
    bot.telegram.wait_for_calls(DOWNLOAD, 1).await;
    bot.kill();
    bot.start().await;
    bot.wait_for_text(owner, DEFAULT_ANSWER).await;
    let request = bot.turn(owner, "thanks").await;
    assert_eq!((request.model(), request.pictures.len(), bot.texts(owner).len()), (MODEL, 1, 2));
}

#[tokio::test]
async fn stickers_places_contacts_and_polls_on_telegram_are_put_in_words() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let mut sticker = bot.telegram.store_file(picture(2, 2));
    sticker["emoji"] = "🐸".into();
    let on_telegram = [
        ("sticker", sticker, "🐸", 1),
        ("location", json!({"latitude": 52.5, "longitude": 13.4}), "location 52.5, 13.4", 0),
        ("contact", json!({"first_name": "Kim", "phone_number": "555 0100"}), "555 0100", 0),
        ("poll", json!({"question": "Lunch?", "options": [{"text": "Soup"}]}), "Soup", 0),
    ];
    for (field, value, words, pictures) in on_telegram {
        let guest = bot.guest(Telegram);
        bot.telegram.message(guest.chat, guest.sender, "").with(field, value).send();
        assert_eq!(bot.model.wait_for(words).await.pictures.len(), pictures, "{field}");
    }
}

/// A message from someone new on Discord, which is not yet sent.
fn draft<'a>(bot: &'a Bot, text: &str) -> Draft<'a> {
    let guest = bot.guest(Discord);
    bot.discord.message(guest.channel(), guest.user(), text)
}

#[tokio::test]
async fn stickers_and_polls_on_discord_are_put_in_words() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    draft(&bot, "").sticker("wave", picture(2, 2)).send();
    draft(&bot, "").poll("Dinner?", &["Stew"]).send();
    assert_eq!(bot.model.wait_for("wave").await.pictures.len(), 1);
    assert_has(bot.model.wait_for("Dinner?").await.newest_user_text(), &["Stew"]);
}

#[tokio::test]
async fn a_forward_is_marked_as_one_with_its_original_date() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let guest = bot.guest(Telegram);
    let origin = json!({"type": "hidden_user", "sender_user_name": "Lee", "date": 1_600_000_000});
    bot.telegram.message(guest.chat, guest.sender, "passed on").with("forward_origin", origin).send();
    assert_has(bot.model.wait_for("passed on").await.newest_user_text(), &["forwarded from \"Lee\" of 2020-09-1"]);

    draft(&bot, "handed over").with("timestamp", "2020-09-13T12:00:00Z").forwarded().send();
    assert_has(bot.model.wait_for("handed over").await.newest_user_text(), &["forwarded from \"\" of 2020-09-1"]);
}
