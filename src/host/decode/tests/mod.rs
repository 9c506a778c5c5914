mod documents;
mod pages;
mod pdfs;
mod pictures;
mod sheets;

use std::{
    fs,
    io::{Cursor, Write},
    time::Duration,
};

use tokio::process::Command;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::*;

const LIMITS: PictureLimits = PictureLimits { longest_side: 100, count: 3 };

fn decoded(bytes: &[u8]) -> Result<Decoded, Unreadable> {
    any(Cursor::new(bytes), LIMITS)
}

fn text(text: &str) -> Result<Decoded, Unreadable> {
    Ok(Decoded::Content(Content { text: text.to_owned(), ..Content::default() }))
}

#[track_caller]
fn content(outcome: Result<Decoded, Unreadable>) -> Content {
    let Ok(Decoded::Content(content)) = outcome else { panic!("{outcome:?}") };
    content
}

fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The part that lists another's links. Each has a kind, which is also its id, and a target.
fn links(targets: &[(&str, &str)]) -> String {
    let types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |(kind, target): &(_, _)| format!(r#"<Relationship Id="{kind}" Type="{types}/{kind}" Target="{target}"/>"#);
    format!("<Relationships>{}</Relationships>", targets.iter().map(link).collect::<String>())
}

async fn from_disk(name: &str, bytes: &[u8]) -> Result<Decoded, Unreadable> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    file(&folder.path().join(name), LIMITS).await
}

#[tokio::test]
async fn text_is_known_by_its_content() {
    assert_eq!(from_disk("a.png", "  a,語\r\nb\n".as_bytes()).await, text("  a,語\nb"));
    assert_eq!(from_disk("a", b"\xFF\xFEh\0i\0").await, text("hi"));
    assert_eq!(from_disk("a.txt", b"\x7FELF\0\0").await, Ok(Decoded::Unknown));
    assert_eq!(from_disk("a.txt", b"caf\xE9").await, text("café"));
}

#[test]
fn a_long_text_is_cut_between_characters_and_says_so() {
    for lead in ["", "a", "ab", "abc"] {
        let long = format!("{lead}{}", "🦀".repeat(excerpt::MAX_BYTES));
        let Content { text, left_out, .. } = content(decoded(long.as_bytes()));
        assert_eq!(left_out, [LeftOut::RestOfText]);
        let kept = text.strip_suffix(excerpt::NOTICE).unwrap();
        assert!(long.starts_with(kept) && (excerpt::MAX_BYTES - 3..=excerpt::MAX_BYTES).contains(&kept.len()));
    }
}

#[test]
fn every_outcome_survives_the_way_back_from_the_child() {
    let picture = |bytes| Scaled { bytes, media_type: "image/png".into(), width: 2, height: 3, page: Some(1) };
    let scan = || Content {
        text: "a\n語".into(),
        pictures: vec![picture(vec![10, 0, 255]), picture(vec![7])],
        left_out: vec![LeftOut::ScannedPages(vec![3])],
    };
    let outcomes = || [Ok(Decoded::Content(scan())), text(""), Ok(Decoded::Unknown), Err(Unreadable::Locked)];
    for (sent, expected) in outcomes().into_iter().zip(outcomes()) {
        let mut answer = Vec::new();
        child::write_answer(&mut answer, sent).unwrap();
        assert_eq!(child::read_answer(&answer), expected);
    }
}

#[tokio::test]
async fn a_child_that_fails_costs_only_its_file() {
    let cases = [
        (
            r#"printf '{"Content":[{"text":"[%s]","pictures":[],"left_out":[]},[]]}\n' "$CARGO_MANIFEST_DIR""#,
            20_000,
            text("[]"),
        ),
        ("echo nonsense", 20_000, Err(Unreadable::Damaged)),
        ("exit 101", 20_000, Err(Unreadable::Damaged)),
        ("kill -KILL $$", 20_000, Err(Unreadable::TooLarge)),
        ("exec sleep 60", 20, Err(Unreadable::TooSlow)),
    ];
    for (script, millis, expected) in cases {
        let outcome = child::run(Command::new("/bin/sh").args(["-c", script]), Duration::from_millis(millis)).await;
        assert_eq!(outcome, expected, "{script}");
    }
}

#[test]
fn a_name_stays_in_its_folder_and_keeps_its_letters() {
    let cases = [
        ("../../etc/passwd", "passwd"),
        ("C:\\Users\\me\\Tax (2026).pdf", "Tax_2026.pdf"),
        ("", "file"),
        ("..", "file"),
        (".env", "file.env"),
        ("-rf $(x)\n\0.tar.gz", "rf_x_.tar.gz"),
        ("a\u{202E}gnp.exe", "a_gnp.exe"),
        ("报告 हिन्दी Cafe\u{301}.docx", "报告_हिन्दी_Café.docx"),
        ("🦀.png", "file.png"),
        (&format!("{}.pdf", "語".repeat(500)), &format!("{}.pdf", "語".repeat(33))),
        (&format!("a.{}", "b".repeat(500)), &format!("a.{}", "b".repeat(98))),
    ];
    for (typed, expected) in cases {
        assert_eq!(safe_name(typed), expected);
    }
}

#[test]
fn first_bytes_say_how_to_send_a_file() {
    let ogg = |packet: &[u8]| [b"OggS", &[0; 22][..], &[1, 19], packet].concat();
    let cases: &[(&[u8], Kind)] = &[
        (b"\xFF\xD8\xFF\xE0", Kind::Picture),
        (b"RIFF\0\0\0\0WEBPVP8 ", Kind::Picture),
        (&ogg(b"OpusHead"), Kind::OggOpus),
        (&ogg(b"\x01vorbis"), Kind::Audio),
        (b"RIFF\0\0\0\0WAVEfmt ", Kind::Audio),
        (b"ID3\x04", Kind::Audio),
        (b"\xFF\xFB\x90", Kind::Audio),
        (b"\0\0\0\x20ftypM4A ", Kind::Audio),
        (b"\0\0\0\x20ftypisom", Kind::Video),
        (b"\x1A\x45\xDF\xA3", Kind::Video),
        (b"\0\0\0\x20ftypheic", Kind::Other),
        (b"\xFF\xFEh\0", Kind::Other),
        (b"OggS", Kind::Other),
        (b"", Kind::Other),
    ];
    for (head, kind) in cases {
        assert_eq!(kind::kind_of(head), *kind, "{head:?}");
    }
}
