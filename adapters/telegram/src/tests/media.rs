use pinchbot_common::{Attachment, FileKind, Untrusted};
use pinchbot_fakes::telegram::{DOWNLOAD, chat};
use serde_json::{Value, json};

use super::{ANN, World, typed};

#[tokio::test]
async fn a_photo_is_taken_in_the_smallest_size_that_is_large_enough() {
    let world = World::listening().await;
    let cases: [(&[u32], &str); 3] = [(&[90, 800, 2560, 1280], "1280"), (&[800, 320], "800"), (&[1279, 1600], "1600")];
    for (sides, chosen) in cases {
        let sizes = sides.iter().map(|side| json!({"file_id": side.to_string(), "width": side / 2, "height": side}));
        let content = world.hear(world.telegram.message(ANN, ANN, "").media("photo", sizes.collect())).await.content;
        let expected = Attachment { kind: FileKind::Photo, name: None, bytes: None, source: chosen.into() };
        assert_eq!((content.attachments, content.described), (vec![expected], None));
    }
}

#[tokio::test]
async fn each_kind_of_file_is_one_attachment_and_none_is_fetched_unasked() {
    let world = World::listening().await;
    let file = json!({"file_id": "f", "file_name": "../a.bin", "file_size": 3});
    let message = |field| world.telegram.message(ANN, ANN, "").media(field, file.clone());
    let cases = [
        (message("document"), FileKind::Document),
        (message("voice"), FileKind::Voice),
        (message("audio"), FileKind::Audio),
        (message("video"), FileKind::Video),
        (message("video_note"), FileKind::Video),
        (message("animation").media("document", file.clone()), FileKind::Video),
    ];
    for (draft, kind) in cases {
        let expected = Attachment { kind, name: Some(Untrusted::new("../a.bin")), bytes: Some(3), source: "f".into() };
        assert_eq!(world.hear(draft).await.content.attachments, [expected]);
    }
    assert!(world.telegram.calls("getFile").is_empty() && world.telegram.calls(DOWNLOAD).is_empty());
}

#[tokio::test]
async fn a_sticker_is_a_still_picture_and_its_emoji() {
    let world = World::listening().await;
    let thumbnail = json!({"file_id": "thumb"});
    let cases = [
        (json!({"file_id": "s", "emoji": "🦀", "thumbnail": thumbnail}), Some("s"), "sticker 🦀"),
        (json!({"file_id": "s", "emoji": "🦀", "is_video": true, "thumbnail": thumbnail}), Some("thumb"), "sticker 🦀"),
        (json!({"file_id": "s", "is_animated": true}), None, "sticker"),
    ];
    for (sticker, source, words) in cases {
        let content = world.hear(world.telegram.message(ANN, ANN, "").media("sticker", sticker)).await.content;
        let picture = content.attachments.first().map(|file| (file.kind, file.source.as_str()));
        assert_eq!((picture, typed(&content.described)), (source.map(|id| (FileKind::Photo, id)), Some(words)));
    }
}

#[tokio::test]
async fn what_is_no_file_is_put_into_words() {
    let world = World::listening().await;
    let place = json!({"latitude": 52.52, "longitude": 13.41});
    let items = json!([{"text": "Soup"}, {"text": "\"Pie\""}]);
    let message = |field, value: Value| world.telegram.message(ANN, ANN, "").media(field, value);
    let cases = [
        (message("location", place.clone()), "location 52.52, 13.41"),
        (
            message("venue", json!({"title": "Inn", "address": "1 Way", "location": place})).with("location", place),
            r#"venue "Inn", "1 Way", at 52.52, 13.41"#,
        ),
        (
            message("contact", json!({"first_name": "Bo", "last_name": "Li", "phone_number": "+15550100"})),
            r#"contact "Bo Li", "+15550100""#,
        ),
        (message("poll", json!({"question": "Lunch?", "options": items})), r#"poll "Lunch?": "Soup", "\"Pie\"""#),
        (message("checklist", json!({"title": "Buy", "tasks": items})), r#"checklist "Buy": "Soup", "\"Pie\"""#),
        (message("dice", json!({"emoji": "🎲", "value": 4})), "dice 🎲 showing 4"),
        (message("story", json!({"chat": chat(12), "id": 1})), r#"story by "User12""#),
        (message("game", json!({"title": "Go"})), r#"game "Go""#),
        (message("paid_media", json!({"star_count": 1})), "paid media"),
        (message("poll", json!(7)), "poll"),
    ];
    for (draft, words) in cases {
        assert_eq!(typed(&world.hear(draft).await.content.described), Some(words));
    }
}

#[tokio::test]
async fn the_pieces_of_an_album_share_its_id() {
    let world = World::listening().await;
    let photo = |caption| world.telegram.message(ANN, ANN, caption).photo("a");
    for (draft, album) in [(photo("").album("7"), Some("7")), (photo("hi").album("7"), Some("7")), (photo(""), None)] {
        assert_eq!(world.hear(draft).await.trusted.album.as_deref(), album);
    }
}

#[tokio::test]
async fn a_reply_brings_the_picture_or_place_that_it_is_about() {
    let world = World::listening().await;
    let photo = world.telegram.message(ANN, ANN, "my cat").photo("a").send();
    let content = world.hear(world.telegram.message(ANN, ANN, "which breed?").reply_to(&photo)).await.content;
    assert_eq!(content.quoted_attachments[0].source, photo.json["photo"][0]["file_id"]);
    assert_eq!((typed(&content.quoted), content.attachments.len()), (Some("my cat"), 0));

    let place = world.telegram.message(ANN, ANN, "").media("location", json!({"latitude": 1.5, "longitude": 2})).send();
    let content = world.hear(world.telegram.message(ANN, ANN, "how far?").reply_to(&place)).await.content;
    assert_eq!(typed(&content.quoted), Some("location 1.5, 2"));
}
