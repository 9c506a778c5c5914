//! Recognises code in a message or a reply, where names, tags and tokens mean nothing.
//!
//! It checks one position at a time, so that backticks in text which the caller drops cannot mislead it.

/// A longer run of backticks opens no span. This bounds how often one paragraph is searched for a closing run.
const MAX_SPAN_DELIMITER_LENGTH: usize = 8;

/// The length of the code that `rest` starts with, or of its delimiters if they open none.
/// It is zero where `rest` starts with neither a backtick nor a tilde.
pub(crate) fn len(before: &str, rest: &str) -> usize {
    let Some(mark) = rest.chars().next().filter(|c| matches!(c, '`' | '~')) else { return 0 };
    let body = rest.trim_start_matches(mark);
    let width = rest.len() - body.len();
    let opens_fence = width >= 3
        && starts_line(before)
        && (mark == '~' || !body.chars().take_while(|&c| c != '\n').any(|c| c == '`'));
    if opens_fence {
        width + fence_len(body, mark, width)
    } else if mark == '`' && width <= MAX_SPAN_DELIMITER_LENGTH {
        width + span_len(body, width).unwrap_or(0)
    } else {
        width
    }
}

/// Whether the line holds nothing yet but the markers of quotes and lists.
fn starts_line(before: &str) -> bool {
    let before = before.trim_end_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
    before.is_empty() || before.ends_with('\n')
}

/// People close a fence at the end of its last line as often as on a line of its own.
fn fence_len(body: &str, mark: char, width: usize) -> usize {
    let mut len = 0;
    for line in body.split_inclusive('\n') {
        let text = line.trim_end();
        if text.len() - text.trim_end_matches(mark).len() >= width {
            return len + text.len();
        }
        len += line.len();
    }
    len
}

/// A span ends at a run as wide as its opening one, in the same paragraph.
fn span_len(body: &str, width: usize) -> Option<usize> {
    let mut rest = body;
    loop {
        let (_, found) = rest.split_at(rest.find(['`', '\n'])?);
        if let Some(next_line) = found.strip_prefix('\n') {
            rest = next_line.trim_start_matches([' ', '\t', '\r']);
            if rest.starts_with('\n') {
                return None;
            }
        } else {
            rest = found.trim_start_matches('`');
            if found.len() - rest.len() == width {
                return Some(body.len() - rest.len());
            }
        }
    }
}
