use std::{fs, path::Path, time::Duration};

use pinchbot_common::{Attachment, Body, Download, FileKind, MessageId, Outgoing, Platform, SendError};
use pinchbot_fakes::telegram::{Bar, DOWNLOAD, Fault, TOKEN};
use tempfile::{NamedTempFile, tempdir};

use super::{ANN, GROUP, QUICK, Timing, World, address, button, closed_port, outgoing};

const MB: u64 = 1024 * 1024;
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Filled up to its size with a hole, which takes no disk.
fn spooled(start: &[u8], size: u64) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, start).unwrap();
    file.as_file().set_len(size).unwrap();
    file
}

fn file(chat: i64, path: &Path, name: &str, kind: FileKind) -> Outgoing {
    Outgoing { body: Body::File { path: path.into(), name: name.into(), kind }, ..outgoing(chat, "") }
}

fn stored(world: &World, bytes: Vec<u8>) -> Attachment {
    let source = world.telegram.store_file(bytes)["file_id"].as_str().unwrap().into();
    Attachment { kind: FileKind::Document, name: None, bytes: None, source }
}

async fn download_error(world: &World, attachment: &Attachment) -> String {
    format!("{:?}", world.adapter.download(attachment).await.err().unwrap())
}

#[tokio::test]
async fn a_file_that_was_sent_to_the_bot_can_be_downloaded() {
    let world = World::official().await;
    world.listen();
    let message = world.telegram.message(ANN, ANN, "").file("document", Some("a.txt"), "beans");
    let attachment = &world.hear(message).await.content.attachments[0];
    let Ok(Download::Response(response)) = world.adapter.download(attachment).await else { panic!("no response") };
    assert_eq!(response.text().await.unwrap(), "beans");
}

#[tokio::test]
async fn a_download_over_twenty_megabytes_is_refused_in_plain_words() {
    let world = World::official().await;
    let claimed = |bytes| Attachment { bytes: Some(bytes), ..stored(&world, vec![1]) };
    assert!(
        download_error(&world, &claimed(20 * MB + 1))
            .await
            .contains("Refused(\"Telegram gives a bot no file over 20 MB")
    );
    assert!(world.telegram.all_calls().is_empty());
    assert!(world.adapter.download(&claimed(20 * MB)).await.is_ok());
    assert!(download_error(&world, &stored(&world, vec![0; 21 << 20])).await.contains("over 20 MB"));
}

#[tokio::test]
async fn only_a_self_hosted_server_may_name_a_local_file() {
    let folder = tempdir().unwrap();
    let hosted = World::new().await;
    let official = World::official().await;
    hosted.telegram.host_locally(folder.path());
    let large = Attachment { bytes: Some(100 * MB), ..stored(&hosted, b"beans".into()) };
    let Ok(Download::Local(path)) = hosted.adapter.download(&large).await else { panic!("no path") };
    assert_eq!(fs::read(path).unwrap(), b"beans");

    official.telegram.host_locally(folder.path());
    assert!(download_error(&official, &stored(&official, vec![1])).await.starts_with("Refused"));
}

#[tokio::test]
async fn a_failed_download_is_classified_without_the_token() {
    let secret = TOKEN.split_once(':').unwrap().1;
    let cases = [
        ("getFile", Fault::Refuse(400, "Bad Request: invalid file_id"), "Refused"),
        ("getFile", Fault::LoseResponse, "Unavailable"),
        (DOWNLOAD, Fault::Refuse(404, "Not Found"), "Refused"),
        (DOWNLOAD, Fault::Refuse(502, TOKEN), "Unavailable"),
        (DOWNLOAD, Fault::Hang, "Unavailable"),
    ];
    for (method, fault, expected) in cases {
        let timing =
            if matches!(fault, Fault::Hang) { Timing { request: Duration::from_millis(200), ..QUICK } } else { QUICK };
        let world = World::with(timing, |_| {}).await;
        world.telegram.fail_next(method, None, fault);
        let error = download_error(&world, &stored(&world, vec![1])).await;
        assert!(error.starts_with(expected) && !error.contains(secret), "{error}");
    }
}

#[tokio::test]
async fn a_transfer_with_a_server_that_is_down_is_unavailable() {
    let secret = TOKEN.split_once(':').unwrap().1;
    let (_port, url) = closed_port();
    let world = World::with(QUICK, |settings| settings.api_root = Some(url)).await;
    let spool = spooled(PNG, 8);
    let errors = [
        download_error(&world, &stored(&world, vec![1])).await,
        format!("{:?}", world.adapter.api.fetch_file("a").await.unwrap_err()),
        format!("{:?}", world.adapter.send(&file(ANN, spool.path(), "a", FileKind::Photo)).await.unwrap_err()),
    ];
    assert!(errors.iter().all(|error| error.starts_with("Unavailable") && !error.contains(secret)), "{errors:?}");
}

