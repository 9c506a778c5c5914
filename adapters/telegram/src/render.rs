//! Writes replies in Telegram's HTML mode. All text is escaped, so the only tags in a part are the ones written here.

use pinchbot_common::{
    Part,
    markdown::{self, Dialect, Leaf, Limits, Style},
};

/// In UTF-16 units.
pub(crate) const MAX_LENGTH: usize = 4096;
/// With a person's id after it, a link to this address is a mention.
pub(crate) const MENTION_LINK: &str = "tg://user?id=";

/// Renders `markdown` as Telegram messages. `limit` can only lower Telegram's own.
pub(crate) fn render(markdown: &str, limit: Option<usize>) -> Vec<Part> {
    markdown::render::<Html>(markdown, limit)
}

/// Converts a rendered part to plain text, for when Telegram refuses its markup. Links keep their targets if they fit.
pub(crate) fn plain(markup: &str) -> String {
    let mut pieces = markup.split('<');
    let mut bare = pieces.next().unwrap_or_default().to_owned();
    let mut with_targets = bare.clone();
    let mut target = "";
    for piece in pieces {
        let (tag, text) = piece.split_once('>').unwrap_or(("", piece));
        if let Some(quoted) = tag.strip_prefix("a href=") {
            target = quoted.trim_matches('"');
        } else if tag == "/a" && !target.starts_with(MENTION_LINK) {
            with_targets.extend([" (", target, ")"]);
        }
        bare.push_str(text);
        with_targets.push_str(text);
    }
    let with_targets = unescape(&with_targets);
    if with_targets.encode_utf16().count() <= Html::LIMITS.units { with_targets } else { unescape(&bare) }
}

#[derive(Default)]
struct Html;

impl Dialect for Html {
    /// The Bot API documents the length. Its server caps the bytes, and ignores entities past about a hundred.
    const LIMITS: Limits = Limits { units: MAX_LENGTH, markup_counts: false, bytes: 32_768, entities: 100 };
    const BULLET: &str = "• ";
    const STYLES_CODE: bool = false;
    const LINKS_BARE_DOMAINS: bool = true;

    fn open(&mut self, style: &Style, out: &mut String) {
        out.extend(["<", tag(style)]);
        if let Style::Link(url) = style {
            out.push_str(" href=\"");
            escape(url, out);
            out.push('"');
        }
        out.push('>');
    }

    fn close(&mut self, style: &Style, out: &mut String) {
        out.extend(["</", tag(style), ">"]);
    }

    fn write(&mut self, leaf: &Leaf, text: &str, out: &mut String) {
        let closing = match leaf {
            Leaf::Text | Leaf::Marker => "",
            Leaf::Code => {
                out.push_str("<code>");
                "</code>"
            }
            Leaf::Block { language } if language.is_empty() => {
                out.push_str("<pre>");
                "</pre>"
            }
            Leaf::Block { language } => {
                out.extend(["<pre><code class=\"language-", language, "\">"]);
                "</code></pre>"
            }
        };
        escape(text, out);
        out.push_str(closing);
    }
}

fn tag(style: &Style) -> &'static str {
    match style {
        Style::Quote => "blockquote",
        Style::Heading(_) | Style::Bold => "b",
        Style::Italic => "i",
        Style::Strike => "s",
        Style::Spoiler => "tg-spoiler",
        Style::Link(_) => "a",
    }
}

pub(crate) fn escape(text: &str, out: &mut String) {
    for c in text.chars() {
        match c {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            _ => out.push(c),
        }
    }
}

