//! Takes the text out of DOCX, PPTX, XLSX, ODT and ODP files: a line for each paragraph or row, and tabs between cells.

mod archive;
mod sheets;

use std::io::{Read, Seek};

use self::archive::{Archive, Node, attribute};
use super::{Decoded, Unreadable, excerpt::Excerpt};

pub(super) fn text(source: impl Read + Seek) -> Result<Decoded, Unreadable> {
    let mut archive = Archive::open(source)?;
    let mut excerpt = Excerpt::default();
    let mut has_text = false;
    if archive.has("word/document.xml") {
        has_text = paragraphs(&mut archive, "word/document.xml", &MICROSOFT, &mut excerpt)?;
    } else if archive.has("ppt/presentation.xml") {
        for (number, (_, part)) in (1..).zip(archive.listed("ppt", "presentation.xml", "sldId")?) {
            excerpt.end_with("\n\n");
            excerpt.push(&format!("[slide {number}]\n"));
            has_text |= paragraphs(&mut archive, &part, &MICROSOFT, &mut excerpt)?;
        }
    } else if archive.has("xl/workbook.xml") {
        has_text = sheets::rows(&mut archive, &mut excerpt)?;
    } else if is_open_document(&mut archive)? {
        has_text = paragraphs(&mut archive, "content.xml", &OPEN_DOCUMENT, &mut excerpt)?;
    } else {
        return Ok(Decoded::Unknown);
    }
    if has_text { Ok(Decoded::Text(excerpt.finish())) } else { Err(Unreadable::NoText) }
}

/// Whether it is an OpenDocument text or presentation.
fn is_open_document(archive: &mut Archive<impl Read + Seek>) -> Result<bool, Unreadable> {
    const MANIFEST: &str = "META-INF/manifest.xml";
    if !archive.has(MANIFEST) {
        return Ok(false);
    }
    let mut is_readable = false;
    let mut is_locked = false;
    archive.walk(MANIFEST, |node| {
        match node {
            Node::Open("file-entry", tag) if attribute(tag, ":full-path").is_some_and(|path| path == "/") => {
                let kind = attribute(tag, ":media-type").unwrap_or_default();
                is_readable = kind.ends_with(".text") || kind.ends_with(".presentation");
            }
            Node::Open("encryption-data", _) => is_locked = true,
            _ => {}
        }
        true
    })?;
    if is_locked { Err(Unreadable::Locked) } else { Ok(is_readable) }
}

struct Markup {
    /// The elements whose text is shown.
    text: &'static [&'static str],
    /// The elements that hold settings, deleted text or a second copy.
    hidden: &'static [&'static str],
}

const MICROSOFT: Markup = Markup { text: &["t"], hidden: &["pPr", "Fallback", "moveFrom"] };
const OPEN_DOCUMENT: Markup = Markup { text: &["p", "h"], hidden: &["tracked-changes", "binary-data"] };

/// Returns whether there was any text.
fn paragraphs(
    archive: &mut Archive<impl Read + Seek>,
    part: &str,
    markup: &Markup,
    excerpt: &mut Excerpt,
) -> Result<bool, Unreadable> {
    // These count the elements of each kind that are open.
    let mut texts = 0;
    let mut hidden = 0;
    let mut cells = 0;
    let mut has_text = false;
    archive.walk(part, |node| {
        if let Node::Open(name, _) | Node::Close(name) = node {
            let step = if matches!(node, Node::Open(..)) { 1 } else { -1 };
            texts += step * i32::from(markup.text.contains(&name));
            hidden += step * i32::from(markup.hidden.contains(&name));
            cells += step * i32::from(matches!(name, "tc" | "table-cell"));
        }
        if hidden > 0 {
            return !excerpt.is_cut;
        }
        match node {
            Node::Text(text) if texts > 0 => {
                has_text |= !text.trim().is_empty();
                excerpt.push(text);
            }
            Node::Open("s", _) => excerpt.push(" "),
            Node::Open("noBreakHyphen", _) => excerpt.push("-"),
            Node::Open("tab", _) | Node::Close("tc" | "table-cell") => excerpt.push("\t"),
            Node::Close("p" | "h" | "br" | "line-break") if cells > 0 => excerpt.push(" "),
            Node::Close("p" | "h" | "br" | "line-break" | "tr" | "table-row") => excerpt.end_with("\n"),
            _ => {}
        }
        !excerpt.is_cut
    })?;
    Ok(has_text)
}
