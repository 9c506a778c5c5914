//! Puts text that someone else wrote into Markdown, so that it cannot become markup.

/// Escapes any text as one line of Markdown that shows it literally. Line breaks become spaces.
pub fn escape(text: &str) -> String {
    let text = text.trim();
    let after_digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let may_hold_formula = text.matches('$').count() > 1;
    let mut line = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let is_markup = match c {
            '\\' | '`' | '*' | '_' | '~' | '|' | '[' | ']' | '<' | '&' | '#' => true,
            '$' => may_hold_formula,
            '>' | '-' | '+' | '=' => at == 0,
            '.' | ')' => at > 0 && at == after_digits,
            _ => false,
        };
        if is_markup {
            line.push('\\');
        }
        line.push(if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') { ' ' } else { c });
    }
    line
}

/// Wraps `text` in a code fence that it cannot close.
pub fn code_block(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let text = text.strip_suffix('\n').unwrap_or(text);
    format!("{fence}{}\n{text}\n{fence}", language_name(language))
}

/// The name at the start of a fence's info string.
pub(super) fn language_name(info: &str) -> &str {
    info.split(|c: char| !c.is_ascii_alphanumeric() && !"+-#._".contains(c)).next().unwrap_or_default()
}
