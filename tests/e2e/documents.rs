//! Documents as people save them: spreadsheets, old encodings, scans and tall screenshots.

use std::{
    fs,
    io::{Cursor, Write},
    sync::Arc,
};

use pdf_extract::{Document, Object, Stream, dictionary};
use pinchbot_fakes::model::{DEFAULT_ANSWER, Seen};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    harness::{
        Bot,
        Platform::{self, Telegram},
        cue,
        media::{Sort, picture},
    },
    support::*,
};

/// `Gärtnerei Müller;19,80 €` in Windows-1252.
const BANK_LINE: &[u8] = b"G\xe4rtnerei M\xfcller;19,80 \x80\r\n";

/// Returns what the model was shown, and what the sender was told.
async fn send(bot: &Bot, platform: Platform, name: &str, bytes: &[u8]) -> (Arc<Seen>, String) {
    let guest = bot.guest(platform);
    let question = cue();
    bot.send_file(guest, &question, Sort::Document, name, bytes.to_vec());
    let answer = bot.wait_for_text(guest, DEFAULT_ANSWER).await;
    (bot.model.wait_for(&question).await, answer)
}

/// Each sheet has a name and the XML of its rows.
fn ods(sheets: &[(&str, &str)]) -> Vec<u8> {
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    let manifest = format!(r#"<manifest:file-entry manifest:full-path="/" manifest:media-type="{kind}"/>"#);
    let table = |(name, rows): &(_, _)| format!(r#"<table:table table:name="{name}">{rows}</table:table>"#);
    let content: String = sheets.iter().map(table).collect();
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("mimetype", kind), ("META-INF/manifest.xml", &manifest), ("content.xml", &content)] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn rows(count: usize, kind: &str, value: &str) -> String {
    let cell = format!(r#"<table:table-cell office:value-type="{kind}" office:{kind}-value="{value}"/>"#);
    format!(r#"<table:table-row table:number-rows-repeated="{count}">{cell}</table:table-row>"#)
}

fn scan(pages: usize) -> Vec<u8> {
    let mut document = Document::with_version("1.4");
    let tree = document.new_object_id();
    let image = dictionary! { "Subtype" => "Image", "Width" => 4, "Height" => 4, "BitsPerComponent" => 8 };
    let image = document.add_object(Stream::new(image, vec![200; 16]));
    let drawing = document.add_object(Stream::new(dictionary! {}, b"/I Do".to_vec()));
    let page = dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => drawing };
    let pages: Vec<Object> = (0..pages).map(|_| document.add_object(page.clone()).into()).collect();
    let root = dictionary! {
        "Type" => "Pages", "Count" => pages.len() as u32, "Kids" => pages,
        "MediaBox" => [0, 0, 99, 99].map(Object::from).to_vec(),
        "Resources" => dictionary! { "XObject" => dictionary! { "I" => image } },
    };
    document.set_object(tree, root);
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

#[tokio::test]
async fn a_text_file_in_an_old_encoding_is_read() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let (request, _) = send(&bot, platform, "bank.csv", BANK_LINE).await;
        assert_has(request.newest_user_text(), &["> Gärtnerei Müller;19,80 €"]);
    }
}

#[tokio::test]
async fn an_edit_keeps_a_files_encoding() {
    let bot = Bot::builder().start().await;
    bot.write("workspace/bank.csv", BANK_LINE);
    let steps = [edit("bank.csv", "Müller", "Möller"), read("bank.csv")];
    let [_, text] = bot.results_of(bot.owner(Telegram), steps).await;
    assert_has(&text, &["Gärtnerei Möller"]);
    assert_eq!(fs::read(bot.path("workspace/bank.csv")).unwrap(), b"G\xe4rtnerei M\xf6ller;19,80 \x80\r\n");
}

#[tokio::test]
async fn an_edit_that_a_files_encoding_cannot_hold_is_refused_with_the_remedy() {
    let bot = Bot::builder().start().await;
    bot.write("workspace/bank.csv", BANK_LINE);
    let [result] = bot.results_of(bot.owner(Telegram), [edit("bank.csv", "Müller", "🌷")]).await;
    assert_has(&result, &["windows-1252", "🌷", "save it as UTF-8"]);
    assert_eq!(fs::read(bot.path("workspace/bank.csv")).unwrap(), BANK_LINE);
}

#[tokio::test]
async fn a_sheet_that_is_cut_is_named_to_both_and_the_next_is_read() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let file = ods(&[("Log", &rows(3000, "string", &"x".repeat(99))), ("Summary", &rows(1, "date", "2027-03-14"))]);
    let remark = ["these sheets are cut short: Log.", "as a smaller file"];
    for platform in Platform::ALL {
        let (request, answer) = send(&bot, platform, "bills.ods", &file).await;
        assert_has(request.newest_user_text(), &["[sheets: Log, Summary]", "[sheet Summary]\n> 2027-03-14"]);
        assert_has(request.newest_user_text(), &remark);
        assert_has(&answer, &remark);
    }
}

#[tokio::test]
async fn a_scan_is_shown_up_to_the_limit_and_the_other_pages_are_named() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let (request, answer) = send(&bot, platform, "lease.pdf", &scan(11)).await;
        assert_eq!(request.pictures.len(), 8);
        assert_has(request.newest_user_text(), &["page 8, shown below", "didn't see these: 9–11"]);
        assert_has(&answer, &["only part of", "didn't see these: 9–11"]);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_tall_screenshot_is_shown_in_pieces_at_its_own_width() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let (request, answer) = send(&bot, platform, "page.png", &picture(12, 4000)).await;
        let widths = request.pictures.iter().map(|it| image::load_from_memory(&it.bytes).unwrap().width());
        assert_eq!(widths.collect::<Vec<_>>(), [12; 3]);
        assert_has(request.newest_user_text(), &["piece 3 of 3"]);
        assert_lacks(&answer, &["only part"]);
    }
}

#[tokio::test]
async fn a_refusal_gives_the_remedy_to_both() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let (request, answer) = send(&bot, platform, "torn.pdf", b"%PDF-1.4 and no more").await;
        for told in [request.newest_user_text(), &answer] {
            assert_has(told, &["it is damaged", "Try sending it again."]);
        }
    }
}
