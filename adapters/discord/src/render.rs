//! Writes replies in Discord's Markdown, escaping only what Discord would otherwise take for markup.
//!
//! URLs and tokens such as `<:wave:1>` stay as written, since a backslash would break them. Code has no escapes, so
//! backticks that would end it are held apart by a zero-width space.

use pinchbot_common::{
    Part,
    markdown::{self, Dialect, Leaf, Limits, Style},
};

const ZERO_WIDTH_SPACE: char = '\u{200B}';
/// Discord has no headings below this level.
const MAX_HEADING_LEVEL: u8 = 3;

/// Renders `markdown` as Discord messages. `limit` can only lower Discord's own.
pub(crate) fn render(markdown: &str, limit: Option<usize>) -> Vec<Part> {
    markdown::render::<Markdown>(markdown, limit)
}

#[derive(Default)]
struct Markdown {
    in_quote: bool,
    in_link: bool,
    in_italic: bool,
    /// Whether the line is past the point where a heading, quote or list could start.
    mid_line: bool,
    /// Where the last closing delimiter ended.
    closed_at: usize,
    /// Where the backslash before the last literal `*` is.
    star_escape: Option<usize>,
}

impl Dialect for Markdown {
    /// Discord limits only the length of a message's `content`.
    const LIMITS: Limits = Limits { units: 2000, markup_counts: true, bytes: usize::MAX, entities: usize::MAX };
    const BULLET: &str = "- ";
    const STYLES_CODE: bool = true;

    fn open(&mut self, style: &Style, out: &mut String) {
        match style {
            Style::Quote => out.push_str("> "),
            Style::Heading(level @ ..=MAX_HEADING_LEVEL) => out.extend([&"#".repeat(usize::from(*level)), " "]),
            Style::Link(_) => out.push('['),
            _ => {
                if self.closed_at == out.len() && out.ends_with('*') {
                    out.push(ZERO_WIDTH_SPACE);
                }
                out.push_str(delimiter(style));
            }
        }
        self.mid_line = *style != Style::Quote;
        self.set_open(style, true);
    }

    fn close(&mut self, style: &Style, out: &mut String) {
        match style {
            Style::Link(url) if url.contains(['(', ')']) => out.extend(["](<", url, ">)"]),
            Style::Link(url) => out.extend(["](", url, ")"]),
            _ => out.push_str(delimiter(style)),
        }
        self.closed_at = out.len();
        self.set_open(style, false);
    }

    fn write(&mut self, leaf: &Leaf, text: &str, out: &mut String) {
        match leaf {
            Leaf::Marker => out.push_str(text),
            Leaf::Text => {
                for (number, line) in text.split('\n').enumerate() {
                    if number > 0 {
                        self.new_line(out);
                    }
                    self.write_line(line, out);
                }
            }
            Leaf::Code => {
                let fence = if text.contains('`') { "``" } else { "`" };
                let padding = |is_needed| if is_needed { " " } else { "" };
                out.extend([fence, padding(text.starts_with('`'))]);
                write_code(text, "`", out);
                out.extend([padding(text.ends_with('`')), fence]);
                self.mid_line = true;
            }
            Leaf::Block { language } => {
                out.extend(["```", language]);
                for line in text.split('\n') {
                    self.new_line(out);
                    write_code(line, "``", out);
                }
                self.new_line(out);
                out.push_str("```");
            }
        }
    }

    fn finish(self, out: &mut String) {
        // A star with no other to pair with is shown as it is.
        if let Some(at) = self.star_escape.filter(|_| out.matches('*').count() == 1) {
            out.remove(at);
        }
    }
}

impl Markdown {
    fn set_open(&mut self, style: &Style, is_open: bool) {
        match style {
            Style::Quote => self.in_quote = is_open,
            Style::Link(_) => self.in_link = is_open,
            Style::Italic => self.in_italic = is_open,
            _ => {}
        }
    }

    fn new_line(&mut self, out: &mut String) {
        out.push_str(if self.in_quote { "\n> " } else { "\n" });
        self.mid_line = false;
    }

