//! Shows where a link leads, so that a reader sees the address before following it.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};

use super::{code_block, escape, source};

/// Rewriting one link can turn the text around it into another, so several rounds may be needed.
const MAX_ROUNDS: usize = 4;

/// Writes each link and image as `label (address)`, unless `may_hide` lets its address stay behind the label.
pub fn reveal_links(markdown: &str, may_hide: impl Fn(&str) -> bool) -> String {
    let mut text = markdown.to_owned();
    for _ in 0..MAX_ROUNDS {
        if !hides_an_address(&text, &may_hide) {
            return text;
        }
        text = take_links_apart(&text, &may_hide);
    }
    code_block("", markdown)
}

/// A chat and the console parse Markdown a little differently, so this checks it both ways.
fn hides_an_address(markdown: &str, may_hide: &impl Fn(&str) -> bool) -> bool {
    if !markdown.contains('[') {
        return false;
    }
    let is_hidden = |event: &Event| labelled_target(event).is_some_and(|target| !may_hide(target));
    let mut in_a_chat = false;
    source::parse(markdown, |event, _| in_a_chat |= is_hidden(&event));
    in_a_chat || Parser::new_ext(markdown, source::OPTIONS).any(|event| is_hidden(&event))
}

fn labelled_target<'a>(event: &'a Event) -> Option<&'a str> {
    let Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) = event else {
        return None;
    };
    (!matches!(link_type, LinkType::Autolink | LinkType::Email) && !dest_url.is_empty()).then_some(dest_url)
}

/// A link within the label of another is left for the next round.
fn take_links_apart(markdown: &str, may_hide: &impl Fn(&str) -> bool) -> String {
    let slice = |range: Range<usize>| markdown.get(range).unwrap_or_default();
    let mut text = String::with_capacity(markdown.len());
    let mut copied = 0;
    let mut events = Parser::new_ext(markdown, source::OPTIONS).into_offset_iter();
    while let Some((event, whole)) = events.next() {
        let Some(target) = labelled_target(&event).filter(|target| !may_hide(target)) else { continue };
        let is_end = |event: &Event| matches!(event, Event::End(TagEnd::Link | TagEnd::Image));
        let inner = events.by_ref().take_while(|(event, range)| !(is_end(event) && *range == whole));
        let label = inner.map(|(_, range)| range).reduce(|label, next| label.start..label.end.max(next.end));
        let label = label.map_or("", slice);

        text.push_str(slice(copied..whole.start));
        if label.is_empty() || label == target {
            text.push_str(&bare(target));
        } else {
            text.push_str(&format!("{label} ({})", bare(target)));
        }
        copied = whole.end;
    }
    text + slice(copied..markdown.len())
}

fn bare(target: &str) -> String {
    let is_plain_url = target.contains("://") && !target.contains(|c: char| c.is_whitespace() || "<>".contains(c));
    if is_plain_url { format!("<{target}>") } else { escape(target) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn revealed(markdown: &str) -> String {
        reveal_links(markdown, |target| target == "https://known.example")
    }

    #[test]
    fn only_an_unknown_address_comes_out_from_behind_its_label() {
        let cases = [
            ("[**Read** more](https://a.example/1), ok", "**Read** more (<https://a.example/1>), ok"),
            ("![](https://a.example/1 \"title\")", "<https://a.example/1>"),
            ("[a][1]\n\n[1]: https://a.example", "a (<https://a.example>)\n\n[1]: https://a.example"),
            (
                "[a](https://known.example) `[b](https://a.example)`",
                "[a](https://known.example) `[b](https://a.example)`",
            ),
            ("[![b](https://b.example)](https://a.example)", "b (<https://b.example>) (<https://a.example>)"),
        ];
        for (markdown, expected) in cases {
            assert_eq!(revealed(markdown), expected);
        }
    }

    #[test]
    fn no_mix_of_brackets_leaves_an_unknown_address_hidden() {
        let pieces =
            ["[", "]", "](https://a.example)", "![", "(", ")", "a", "`", "\\", "\n", "**", "注：", "<", "|", " "];
        let mut rng = fastrand::Rng::with_seed(13);
        for _ in 0..3000 {
            let markdown: String = (0..rng.usize(..14)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            assert!(!hides_an_address(&revealed(&markdown), &|_| false), "{markdown:?}");
        }
    }
}
