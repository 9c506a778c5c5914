//! What the model can do. A tool gets the files of its turn's scope and nothing else.
//!
//! A tool that is unknown, refused or failing is a result for the model to read, and the turn goes on.

mod edit;
mod read;
mod write;

use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;

use crate::{
    model::{ToolCall, ToolSpec, estimate_tokens},
    workspace::{Edit, Files},
};

/// In a fixed order, since providers cache the prompt from its first byte.
pub static SPECS: LazyLock<Vec<ToolSpec>> = LazyLock::new(|| vec![edit::spec(), read::spec(), write::spec()]);

/// What the specs take of a model's window.
pub static TOKENS: LazyLock<usize> = LazyLock::new(|| {
    SPECS.iter().map(|it| estimate_tokens(&format!("{} {} {}", it.name, it.description, it.parameters))).sum()
});

pub enum Output {
    Text(String),
    /// Planned, and not yet made.
    Edit(Edit),
}

/// Blocks on the disk. `most_bytes` is how much of the output the model will be shown.
pub fn run(call: &ToolCall, files: Files, most_bytes: usize) -> Result<Output> {
    match call.name.as_str() {
        "edit" => edit::plan(files, arguments(call)?).map(Output::Edit),
        "read" => read::run(files, arguments(call)?, most_bytes).map(Output::Text),
        "write" => write::plan(files, arguments(call)?).map(Output::Edit),
        _ => bail!("there is no such tool"),
    }
}

fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T> {
    serde_json::from_str(&call.arguments).context("the arguments do not fit the tool's schema")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::{Value, json};

    use super::*;
    use crate::{scope::Scope, workspace::Workspace};

    /// The tool's output or error, and the file afterwards.
    fn on_file(text: &str, name: &str, arguments: Value) -> (String, String) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.md"), text).unwrap();
        let workspace = Workspace::new(folder.path().into(), "rooms".into(), &[], 1000).unwrap();
        let files = workspace.files(&Scope::Private);
        let output =
            match run(&ToolCall { id: "1".into(), name: name.into(), arguments: arguments.to_string() }, files, 20) {
                Ok(Output::Text(text)) => text,
                Ok(Output::Edit(edit)) => files.apply(&edit).map(|()| String::new()).unwrap(),
                Err(error) => format!("{error:#}"),
            };
        (output, fs::read_to_string(folder.path().join("a.md")).unwrap())
    }

    #[test]
    fn an_edit_needs_exactly_one_match_and_keeps_the_line_endings() {
        let cases = [
            ("a\nb\n", "b", "c", "", "a\nc\n"),
            ("a\r\nb\r\n", "a\nb", "c\nd", "", "c\r\nd\r\n"),
            ("a a", "a", "b", "more than once", "a a"),
            ("a", "z", "b", "not in the file", "a"),
            ("a", "", "b", "empty", "a"),
        ];
        for (before, old, new, complaint, after) in cases {
            let (output, file) =
                on_file(before, "edit", json!({"file_path": "a.md", "old_string": old, "newText": new}));
            assert!(output.contains(complaint) && output.is_empty() == complaint.is_empty(), "{output}");
            assert_eq!(file, after);
        }
    }

    #[test]
    fn a_read_gives_the_lines_asked_for() {
        let cases = [
            (json!({"path": "a.md", "offset": 2, "limit": 1}), "two\n[lines 2-2 of 5]"),
            (json!({"path": "a.md", "offset": 9}), "the file has only 5 lines"),
            (json!({"path": "a.md"}), "one\ntwo\nthree\nfour\nfive\n[lines 1-5 of 5; offset and limit reach the rest]"),
            (json!({"path": "."}), "a.md"),
            (json!({"path": "b.md"}), "there is no such file"),
        ];
        for (arguments, expected) in cases {
            assert_eq!(on_file("one\r\ntwo\r\nthree\r\nfour\r\nfive\r\n", "read", arguments).0, expected);
        }
    }
}