    fn write_line(&mut self, line: &str, out: &mut String) {
        let block_marker = if self.mid_line { None } else { block_marker(line) };
        self.mid_line |= !line.trim_start().is_empty();
        let mut intact_until = 0;
        for (at, c) in line.char_indices() {
            if at >= intact_until && c.is_ascii_punctuation() {
                let (before, rest) = line.split_at(at);
                intact_until = at + intact_len(before, rest);
                let previous = before.chars().next_back();
                let next = rest.chars().nth(1);
                if block_marker == Some(at) || self.is_markup(previous, c, next) {
                    if c == '*' {
                        self.star_escape = Some(out.len());
                    }
                    out.push('\\');
                }
            }
            out.push(c);
        }
    }

    /// A missing neighbour may turn out to be a delimiter, so it counts as the worst case.
    fn is_markup(&self, previous: Option<char>, c: char, next: Option<char>) -> bool {
        let both = |test: fn(char) -> bool| previous.is_some_and(test) && next.is_some_and(test);
        match c {
            '`' => true,
            '*' => self.in_italic || !both(|side| side == ' '),
            '_' => !both(|side| side.is_ascii_alphanumeric()),
            '~' | '|' => previous == Some(c) || next.is_none_or(|next| next == c),
            '\\' => !next.is_some_and(|next| next.is_ascii_alphanumeric() || next == ' '),
            '[' | ']' => self.in_link,
            '(' => previous == Some(']'),
            _ => false,
        }
    }
}

fn delimiter(style: &Style) -> &'static str {
    match style {
        Style::Quote | Style::Heading(..=MAX_HEADING_LEVEL) | Style::Link(_) => "",
        Style::Heading(_) | Style::Bold => "**",
        Style::Italic => "*",
        Style::Strike => "~~",
        Style::Spoiler => "||",
    }
}

/// Writes `code` so that no backtick directly follows `longest_run`.
fn write_code(code: &str, longest_run: &str, out: &mut String) {
    for (number, piece) in code.split('`').enumerate() {
        if number > 0 {
            out.extend(out.ends_with(longest_run).then_some(ZERO_WIDTH_SPACE));
            out.push('`');
        }
        out.push_str(piece);
    }
}

/// Where the character is that would make `line` a heading, a quote or an item.
fn block_marker(line: &str) -> Option<usize> {
    let text = line.trim_start();
    let (word, _) = text.split_once(' ')?;
    let indent = line.len() - text.len();
    match word.strip_suffix('.') {
        Some(number) if number.parse::<u64>().is_ok() => Some(indent + number.len()),
        _ => matches!(word, "#" | "##" | "###" | "-#" | ">" | ">>>" | "-" | "*").then_some(indent),
    }
}

