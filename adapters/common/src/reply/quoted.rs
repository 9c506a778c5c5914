//! Tells a call that a model has copied from what it read. Such a call is a quotation, and must not run.

use super::{
    Stage,
    calls::{self, WrittenCall},
    tags,
};

/// How much longer than its arguments a call may be in any template. This bounds the work that one bracket causes.
const MAX_MARKUP_BYTES: usize = 1000;
const MAX_BYTES_FOR_A_BYTE: usize = 4;
/// What a text gains when it is quoted in Markdown, and when it is quoted as a JSON string.
const BLOCK_ESCAPES: [(&str, &str); 3] = [("\n> ", "\n"), ("\\_", "_"), ("\\<", "<")];
const STRING_ESCAPES: [(&str, &str); 3] = [("\\n", "\n"), ("\\\"", "\""), ("\\\\", "\\")];

/// Whether `source` spells out this call anywhere, in any template.
pub fn spells_out(source: &str, call: &WrittenCall) -> bool {
    let WrittenCall::Read { name, arguments } = call else { return false };
    let longest = MAX_MARKUP_BYTES + MAX_BYTES_FOR_A_BYTE * arguments.to_string().len();
    let wanted = letters(call);
    let holds_it = |text: &str| {
        text.match_indices(['<', '[', '{', '`']).any(|(at, _)| {
            let (_, rest) = text.split_at(at);
            let (near, _) = rest.split_at(rest.floor_char_boundary(longest));
            let found = calls::marked(near).or_else(|| calls::unmarked(near));
            found.is_some_and(|(calls, _)| calls.iter().any(|other| letters(other) == wanted))
        })
    };
    let last_word = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or(name);
    let without = |escapes: &[(&str, &str)]| {
        escapes.iter().fold(source.to_owned(), |text, (escaped, plain)| text.replace(escaped, plain))
    };
    source.contains(last_word) && (holds_it(&without(&BLOCK_ESCAPES)) || holds_it(&without(&STRING_ESCAPES)))
}

/// What a call says, whatever its spaces and quotes, and the order of its fields.
fn letters(call: &WrittenCall) -> String {
    let WrittenCall::Read { name, arguments } = call else { return String::new() };
    let mut arguments = arguments.clone();
    arguments.sort_all_objects();
    format!("{name}{arguments}").replace("\\n", "").chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Puts each call of a model's output into a code block, where it is shown and does not run.
pub fn with_calls_as_code(output: &str) -> String {
    let mut shown = String::new();
    let mut copied = 0;
    for span in tags::strip(output, Stage::Complete).call_spans {
        let call = output.get(span.clone()).unwrap_or_default();
        let longest_run = call.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(longest_run.max(2) + 1);
        shown.push_str(output.get(copied..span.start).unwrap_or_default());
        if !shown.is_empty() && !shown.ends_with('\n') {
            shown.push('\n');
        }
        shown.push_str(&format!("{fence}\n{call}\n{fence}\n"));
        copied = span.end;
    }
    shown + output.get(copied..).unwrap_or_default()
}
