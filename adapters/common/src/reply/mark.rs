//! Reads one tag or template token, in whichever brackets a model's template uses.

/// How far a closing bracket may be, which bounds the work that one opening bracket causes.
pub(super) const MAX_MARK_LENGTH: usize = 100;

/// Square brackets are ordinary text, so only these of Mistral's and LM Studio's count.
pub(super) const IN_SQUARE_BRACKETS: [&str; 7] =
    ["THINK", "/THINK", "TOOL_CALLS", "CALL_ID", "ARGS", "TOOL_REQUEST", "END_TOOL_REQUEST"];
/// Tokens that are written like a tag.
const PLAIN_TOKENS: [&str; 5] = ["start_of_turn", "end_of_turn", "bos", "eos", "end_of_utterance"];
const NAMESPACES: [&str; 4] = ["｜DSML｜", "seed:", "minimax:", "mm:"];

/// A tag such as `</think>`, or a token such as `<|im_end|>`.
pub(super) struct Mark<'a> {
    /// In lower case, with `_` between its words.
    pub name: String,
    pub form: Form,
    /// It comes from a model's template, and means nothing to a reader whatever its name.
    pub is_token: bool,
    /// The `x` of `<function=x>` or `<invoke name="x">`.
    pub label: &'a str,
    /// All that follows it.
    pub after: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Open,
    Close,
    Empty,
}

impl<'a> Mark<'a> {
    /// The mark that `text` starts with.
    pub fn read(text: &'a str) -> Option<Self> {
        if let Some(rest) = text.strip_prefix('[') {
            let (inside, after) = IN_SQUARE_BRACKETS
                .iter()
                .find_map(|known| Some((*known, rest.strip_prefix(known)?.strip_prefix(']')?)))?;
            return Self::tag(inside, after);
        }
        let (inside, after) = match text.strip_prefix('◁') {
            Some(rest) => up_to('▷', rest)?,
            None => up_to('>', text.strip_prefix('<')?)?,
        };
        Self::token(inside, after).or_else(|| Self::tag(inside, after))
    }

    /// Gemma opens with `<|name>` and closes with `<name|>`. Others have a bar on both sides.
    fn token(inside: &str, after: &'a str) -> Option<Self> {
        let opened = inside.strip_prefix(['|', '｜']);
        let closed = opened.unwrap_or(inside).strip_suffix(['|', '｜']);
        let name = closed.or(opened)?;
        let form = if opened.is_none() || name.starts_with('/') { Form::Close } else { Form::Open };
        Some(Self { name: normalised(name.trim_start_matches('/'))?, form, is_token: true, label: "", after })
    }

    fn tag(inside: &'a str, after: &'a str) -> Option<Self> {
        let inside = inside.trim();
        let form = match inside.as_bytes() {
            [b'/', ..] => Form::Close,
            [.., b'/'] => Form::Empty,
            _ => Form::Open,
        };
        let content = inside.trim_matches('/').trim();
        let content = NAMESPACES.iter().find_map(|namespace| content.strip_prefix(namespace)).unwrap_or(content);
        let (name, rest) = content.split_at(content.find([' ', '=']).unwrap_or(content.len()));
        let label = match rest.strip_prefix('=') {
            Some(label) => label.trim_matches('"'),
            None if rest.is_empty() => "",
            None => rest.split_once("=\"")?.1.split('"').next()?,
        };
        let name = normalised(name)?;
        Some(Self { is_token: PLAIN_TOKENS.contains(&name.as_str()), name, form, label, after })
    }

    pub fn opens(&self, name: &str) -> bool {
        self.form == Form::Open && self.name == name
    }

    pub fn closes(&self, name: &str) -> bool {
        self.form == Form::Close && self.name == name
    }
}

/// Each mark of `text`, with the text before it.
pub(super) fn marks(text: &str) -> impl Iterator<Item = (&str, Mark<'_>)> {
    text.match_indices(['<', '[', '◁']).filter_map(|(at, _)| {
        let (before, marked) = text.split_at(at);
        Some((before, Mark::read(marked)?))
    })
}

fn normalised(name: &str) -> Option<String> {
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '▁'));
    is_name.then(|| name.to_ascii_lowercase().replace('▁', "_"))
}

/// Splits `text` around a bracket that is near, and on the same line.
pub(super) fn up_to(bracket: char, text: &str) -> Option<(&str, &str)> {
    let (at, _) = text.char_indices().take(MAX_MARK_LENGTH).find(|&(_, c)| c == bracket || c == '\n')?;
    let (inside, rest) = text.split_at(at);
    Some((inside, rest.strip_prefix(bracket)?))
}
