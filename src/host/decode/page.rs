//! Reads what a web server sent: HTML as Markdown, other text in its charset, and documents as any other file.

use std::io::{BufRead, Seek};

use dom_query::{Document, NodeRef};
use encoding_rs::Encoding;
use pinchbot_base::{encoding, text};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Decoded, Format, PictureLimits, Unreadable, excerpt::Excerpt, read_up_to};

const MAX_BYTES: usize = 5 << 20;
/// A charset's name is looked for in this many bytes from the start.
const CHARSET_SEARCH_BYTES: usize = 8 << 10;
/// The converter would write a link's `&` as `&amp;`, which a model then copies. No text holds this noncharacter.
const AMPERSAND: &str = "\u{FDD0}";

/// A page with this much navigation is a table of contents, and keeps it.
const CONTENTS_PAGE_PERCENT: usize = 95;

const INVISIBLE_ELEMENTS: &str = "script, style, noscript, template, svg, canvas, iframe, object, embed, datalist, select, \
    dialog:not([open]), [hidden]:not([hidden='until-found']), [aria-hidden='true']";
const AROUND_CONTENT: &str = "nav, [role='navigation'], [role='banner'], [role='contentinfo'], [role='search'], \
    body > header, body > footer, body > aside";

/// What is known of a download besides its bytes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    pub url: Url,
    /// The `Content-Type` header, in lower case.
    pub content_type: String,
    /// Whether to give plain text instead of Markdown.
    pub is_plain: bool,
}

pub(super) fn text(mut source: impl BufRead + Seek, page: &Page) -> Result<Decoded, Unreadable> {
    match Format::of(source.fill_buf()?) {
        Format::Picture(_) => return Ok(Decoded::Unknown),
        Format::Pdf | Format::Zip | Format::OldOffice => return super::any(source, PictureLimits::NONE),
        Format::Other => {}
    }
    let bytes = read_up_to(source, MAX_BYTES)?;
    let is_html = is_html(&bytes, &page.content_type);
    // A byte order mark overrules the charset that is named.
    let named = named_charset(&bytes, &page.content_type, is_html);
    let (text, ..) = named.map_or_else(|| encoding::guess(&bytes[..]), Ok)?.decode(&bytes);
    if !is_html && text.contains('\0') {
        return Ok(Decoded::Unknown);
    }
    let mut excerpt = Excerpt::default();
    excerpt.push(&if is_html { readable(&text, page) } else { text::unix_lines(text.into()) });
    excerpt.is_cut |= bytes.len() == MAX_BYTES;
    Ok(Decoded::Content(excerpt.finish()))
}

fn is_html(bytes: &[u8], content_type: &str) -> bool {
    match content_type.split(';').next().unwrap_or_default().trim() {
        "text/html" | "application/xhtml+xml" => true,
        "" | "application/octet-stream" => capture(r"(?i-u)\A\s*<(!doctype html|html|head|body)", bytes).is_some(),
        _ => false,
    }
}

fn named_charset(bytes: &[u8], content_type: &str, is_html: bool) -> Option<&'static Encoding> {
    let in_header = capture(r#"charset\s*=\s*["']?([\w:.-]+)"#, content_type.as_bytes()).and_then(Encoding::for_label);
    let in_meta = || capture(r#"(?i-u)<meta\s[^>]*charset\s*=\s*["']?([\w:.-]+)"#, bytes).filter(|_| is_html);
    let in_xml = || capture(r#"(?-u)\A<\?xml\s[^>]*encoding\s*=\s*["']([\w:.-]+)"#, bytes);
    // A text whose declaration could be read as ASCII is not UTF-16, whatever it claims.
    let in_text = || in_meta().or_else(in_xml).and_then(Encoding::for_label).map(Encoding::output_encoding);
    in_header.or_else(in_text)
}

fn capture<'a>(pattern: &str, bytes: &'a [u8]) -> Option<&'a [u8]> {
    Some(Regex::new(pattern).ok()?.captures(bytes.get(..CHARSET_SEARCH_BYTES).unwrap_or(bytes))?.get(1)?.as_bytes())
}

fn readable(html: &str, page: &Page) -> String {
    let document = Document::from(html);
    let title = document.select_single("head > title").text().split_whitespace().collect::<Vec<_>>().join(" ");
    // Some pages hide all of themselves until a script has run.
    document.select("body").select(INVISIBLE_ELEMENTS).remove();
    document
        .select("body [style]")
        .nodes()
        .iter()
        .filter(|node| is_styled_away(node))
        .for_each(NodeRef::remove_from_parent);
    let Some(content) = main_content(&document) else { return String::new() };

    let base = document.base_uri().and_then(|base| page.url.join(&base).ok()).unwrap_or_else(|| page.url.clone());
    tidy(&document, &base);
    let text = if page.is_plain { content.formatted_text() } else { content.md(None) };
    let text = text.replace(AMPERSAND, "&");
    let is_titled = title.is_empty() || text.lines().take(3).any(|line| line.trim_start_matches(['#', ' ']) == title);
    if is_titled || text.trim().is_empty() { text } else { format!("{title}\n\n{text}") }
}

fn is_styled_away(node: &NodeRef<'_>) -> bool {
    let style: String = node.attr_or("style", "").to_lowercase().split_whitespace().collect();
    let mut rules = style.split(';').map(|rule| rule.trim_end_matches("!important"));
    rules.any(|rule| matches!(rule, "display:none" | "visibility:hidden"))
}

/// Returns what the page marks as its content, unless that is only a small part of it, such as a teaser.
fn main_content(document: &Document) -> Option<NodeRef<'_>> {
    let body = document.body()?;
    let around = document.select(AROUND_CONTENT);
    let outermost = around.nodes().iter().filter(|node| !node.ancestors_it(None).any(|it| it.is(AROUND_CONTENT)));
    let navigation: usize = outermost.map(NodeRef::normalized_char_count).sum();
    if navigation * 100 < body.normalized_char_count() * CONTENTS_PAGE_PERCENT {
        around.remove();
    }
    let whole = body.normalized_char_count();
    let marked = ["main, [role='main']", "article"].into_iter().find_map(|mark| match document.select(mark).nodes() {
        [only] if only.normalized_char_count() * 3 >= whole => Some(*only),
        _ => None,
    });
    marked.or(Some(body))
}

fn tidy(document: &Document, base: &Url) {
    for (tag, attribute) in [("a", "href"), ("img", "src")] {
        for node in document.select(tag).nodes() {
            let target = node.attr(attribute).filter(|target| !target.starts_with('#'));
            let target = target.and_then(|target| base.join(&target).ok());
            let target = target.filter(|target| matches!(target.scheme(), "http" | "https" | "mailto" | "tel"));
            let says_nothing = tag == "img" && node.attr_or("alt", "").trim().is_empty();
            node.retain_attrs(&["alt"]);
            match target {
                Some(target) if !says_nothing => node.set_attr(attribute, &target.as_str().replace('&', AMPERSAND)),
                _ if tag == "img" => node.remove_from_parent(),
                _ => node.rename("span"),
            }
        }
    }
}