fn unescape(html: &str) -> String {
    html.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markups(markdown: &str, limit: Option<usize>) -> Vec<String> {
        render(markdown, limit).into_iter().map(|part| part.markup).collect()
    }

    /// The text that Telegram would show, after checking the part by Telegram's rules.
    fn shown(markup: &str, limit: usize) -> String {
        let mut pieces = markup.split('<');
        let mut text = pieces.next().unwrap().to_owned();
        let mut open = Vec::new();
        let mut entities = 0;
        for piece in pieces {
            let (tag, after) = piece.split_once('>').unwrap();
            let name = tag.split(' ').next().unwrap();
            if let Some(closed) = name.strip_prefix('/') {
                assert_eq!(open.pop(), Some(closed), "{markup}");
            } else {
                let is_code = name == "code" || name == "pre";
                assert!(!is_code || open.iter().all(|outer| ["blockquote", "pre"].contains(outer)), "{markup}");
                assert!(!open.contains(&name) && !open.contains(&"code"), "{markup}");
                entities += usize::from(!open.contains(&"pre"));
                open.push(name);
            }
            text.push_str(after);
        }
        assert!(open.is_empty() && entities <= 100 && markup.len() <= 32_768 && !text.contains('>'), "{markup}");
        let text = unescape(&text);
        assert!(!text.trim().is_empty() && text.encode_utf16().count() <= limit, "{markup}");
        text
    }

    #[test]
    fn markdown_becomes_the_html_that_telegram_knows() {
        let cases = [
            ("# A\n- *b* ~~c~~ ||d||", "<b>A</b>\n\n• <i>b</i> <s>c</s> <tg-spoiler>d</tg-spoiler>"),
            ("a < b && `<div>` <b>", "a &lt; b &amp;&amp; <code>&lt;div&gt;</code> &lt;b&gt;"),
            ("**a `b` c**", "<b>a </b><code>b</code><b> c</b>"),
            ("[`a`](https://x.org/?b&c)", "<a href=\"https://x.org/?b&amp;c\">a</a>"),
            ("```c++\na\n```", "<pre><code class=\"language-c++\">a</code></pre>"),
            ("> `a`\n>> b\n> ```\n> c\n> ```", "<blockquote><code>a</code>\n\nb\n\n<pre>c</pre></blockquote>"),
            ("- **a\n  `b`\n  c**", "• <b>a\n  </b><code>b</code><b>\n  c</b>"),
        ];
        for (markdown, expected) in cases {
            assert_eq!(markups(markdown, None), [expected]);
        }
    }

    #[test]
    fn a_file_name_is_code_so_that_it_is_no_link() {
        let cases = [
            ("See memory/a_b.md, **run.sh**.", "See <code>memory/a_b.md</code>, <code>run.sh</code>."),
            ("改了SOUL.md和(main.py:12)", "改了<code>SOUL.md</code>和(<code>main.py</code>:12)"),
            ("[a.md](https://x.org)", "<a href=\"https://x.org\">a.md</a>"),
        ];
        let sites = "https://x.org/a_b.md x.org/a.md docs.rs/serde me@x.md www.x.md example.org a.txt";
        for (markdown, expected) in cases.into_iter().chain([(sites, sites)]) {
            assert_eq!(markups(markdown, None), [expected]);
        }
    }

    #[test]
    fn each_limit_is_used_up_and_never_passed() {
        let link = format!("[a](https://x.org/{}) ", "b".repeat(1000));
        let cases = [
            (" \n".to_owned(), None, 0),
            ("<".repeat(4096), None, 1),
            ("a".repeat(4097), Some(9000), 2),
            ("🎈".repeat(3000), None, 2),
            ("**a** ".repeat(100), None, 1),
            ("**a** ".repeat(101), None, 2),
            (link.repeat(40), None, 2),
            ("a".repeat(64), Some(0), 2),
        ];
        for (markdown, limit, count) in cases {
            let parts = markups(&markdown, limit);
            assert_eq!(parts.iter().map(|part| shown(part, 4096)).collect::<Vec<_>>().len(), count, "{markdown}");
        }
    }

    #[test]
    fn every_line_of_long_code_arrives_once_as_code() {
        let lines: Vec<_> = (0..400).map(|n| format!("  let 語{n} = <div> && \"🎉\";")).collect();
        let parts = markups(&markdown::code_block("rust", &lines.join("\n")), None);
        assert!(parts.len() == 3 && parts.iter().all(|part| part.starts_with("<pre>")));
        assert_eq!(parts.iter().map(|part| shown(part, 4096)).collect::<Vec<_>>().join("\n"), lines.join("\n"));
    }

    #[test]
    fn any_reply_is_valid_and_whole_at_any_limit() {
        let pieces = "word|語語|🎈| | |. |\n|\n\n|**|*|~~|`|\n```\n|\n> |\n- |\n  1. |\n# |<b>|&|[|](https://x.org)|![";
        let pieces: Vec<_> = pieces.split('|').chain(["||", "\n\n|a|b|\n|-|-|\n"]).collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let markdown: String = (0..rng.usize(..120)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let read = |limit| {
                let text: String = markups(&markdown, Some(limit)).iter().map(|part| shown(part, limit)).collect();
                text.replace(char::is_whitespace, "")
            };

            assert_eq!(read(rng.usize(32..120)), read(4096), "{markdown:?}");
        }
    }

    #[test]
    fn the_plain_fallback_keeps_link_targets() {
        assert_eq!(
            plain("<b>a &amp;lt; &lt;</b> <a href=\"https://x.org?a&amp;b\">c</a>"),
            "a &lt; < c (https://x.org?a&b)"
        );
    }

    #[test]
    fn the_plain_fallback_drops_targets_that_do_not_fit() {
        let full = "a".repeat(4096);
        assert_eq!(plain(&format!("<a href=\"https://x.org\">{full}</a>")), full);
    }

    #[test]
    fn damaged_markdown_is_valid_at_any_limit() {
        pinchbot_fakes::mutate::texts(pinchbot_fakes::mutate::MARKDOWN, |markdown, rng| {
            let limit = if rng.bool() { 4096 } else { rng.usize(32..200) };
            for part in markups(markdown, Some(limit)) {
                shown(&part, limit);
                assert!(plain(&part).encode_utf16().count() <= 4096, "{part:?}");
            }
        });
    }
}
