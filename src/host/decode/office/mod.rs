//! Reads the files of office programs: documents, presentations and spreadsheets.

mod archive;
mod cells;
mod lists;
mod paragraphs;
mod sheets;

use std::io::{Read, Seek};

use self::{
    archive::{Archive, Node, attribute},
    lists::Lists,
    paragraphs::{MICROSOFT, OPEN_DOCUMENT, Writer},
};
use super::{Content, Decoded, Unreadable};

pub(super) use self::sheets::from_old_format;

const WORD_TEXT: &str = "word/document.xml";
const PRESENTATION: &str = "ppt/presentation.xml";
/// The parts that a document or a slide may link to, by the last word of the link's type, and the heading of each.
/// They follow its text in this order. Footnotes and comments bring their own headings.
const LINKED_PARTS: [(&str, &str); 7] = [
    ("diagramData", "[diagram]"),
    ("notesSlide", "[speaker's notes]"),
    ("footnotes", ""),
    ("endnotes", ""),
    ("comments", ""),
    ("header", "[header]"),
    ("footer", "[footer]"),
];

pub(super) fn from_zip(mut source: impl Read + Seek) -> Result<Decoded, Unreadable> {
    let mut archive = Archive::open(&mut source)?;
    let content = if archive.has(WORD_TEXT) {
        word_document(&mut archive)?
    } else if archive.has(PRESENTATION) {
        presentation(&mut archive)?
    } else if archive.has(sheets::WORKBOOK) {
        archive.check_unpacked_size()?;
        let comments = sheets::comments(&mut archive)?;
        sheets::from_xlsx(source, &comments)?
    } else {
        match open_document_kind(&mut archive)?.rsplit('.').next() {
            Some("text" | "presentation") => open_document(&mut archive)?,
            Some("spreadsheet") => {
                archive.check_unpacked_size()?;
                sheets::from_ods(source)?
            }
            _ => return Ok(Decoded::Unknown),
        }
    };
    Ok(Decoded::Content(content))
}

fn word_document(archive: &mut Archive<impl Read + Seek>) -> Result<Content, Unreadable> {
    let mut writer = Writer::new(&MICROSOFT, Lists::of_word_document(archive)?);
    write_with_linked_parts(&mut writer, archive, WORD_TEXT)?;
    writer.finish()
}

fn presentation(archive: &mut Archive<impl Read + Seek>) -> Result<Content, Unreadable> {
    let mut writer = Writer::new(&MICROSOFT, Lists::default());
    for (number, (_, slide)) in (1..).zip(archive.listed(PRESENTATION, "sldId")?) {
        writer.begin_section(&format!("[slide {number}]"));
        write_with_linked_parts(&mut writer, archive, &slide)?;
    }
    writer.finish()
}

fn write_with_linked_parts(
    writer: &mut Writer,
    archive: &mut Archive<impl Read + Seek>,
    part: &str,
) -> Result<(), Unreadable> {
    writer.write_part(archive, part, "")?;
    let links = archive.links(part)?;
    for (kind, heading) in LINKED_PARTS {
        for link in links.iter().filter(|link| link.kind == kind) {
            writer.write_part(archive, &link.part, heading)?;
        }
    }
    Ok(())
}

fn open_document(archive: &mut Archive<impl Read + Seek>) -> Result<Content, Unreadable> {
    let mut writer = Writer::new(&OPEN_DOCUMENT, Lists::default());
    writer.write_part(archive, "content.xml", "")?;
    writer.finish()
}

/// The media type of an OpenDocument file. It is empty for any other zip file.
fn open_document_kind(archive: &mut Archive<impl Read + Seek>) -> Result<String, Unreadable> {
    let mut kind = String::new();
    let mut is_locked = false;
    archive.walk_if_present("META-INF/manifest.xml", |node| match node {
        Node::Open("file-entry", tag) if attribute(tag, ":full-path").is_some_and(|path| path == "/") => {
            kind = attribute(tag, ":media-type").unwrap_or_default();
        }
        Node::Open("encryption-data", _) => is_locked = true,
        _ => {}
    })?;
    if is_locked { Err(Unreadable::Locked) } else { Ok(kind) }
}
