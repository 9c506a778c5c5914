//! Reads a PDF a page at a time, so that one bad page costs only itself. A scanned page comes out as a picture.

mod annotations;
mod fonts;
mod layout;
mod scan;
mod table;

use std::{
    io::Read,
    panic::{AssertUnwindSafe, catch_unwind},
    time::{Duration, Instant},
};

use pdf_extract::{Dictionary, Document, Object, ObjectId, output_doc_page};

use self::{annotations::Annotations, layout::Layout, scan::Images};
use super::{Content, LeftOut, PictureLimits, Scaled, Unreadable, excerpt::Excerpt};

/// Finding a page takes longer the more there are.
const MAX_PAGES: usize = 1000;
/// A scanner's app may add a few words, such as its own name. A page with more is not taken for a scan.
const MAX_LETTERS_ON_A_SCAN: usize = 60;
/// No further scan is decoded after this, so that a slow machine shows some pages before the child process is ended.
const TIME_FOR_SCANS: Duration = Duration::from_secs(10);
/// Pages and form fields inherit from their parents, and a damaged file may have a loop among those.
const MAX_DEPTH: usize = 32;

pub(super) fn read(source: impl Read, limits: PictureLimits) -> Result<Content, Unreadable> {
    let began = Instant::now();
    let mut document = Document::load_from(source).map_err(|_| Unreadable::Damaged)?;
    // Loading has already opened one whose password is empty.
    if document.is_encrypted() {
        return Err(Unreadable::Locked);
    }
    fonts::replace_unsupported(&mut document);
    let images = Images::take_from(&mut document);
    let pages = document.get_pages();
    if pages.is_empty() {
        return Err(Unreadable::Damaged);
    }
    let mut reader = Reader {
        document: &document,
        images,
        annotations: Annotations::new(&document),
        limits,
        began,
        pictures: Vec::new(),
    };
    let mut excerpt = Excerpt::default();
    let mut has_text = false;
    let mut unreadable = Vec::new();
    let mut over_limit = Vec::new();
    for (&number, &id) in pages.iter().take(MAX_PAGES) {
        let (text, kind) = reader.page(number, id);
        match kind {
            PageKind::Unreadable => unreadable.push(number),
            PageKind::ScanOverLimit => over_limit.push(number),
            PageKind::Text | PageKind::TextBesidePicture | PageKind::Blank | PageKind::Scan => {}
        }
        has_text |= !text.is_empty();
        excerpt.end_with("\n\n");
        excerpt.push(&format!("[page {number} of {}{}]\n{text}", pages.len(), kind.remark()));
        if excerpt.is_cut {
            break;
        }
    }
    for field in reader.annotations.other_fields() {
        has_text = true;
        excerpt.end_with("\n");
        excerpt.push(&field);
    }
    excerpt.is_cut |= pages.len() > MAX_PAGES;
    if !has_text && reader.pictures.is_empty() {
        return Err(if unreadable.is_empty() { Unreadable::NoText } else { Unreadable::Unextractable });
    }
    let mut content = Content { pictures: reader.pictures, ..excerpt.finish() };
    content.left_out.extend((!unreadable.is_empty()).then_some(LeftOut::UnreadablePages(unreadable)));
    content.left_out.extend((!over_limit.is_empty()).then_some(LeftOut::ScannedPages(over_limit)));
    Ok(content)
}

#[derive(Clone, Copy)]
enum PageKind {
    Text,
    TextBesidePicture,
    Blank,
    Scan,
    ScanOverLimit,
    Unreadable,
}

impl PageKind {
    fn remark(self) -> &'static str {
        match self {
            Self::Text => "",
            Self::TextBesidePicture => ", with a picture that is not shown",
            Self::Blank => ", no text",
            Self::Scan => ", a scan",
            Self::ScanOverLimit => ", a scan that is not shown",
            Self::Unreadable => ", unreadable",
        }
    }
}

struct Reader<'a> {
    document: &'a Document,
    images: Images,
    annotations: Annotations<'a>,
    limits: PictureLimits,
    began: Instant,
    pictures: Vec<Scaled>,
}

impl Reader<'_> {
    fn page(&mut self, number: u32, id: ObjectId) -> (String, PageKind) {
        let mut layout = Layout::default();
        // The library panics on fonts and operators that it does not expect.
        let extract = AssertUnwindSafe(|| output_doc_page(self.document, &mut layout, number));
        let is_readable = matches!(catch_unwind(extract), Ok(Ok(()))) && layout.is_legible();
        let letters = layout.letters();
        self.annotations.add_to(&mut layout, id);
        let text = layout.into_text();
        let kind = match self.images.scan_on(self.document, id, letters > 0) {
            Some(scan) if letters <= MAX_LETTERS_ON_A_SCAN => {
                let count = self.limits.count - self.pictures.len();
                if count == 0 || self.began.elapsed() > TIME_FOR_SCANS {
                    PageKind::ScanOverLimit
                } else if let Some(shown) = scan.pictures(PictureLimits { count, ..self.limits }) {
                    self.pictures.extend(shown.pictures.into_iter().map(|it| Scaled { page: Some(number), ..it }));
                    if shown.left_out.is_empty() { PageKind::Scan } else { PageKind::ScanOverLimit }
                } else {
                    PageKind::Unreadable
                }
            }
            _ if !is_readable => PageKind::Unreadable,
            Some(_) => PageKind::TextBesidePicture,
            None if text.is_empty() => PageKind::Blank,
            None => PageKind::Text,
        };
        (text, kind)
    }
}

/// The dictionary of a page or a form field, and then those of its parents.
fn with_parents<'a>(document: &'a Document, own: &'a Dictionary) -> impl Iterator<Item = &'a Dictionary> {
    std::iter::successors(Some(own), |child| document.get_dict_in_dict(child, b"Parent").ok()).take(MAX_DEPTH)
}

fn inherited<'a>(document: &'a Document, own: &'a Dictionary, key: &[u8]) -> Option<&'a Object> {
    with_parents(document, own).find_map(|dictionary| dictionary.get_deref(key, document).ok())
}
