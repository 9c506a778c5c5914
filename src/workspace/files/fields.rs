//! The `label: value` lines of IDENTITY.md and USER.md, read as people type them.

/// The first words of the hints in OpenClaw's template, which people often leave in.
const HINTS: [&str; 5] = [
    "pick something you like",
    "ai? robot? familiar?",
    "how do you come across",
    "your signature",
    "workspace-relative",
];
const BLANKS: [&str; 11] =
    ["none", "n/a", "tbd", "todo", "unknown", "not set", "your name", "无", "暂无", "待定", "待填写"];

const BRACKETS: [(char, char); 5] = [('(', ')'), ('（', '）'), ('<', '>'), ('[', ']'), ('{', '}')];
const QUOTES: [(char, char); 6] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('「', '」'), ('『', '』')];

/// Returns each `label: value` that is filled in, with the label in lower case.
pub(super) fn fields(text: &str) -> Vec<(String, String)> {
    let visible = pinchbot_base::text::without_comments(&console::strip_ansi_codes(text));
    let mut lines = visible.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).peekable();
    let mut fields = Vec::new();
    while let Some(line) = lines.next() {
        let Some((label, mut value)) = split(line) else { continue };
        // The value may stand on the next line, where a template had its hint.
        if trim_markup(value).is_empty()
            && let Some(next) = lines.next_if(|next| next.starts_with(char::is_whitespace) && split(next).is_none())
        {
            value = next;
        }
        let label = label.split(['(', '（', '/']).next().unwrap_or(label).trim_matches(|c: char| !c.is_alphabetic());
        let value = trim_markup(value);
        if !is_placeholder(value) {
            fields.push((label.to_lowercase(), value.to_owned()));
        }
    }
    fields
}

/// Splits a line at the first colon, or between a table row's first two cells.
fn split(line: &str) -> Option<(&str, &str)> {
    match line.trim().strip_prefix('|') {
        Some(row) => row.split_once('|').map(|(label, rest)| (label, rest.split('|').next().unwrap_or(rest))),
        None => line.split_once([':', '：']),
    }
}

/// Trims white space, emphasis and quotes.
pub(super) fn trim_markup(value: &str) -> &str {
    let bare = value.trim_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '_' | '`'));
    QUOTES.iter().find_map(|&(open, close)| bare.strip_prefix(open)?.strip_suffix(close)).map_or(bare, str::trim)
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_bracketed = |&(open, close): &(char, char)| {
        value.strip_prefix(open).and_then(|it| it.strip_suffix(close)).is_some_and(|inner| !inner.contains(close))
    };
    value.chars().all(|c| c.is_ascii_punctuation() || matches!(c, '…' | '—' | '–' | ' '))
        || BLANKS.contains(&lower.as_str())
        || HINTS.iter().any(|hint| lower.starts_with(hint))
        || (BRACKETS.iter().any(is_bracketed) && custom_emoji(value).is_none())
}

/// Returns the custom emoji `<:name:id>` that the value starts with, if any.
pub(super) fn custom_emoji(value: &str) -> Option<&str> {
    let word = value.split_whitespace().next()?;
    ((word.starts_with("<:") || word.starts_with("<a:")) && word.ends_with('>')).then_some(word)
}
