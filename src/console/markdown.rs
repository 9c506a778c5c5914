//! Renders Markdown as safe HTML. Raw HTML is shown as text, and a picture becomes a link, so nothing runs or loads.

use maud::{Markup, PreEscaped, html};
use pinchbot_common::markdown::{item_marker, parse};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, Tag, TagEnd, html::push_html};
use url::Url;

pub fn render(markdown: &str) -> Markup {
    let mut parsed = Vec::new();
    parse(markdown, |event, written| {
        let marker = (event == Event::Start(Tag::Item)).then(|| item_marker(written));
        let number = marker.and_then(|marker| marker.trim_end_matches(['.', ')']).parse::<u64>().ok());
        parsed.push((event.into_static(), number));
    });
    let mut is_in_diff = false;
    let mut closings = Vec::new();
    let events = parsed.into_iter().map(|(event, number)| match event {
        // A browser would count on from the first number.
        Event::Start(Tag::Item) if let Some(number) = number => Event::Html(format!(r#"<li value="{number}">"#).into()),
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock | TagEnd::CodeBlock) => {
            is_in_diff = false;
            Event::End(TagEnd::CodeBlock)
        }
        Event::Start(Tag::CodeBlock(kind)) => {
            is_in_diff = matches!(&kind, CodeBlockKind::Fenced(language) if &**language == "diff");
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
        }
        Event::Text(text) if is_in_diff => Event::Html(diff(&text).0.into()),
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            let url = Url::parse(&dest_url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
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
