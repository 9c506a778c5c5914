use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::{TimeDelta, Utc};
use pinchbot_common::{Attachment, Body, Download, FileKind, MessageId, Outgoing, Platform, SendError};
use pinchbot_fakes::discord::Fault;
use serde_json::json;
use tempfile::NamedTempFile;

use super::{ANN, BOB, World, kind, part, world};

async fn download(world: &World, attachment: &Attachment) -> Result<String, SendError> {
    let Download::Response(response) = world.adapter.download(attachment).await? else { panic!("not a response") };
    Ok(response.text().await.unwrap())
}

fn upload(channel: u64, name: &str, kind: FileKind, bytes: &[u8]) -> (Outgoing, NamedTempFile) {
    let spool = NamedTempFile::new().unwrap();
    std::fs::write(&spool, bytes).unwrap();
    let body = Body::File { path: spool.path().into(), name: name.into(), kind };
    (Outgoing { body, ..part(channel, name) }, spool)
}

/// Ten seconds: five of silence, then five of speech.
fn ogg_opus() -> Vec<u8> {
    let page = |position: i64, segments: &[u8], body: &[u8]| {
        [b"OggS\0\0", &position.to_le_bytes()[..], &[0; 12], &[segments.len() as u8], segments, body].concat()
    };
    let head = page(0, &[19], b"OpusHead\x01\x01\x38\x01\x80\xbb\0\0\0\0\0");
    let sound = [page(240_312, &[3; 250], &[0; 750]), page(480_312, &[85; 250], &[1; 85 * 250])];
    [head, page(0, &[255, 5], &[0; 260]), sound.concat()].concat()
}

#[tokio::test]
async fn each_file_has_its_kind_and_is_downloaded_without_the_token() {
    let (world, channel) = World::running().await;
    let message = || world.fake.message(channel, ANN, "");
    let cases = [
        (message().attach("a.png", "image/png", "data"), FileKind::Photo, Some("a.png")),
        (message().attach("a.svg", "image/svg+xml", "data"), FileKind::Document, Some("a.svg")),
        (message().attach("a.ogg", "audio/ogg", "data"), FileKind::Audio, Some("a.ogg")),
        (message().attach("a.mp4", "video/mp4", "data"), FileKind::Video, Some("a.mp4")),
        (message().attach("a.bin", "", "data"), FileKind::Document, Some("a.bin")),
        (message().voice_note("data"), FileKind::Voice, Some("voice-message.ogg")),
        (message().voice_note("data").forwarded(), FileKind::Voice, Some("voice-message.ogg")),
        (message().sticker("wave", "data"), FileKind::Photo, None),
    ];
    for (draft, kind, name) in cases {
        let [file] = &world.heard(draft.send()).await.content.attachments[..] else { panic!("{name:?}") };
        assert_eq!(
            (file.kind, file.name.as_ref().map(|name| name.as_typed()), file.bytes),
            (kind, name, name.and(Some(4)))
        );
        assert_eq!(download(&world, file).await.unwrap(), "data");
    }
    assert_eq!(world.fake.refusals(), [""; 0]);
}

#[tokio::test]
async fn an_expired_link_is_refreshed_also_for_a_forward_or_the_message_replied_to() {
    let (world, channel) = World::running().await;
    let album =
        || world.fake.message(channel, BOB, "").attach("a.png", "image/png", "one").attach("a.png", "image/png", "two");
    for is_forward in [false, true] {
        let message = if is_forward { album().forwarded() } else { album() }.send();
        let own = world.heard(message).await.content.attachments;
        let reply = world.heard(world.fake.message(channel, ANN, "what?").reply_to(message).send()).await.content;
        assert_eq!((&reply.quoted_attachments, reply.attachments), (&own, vec![]));
        world.fake.expire_links();
        assert_eq!(download(&world, &own[1]).await.unwrap(), "two");
        world.fake.delete(channel, &[message]);
        assert_eq!(kind(&download(&world, &own[0]).await.unwrap_err()), "refused");
    }
}

