//! Parses the syntax of a chat command. The engine decides which commands exist.

use crate::Untrusted;

/// A `/word` and the text after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// The name is in lower case and has no slash.
    pub name: String,
    pub arguments: Untrusted,
}

impl Command {
    /// Parses `/name`, `/name: arguments` or `/name@handle arguments`. Returns `None` for another bot's command.
    pub fn parse(text: &str, own_handle: &str) -> Option<Self> {
        let line = text.trim().strip_prefix('/')?;
        let (word, arguments) = line.split_once(|c: char| c.is_whitespace() || c == ':').unwrap_or((line, ""));
        let (name, handle) = word.split_once('@').unwrap_or((word, own_handle));
        let well_formed = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
        (well_formed && handle.eq_ignore_ascii_case(own_handle))
            .then(|| Self { name: name.to_ascii_lowercase(), arguments: Untrusted::new(arguments.trim()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_commands_are_read() {
        let cases = [
            ("/allow", Some(("allow", ""))),
            (" /Allow@Wren_Bot  server ", Some(("allow", "server"))),
            ("/approve: AB12 deny", Some(("approve", "AB12 deny"))),
            ("/allow@other_bot", None),
            ("/etc/hosts is missing", None),
            ("/", None),
            ("try /allow", None),
        ];
        for (text, expected) in cases {
            let command = Command::parse(text, "wren_bot");
            assert_eq!(command.as_ref().map(|c| (c.name.as_str(), c.arguments.as_typed())), expected, "{text}");
        }
    }
}