/// How much of `rest` is the remainder of a URL or a custom emoji.
fn intact_len(before: &str, rest: &str) -> usize {
    let is_url = rest.starts_with("://") && (before.ends_with("http") || before.ends_with("https"));
    if is_url {
        let ends_url = |&(at, c): &(usize, char)| {
            c.is_whitespace() || c == '<' || c == '`' || rest.split_at(at).1.starts_with("](")
        };
        return rest.char_indices().find(ends_url).map_or(rest.len(), |(at, _)| at);
    }
    let Some(emoji) = rest.strip_prefix("<:").or_else(|| rest.strip_prefix("<a:")) else { return 0 };
    let after = emoji.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == ':');
    if after.starts_with('>') { rest.len() - after.len() } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markups(markdown: &str, limit: Option<usize>) -> Vec<String> {
        render(markdown, limit).into_iter().map(|part| part.markup).collect()
    }

    #[test]
    fn what_discord_shows_rightly_is_sent_unchanged() {
        let cases = [
            "# A\n\n- **b** *c* ~~d~~ ||e||\n  1. `f`\n\n> g\n> \n> ```sh\n> h\n> ```",
            "snake_case, 2*3, [[wiki]], Vec<String>, C:\\Users, ~5 | #1",
            "a * b * c",
            "<@123> <@&4> <#123> <t:1:R> <:_wave_1:1> <a:b__c:2> </new:1> <id:browse>",
            "https://x.org/_a_/b~~c?d=(e) and [f](https://x.org/g_h)",
            "**1. Title**\n``a`b`` and `` `c` ``",
        ];
        for markdown in cases {
            assert_eq!(markups(markdown, None), [markdown]);
        }
    }

    #[test]
    fn everything_else_is_fitted_or_escaped() {
        let cases = [
            ("#### A\n* __b__ _c_", "**A**\n\n- **b** *c*"),
            ("**注意：**这里", "**注意：**这里"),
            ("2*3*4 __init__.py a || b", r"2\*3\*4 \_\_init\_\_.py a \|\| b"),
            ("\\# a\n\\> b\n1\\. c\n\\- d\n-# e", "\\# a\n\\> b\n1\\. c\n\\- d\n\\-# e"),
            (r"\[a\](https://x.org) \` \\\*", r"[a]\(https://x.org) \` \\*"),
            // Discord would count on from the first number, and make a bullet of a minus.
            ("2. a\n5. b\n\n+ 1\n\n- 2", "2. a\n5\\. b\n\n+ 1\n\n\\- 2"),
            ("**a**_b_", "**a**\u{200B}*b*"),
            ("![a](https://x.org/b_(c))", "[a](<https://x.org/b_(c)>)"),
            ("````md\n```\na\n```\n````", "```md\n``\u{200B}`\na\n``\u{200B}`\n```"),
            ("a ```b``c```", "a ``b`\u{200B}`c``"),
            ("|a|b|\n|-|-|\n|1|2|", "```\na | b\n--+--\n1 | 2\n```"),
        ];
        for (markdown, expected) in cases {
            assert_eq!(markups(markdown, None), [expected]);
        }
    }

    #[test]
    fn markup_counts_toward_the_limit() {
        let bold = |length| format!("**{}**", "a".repeat(length));
        assert_eq!(markups(&bold(1996), None), [bold(1996)]);
        assert_eq!(markups(&bold(1997), Some(9000)), [bold(1996), bold(1)]);
        assert_eq!(markups(&r"\`".repeat(2000), None), [r"\`".repeat(1000), r"\`".repeat(1000)]);
        assert!(markups("\n ", None).is_empty());
    }

    #[test]
    fn long_code_is_fenced_in_every_part() {
        let lines: Vec<_> = (0..300).map(|n| format!("    print({n} * '🎉')")).collect();
        let parts = markups(&markdown::code_block("py", &lines.join("\n")), None);
        let code = parts.iter().map(|part| part.strip_prefix("```py\n").unwrap().strip_suffix("\n```").unwrap());
        assert_eq!(code.collect::<Vec<_>>().join("\n"), lines.join("\n"));
        assert_eq!(parts.len(), 4);
    }

    #[test]
    fn any_reply_is_valid_and_whole_at_any_limit() {
        let marks = " | |. |\n|\n\n|**|*|_|~~|\\|`|\n``` \n|\n> |\n- |\n  1. |\n# |[|](https://x.org) |\n\n";
        let marks: Vec<_> = marks.split('|').collect();
        let is_word = |c: &char| ('一'..='鿿').contains(c);
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut markdown = String::new();
            for word in ('一'..).take(rng.usize(..120)) {
                markdown.push_str(marks[rng.usize(..marks.len())]);
                markdown.extend(rng.bool().then_some(word));
            }
            let limit = rng.usize(32..200);
            let parts = markups(&markdown, Some(limit));
            for part in &parts {
                assert!(!part.trim().is_empty() && part.encode_utf16().count() <= limit, "{part:?}");
                assert_eq!(part.matches("```").count() % 2, 0, "{part:?}");
            }
            assert!(parts.concat().chars().filter(is_word).eq(markdown.chars().filter(is_word)), "{markdown:?}");
        }
    }

    #[test]
    fn damaged_markdown_fits_any_limit() {
        pinchbot_fakes::mutate::texts(pinchbot_fakes::mutate::MARKDOWN, |markdown, rng| {
            let limit = if rng.bool() { 2000 } else { rng.usize(32..200) };
            for part in markups(markdown, Some(limit)) {
                assert!(!part.trim().is_empty() && part.encode_utf16().count() <= limit, "{part:?} at {limit}");
            }
        });
    }
}