#[tokio::test]
async fn a_link_to_another_host_is_not_followed() {
    let (world, channel) = World::running().await;
    let elsewhere = format!("{}/attachments/1/2/a.png", world.fake.url().replace("127.0.0.1", "localhost"));
    let heard =
        world.heard(world.fake.message(channel, ANN, "").with("attachments", json!([{"url": elsewhere}])).send()).await;
    assert_eq!(kind(&download(&world, &heard.content.attachments[0]).await.unwrap_err()), "refused");
    assert_eq!(world.fake.calls("/attachments").len(), 0);
}

#[tokio::test]
async fn a_file_arrives_whole_and_once_however_late_the_retry() {
    let (world, channel) = world().await;
    let bytes: Vec<u8> = (0..=255).cycle().take(300_000).collect();
    let (outgoing, _spool) = upload(channel, "my résumé.pdf", FileKind::Document, &bytes);
    world.fake.fail_next("POST", Fault::LostResponse);
    world.adapter.send(&outgoing).await.unwrap_err();
    for age in [TimeDelta::zero(), TimeDelta::hours(1)] {
        world.adapter.send(&Outgoing { unconfirmed_since: Some(Utc::now() - age), ..outgoing.clone() }).await.unwrap();
        world.fake.expire_nonces();
    }
    let [sent] = &world.fake.sent(channel)[..] else { panic!("not one message") };
    assert!(sent.files[0].name == "my résumé.pdf" && sent.files[0].bytes == bytes);
}

#[tokio::test]
async fn a_large_file_is_given_longer_than_a_text() {
    let (mut world, channel) = world().await;
    world.configure(|_, timing| timing.timeout = Duration::ZERO);
    let (outgoing, _spool) = upload(channel, "big.bin", FileKind::Document, &vec![0; 2 << 20]);
    world.adapter.send(&outgoing).await.unwrap();
    assert_eq!(world.fake.sent(channel)[0].files[0].bytes.len(), 2 << 20);
}

#[tokio::test]
async fn a_file_that_is_too_large_or_missing_is_refused_plainly() {
    let (world, channel) = world().await;
    let (mut outgoing, spool) = upload(channel, "big.bin", FileKind::Document, b"");
    outgoing.reply_to = Some(MessageId::new(world.fake.say(channel, ANN, "send it")));
    let refusal = async || match world.adapter.send(&outgoing).await {
        Err(SendError::Refused(reason)) => reason.to_string(),
        other => panic!("{other:?}"),
    };
    for size in [(20 << 20) + 1, (25 << 20) + 1] {
        spool.as_file().set_len(size).unwrap();
        assert!(refusal().await.contains("too large"));
    }
    drop(spool);
    assert!(refusal().await.contains("cannot read the file"));
    assert_eq!(world.fake.calls("POST").len(), 1);
}

#[tokio::test]
async fn ogg_opus_is_a_voice_note_with_its_length_and_waveform() {
    let (world, channel) = world().await;
    let (outgoing, _spool) = upload(channel, "hi.ogg", FileKind::Voice, &ogg_opus());
    world.adapter.send(&outgoing).await.unwrap();
    let body = world.fake.sent(channel).remove(0).body;
    assert_eq!((&body["flags"], &body["attachments"][0]["duration_secs"]), (&json!(1 << 13), &json!(10.0)));
    let waveform = BASE64_STANDARD.decode(body["attachments"][0]["waveform"].as_str().unwrap()).unwrap();
    assert_eq!(waveform, [[9; 125], [255; 125]].concat());
}

#[tokio::test]
async fn what_cannot_be_a_voice_note_is_an_ordinary_attachment() {
    let (world, channel) = world().await;
    let opus = ogg_opus();
    let cases = [
        ("a.mp3", FileKind::Voice, &b"ID3"[..]),
        ("cut.ogg", FileKind::Voice, &opus[..400]),
        ("song.ogg", FileKind::Audio, &opus),
        ("denied.ogg", FileKind::Voice, &opus),
    ];
    for (name, kind, bytes) in cases {
        if name == "denied.ogg" {
            world.fake.deny_voice_notes();
        }
        let (outgoing, _spool) = upload(channel, name, kind, bytes);
        world.adapter.send(&outgoing).await.unwrap();
        let sent = world.fake.sent(channel).pop().unwrap();
        assert_eq!((&*sent.files[0].name, &sent.body["flags"]), (name, &json!(4)));
    }
    assert_eq!(world.fake.refusals().len(), 1);
}