#[tokio::test]
async fn each_kind_of_file_arrives_whole_in_its_place() {
    let world = World::new().await;
    let spool = spooled(PNG, 200_000);
    let asked = world.telegram.say(GROUP, ANN, "send it").id;
    let kinds = [
        (FileKind::Photo, "photo"),
        (FileKind::Voice, "voice"),
        (FileKind::Audio, "audio"),
        (FileKind::Video, "video"),
        (FileKind::Document, "document"),
    ];
    for (kind, field) in kinds {
        let outgoing = Outgoing {
            address: address(GROUP, Some(12)),
            reply_to: Some(MessageId::new(asked)),
            buttons: vec![vec![button("More")]],
            ..file(GROUP, spool.path(), "Bäume \"1\"\r\n.png", kind)
        };
        let id = world.adapter.send(&outgoing).await.unwrap();
        let sent = world.telegram.sent(GROUP).pop().unwrap();
        assert_eq!(
            (MessageId::new(sent.id), sent.topic, sent.reply_to, sent.buttons.len()),
            (id, Some(12), Some(asked), 1)
        );
        let upload = sent.file.unwrap();
        assert_eq!((upload.kind.as_str(), upload.name.as_str()), (field, "Bäume _1___.png"));
        assert!(upload.bytes == fs::read(&spool).unwrap());
    }
}

#[tokio::test]
async fn a_file_that_is_refused_as_its_kind_goes_as_a_document() {
    let world = World::new().await;
    world.telegram.migrate(-5, GROUP, ANN);
    world.telegram.fail_next("sendVoice", None, Fault::Refuse(400, "Bad Request: VOICE_MESSAGES_FORBIDDEN"));
    let cases = [
        (spooled(b"<svg>", 5), FileKind::Photo, "document"),
        (spooled(PNG, 10 * MB), FileKind::Photo, "photo"),
        (spooled(PNG, 10 * MB + 1), FileKind::Photo, "document"),
        (spooled(b"OggS", 4), FileKind::Voice, "document"),
    ];
    for (spool, kind, field) in &cases {
        let chat = if *kind == FileKind::Voice { -5 } else { GROUP };
        world.adapter.send(&file(chat, spool.path(), "a", *kind)).await.unwrap();
        assert_eq!(world.telegram.sent(GROUP).pop().unwrap().file.unwrap().kind, *field);
    }
    assert_eq!((world.telegram.sent(GROUP).len(), world.telegram.calls("sendPhoto").len()), (4, 2));
}

#[tokio::test]
async fn a_file_is_not_sent_again_when_the_kind_was_not_the_trouble() {
    let world = World::new().await;
    let spool = spooled(PNG, 8);
    let send = async |chat| world.adapter.send(&file(chat, spool.path(), "a", FileKind::Photo)).await;
    world.telegram.bar(GROUP, Bar::Kicked);
    assert!(matches!(send(GROUP).await, Err(SendError::Forbidden(_))));
    world.telegram.fail_next("sendPhoto", None, Fault::RateLimit(3));
    assert!(matches!(send(ANN).await, Err(SendError::RetryAfter(_))));
    world.telegram.fail_next("sendPhoto", None, Fault::LoseResponse);
    assert!(matches!(send(ANN).await, Err(SendError::Unconfirmed(_))));
    assert!(world.telegram.calls("sendDocument").is_empty());
}

#[tokio::test]
async fn a_missing_empty_or_oversized_file_is_refused_without_a_request() {
    let official = World::official().await;
    let hosted = World::new().await;
    let folder = tempdir().unwrap();
    let empty = spooled(b"", 0);
    let large = spooled(b"", 50 * MB + 1);
    let huge = spooled(b"", 2000 * MB + 1);
    let cases = [
        (&official, &*folder.path().join("gone"), "cannot be read"),
        (&official, empty.path(), "empty"),
        (&official, large.path(), "has 51 MB, and Telegram takes at most 50 MB"),
        (&hosted, huge.path(), "at most 2000 MB"),
    ];
    for (world, path, why) in cases {
        let outcome = world.adapter.send(&file(ANN, path, "a", FileKind::Video)).await;
        assert!(matches!(&outcome, Err(SendError::Refused(reason)) if reason.to_string().contains(why)), "{outcome:?}");
        assert!(world.telegram.all_calls().is_empty());
    }
}

#[tokio::test]
async fn a_self_hosted_server_takes_a_large_file_and_is_given_time_for_it() {
    let world = World::with(Timing { request: Duration::from_millis(1), ..QUICK }, |_| {}).await;
    let spool = spooled(b"", 50 * MB + 1);
    let folder = tempdir().unwrap();
    let large = file(ANN, spool.path(), "a", FileKind::Document);
    assert!(matches!(world.adapter.send(&large).await, Err(SendError::Refused(_))), "a relay has Telegram's limit");
    world.telegram.host_locally(folder.path());
    world.adapter.send(&large).await.unwrap();
    assert_eq!(world.telegram.sent(ANN)[0].file.as_ref().unwrap().bytes.len() as u64, 50 * MB + 1);
}
