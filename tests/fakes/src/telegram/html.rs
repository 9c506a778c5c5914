//! Reads HTML mode as strictly as Telegram does.

const TAGS: &str = "a b blockquote code del em i ins pre s span strike strong tg-emoji tg-spoiler tg-time u";

/// The text that a reader sees, or what is wrong with the markup.
pub(super) fn visible_text(markup: &str) -> Result<String, String> {
    let mut text = String::new();
    let mut open = Vec::new();
    let mut rest = markup;
    while let Some((before, after)) = rest.split_once('<') {
        unescape(before, &mut text);
        let (tag, after) = after.split_once('>').ok_or("Unclosed start tag")?;
        let name = tag.split(char::is_whitespace).next().unwrap_or_default().to_ascii_lowercase();
        match name.strip_prefix('/') {
            Some(closed) if open.pop().as_deref() == Some(closed) => {}
            Some(_) => return Err("Unmatched end tag".into()),
            None if name == "span" && !tag.contains("tg-spoiler") => {
                return Err("Tag \"span\" must have class \"tg-spoiler\"".into());
            }
            None if TAGS.split(' ').any(|known| known == name) => open.push(name),
            None => return Err(format!("Unsupported start tag \"{name}\"")),
        }
        rest = after;
    }
    unescape(rest, &mut text);
    match open.pop() {
        Some(name) => Err(format!("Can't find end tag corresponding to start tag \"{name}\"")),
        None => Ok(text),
    }
}

/// An entity that Telegram does not know stays as it was written.
fn unescape(escaped: &str, text: &mut String) {
    let mut pieces = escaped.split('&');
    text.extend(pieces.next());
    for piece in pieces {
        let entity = piece.split_once(';').and_then(|(name, rest)| Some((character(name)?, rest)));
        let (first, rest) = entity.unwrap_or(('&', piece));
        text.push(first);
        text.push_str(rest);
    }
}

fn character(entity: &str) -> Option<char> {
    match entity {
        "lt" => Some('<'),
        "gt" => Some('>'),
        "amp" => Some('&'),
        "quot" => Some('"'),
        _ => {
            let number = entity.strip_prefix('#')?;
            let (digits, radix) = number.strip_prefix('x').map_or((number, 10), |digits| (digits, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)
        }
    }
}
