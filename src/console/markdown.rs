//! Renders Markdown as safe HTML. Raw HTML is shown as text, and a picture becomes a link, so nothing runs or loads.

use linkify::{LinkFinder, LinkKind};
use maud::{Markup, PreEscaped, html};
use pinchbot_common::markdown::{item_marker, parse};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, Tag, TagEnd, TextMergeStream, html::push_html};
use url::Url;

pub fn render(markdown: &str) -> Markup {
    let mut parsed = Vec::new();
    parse(markdown, |event, written| {
        let marker = (event == Event::Start(Tag::Item)).then(|| item_marker(written));
        let number = marker.and_then(|marker| marker.trim_end_matches(['.', ')']).parse::<u64>().ok());
        parsed.push((event.into_static(), number));
    });
    // The parser cuts a text at each sign that might have been markup, and so an address at its `_` or `&`.
    let are_texts = |one: &(Event, _), next: &(Event, _)| matches!((&one.0, &next.0), (Event::Text(_), Event::Text(_)));
    let merged = parsed.chunk_by(are_texts).flat_map(|run| {
        TextMergeStream::new(run.iter().map(|(event, _)| event.clone())).map(|event| (event, run[0].1))
    });
    let mut is_in_diff = false;
    let mut is_in_code = false;
    let mut closings = Vec::new();
    let events = merged.map(|(event, number)| match event {
        // A browser would count on from the first number.
        Event::Start(Tag::Item) if let Some(number) = number => Event::Html(format!(r#"<li value="{number}">"#).into()),
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock | TagEnd::CodeBlock) => {
            is_in_diff = false;
            is_in_code = false;
            Event::End(TagEnd::CodeBlock)
        }
        Event::Start(Tag::CodeBlock(kind)) => {
            is_in_code = true;
            is_in_diff = matches!(&kind, CodeBlockKind::Fenced(language) if &**language == "diff");
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
        }
        Event::Text(text) if is_in_diff => Event::Html(diff(&text).0.into()),
        Event::Text(text) if !is_in_code && closings.is_empty() => Event::InlineHtml(with_links(&text).0.into()),
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            let url = safe_address(&dest_url);
            closings.push(if url.is_some() { "</a>" } else { "" });
            let opening = url.map(|url| {
                let escaped = html! { (url) }.0;
                format!(r#"<a href="{escaped}" title="{escaped}" target="_blank" rel="noreferrer">"#)
            });
            Event::InlineHtml(opening.unwrap_or_default().into())
        }
        Event::End(TagEnd::Link | TagEnd::Image) => Event::InlineHtml(closings.pop().unwrap_or_default().into()),
        // An alignment would be an inline style, which the page forbids.
        Event::Start(Tag::Table(columns)) => Event::Start(Tag::Table(vec![Alignment::None; columns.len()])),
        Event::SoftBreak => Event::HardBreak,
        other => other,
    });
    let mut page = String::new();
    push_html(&mut page, events);
    html! { .prose dir="auto" { (PreEscaped(page)) } }
}

fn safe_address(written: &str) -> Option<Url> {
    Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}

/// Plain text, in which each address is a link.
pub fn with_links(text: &str) -> Markup {
    let mut finder = LinkFinder::new();
    // Chinese may follow an address with no space between.
    finder.kinds(&[LinkKind::Url]).url_can_be_iri(false);
    html! {
        @for span in finder.spans(text) {
            @if let Some(url) = span.kind().and_then(|_| safe_address(span.as_str())) {
                a href=(url) target="_blank" rel="noreferrer" { (span.as_str()) }
            } @else { (span.as_str()) }
        }
    }
}

/// Marks up a diff's added and removed lines, for use inside a `pre`.
pub fn diff(text: &str) -> Markup {
    html! {
        @for line in text.split_inclusive('\n') {
            @if line.starts_with('+') { ins { (line) } }
            @else if line.starts_with('-') { del { (line) } }
            @else { (line) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_address_is_a_link_except_in_code() {
        let page = render("See https://a.test/x_y?a=1&b=2.").0;
        assert!(page.contains(r#"<a href="https://a.test/x_y?a=1&amp;b=2" target"#), "{page}");
        for markdown in ["`https://a.test`", "```\nhttps://a.test\n```", "javascript://a.test/%0ax()"] {
            assert!(!render(markdown).0.contains("<a "), "{markdown}");
        }
        assert_eq!(render("[https://a.test](https://b.test)").0.matches("<a ").count(), 1);
    }

    #[test]
    fn what_a_model_writes_can_neither_run_nor_load_anything() {
        let cases = [
            ("**bold**\nnext", "<strong>bold</strong><br />"),
            ("a <b onclick=x>b", "a &lt;b onclick=x&gt;b"),
            ("<script>x()</script>", "<pre><code>&lt;script&gt;x()"),
            ("[a](javascript:x()) [b](data:text/html,x) [c](jobs) [d](//a.test)", "<p>a b c d</p>"),
            ("![cat](https://a.test/c.png)", r#"rel="noreferrer">cat</a>"#),
            ("[a](<mailto:a\"b>)", r#"href="mailto:a&quot;b""#),
            ("```diff\n+<b>\n-old\n```\n+after", "<ins>+&lt;b&gt;\n</ins><del>-old\n</del></code></pre>\n<p>+after"),
            ("| a |\n|--:|\n| 1 |", "<td>1</td>"),
            ("2. a\n5. $\\pi$", r#"<li value="5">π</li>"#),
        ];
        for (markdown, expected) in cases {
            let page = render(markdown).0;
            assert!(page.contains(expected), "{page}");
            assert!(["<img", "<script", "<b ", "style="].iter().all(|it| !page.contains(it)), "{page}");
        }
    }
}
