//! Takes the text out of a PDF, a page at a time, so that one bad page costs only itself.

use std::{
    io::Read,
    panic::{AssertUnwindSafe, catch_unwind},
};

use pdf_extract::{Document, PlainTextOutput, output_doc_page};

use super::{Unreadable, excerpt::Excerpt};

/// Finding a page takes longer the more there are.
const MAX_PAGES: usize = 1000;

pub(super) fn text(source: impl Read) -> Result<String, Unreadable> {
    let document = Document::load_from(source).map_err(|_| Unreadable::Damaged)?;
    // Loading has already opened one whose password is empty.
    if document.is_encrypted() {
        return Err(Unreadable::Locked);
    }
    let pages = document.get_pages();
    let mut excerpt = Excerpt::default();
    let mut has_text = false;
    let mut has_failed = false;
    for &number in pages.keys().take(MAX_PAGES) {
        let page = page(&document, number);
        let remark = match page.as_deref().map(str::trim) {
            None => ", unreadable",
            Some("") => ", no text",
            Some(_) => "",
        };
        has_failed |= page.is_none();
        has_text |= remark.is_empty();
        excerpt.end_with("\n\n");
        excerpt.push(&format!("[page {number} of {}{remark}]\n", pages.len()));
        for line in page.iter().flat_map(|page| page.lines()).map(str::trim).filter(|line| !line.is_empty()) {
            excerpt.push(line);
            excerpt.push("\n");
        }
        if excerpt.is_cut {
            break;
        }
    }
    excerpt.is_cut |= pages.len() > MAX_PAGES;
    if has_text {
        return Ok(excerpt.finish());
    }
    if pages.is_empty() {
        return Err(Unreadable::Damaged);
    }
    Err(if has_failed { Unreadable::Unextractable } else { Unreadable::NoText })
}

fn page(document: &Document, number: u32) -> Option<String> {
    let mut text = String::new();
    // The library panics on fonts and operators that it does not expect.
    let extract = AssertUnwindSafe(|| output_doc_page(document, &mut PlainTextOutput::new(&mut text), number));
    catch_unwind(extract).ok()?.ok()?;
    // A glyph with no known character comes out as NUL.
    text.retain(|c| c.is_whitespace() || !c.is_control());
    Some(text)
}
