//! `keep`: copies a file to where it does not expire.
//!
//! Rooms do not have it, since `/forget me` and the limits on their files could not reach the copy.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pinchbot_host::decode::safe_name;
use pinchbot_model::ToolCall;
use serde::Deserialize;
use serde_json::json;

use super::{InBackground, Listed, Output, Tool, ToolContext, WRITE, on_disk};
use crate::{
    agent_loop::Effect,
    context::TurnContext,
    tool_policy::{Group, Reach},
};

pub static KEEP: Tool = Tool {
    name: "keep",
    description: "Save a received photo or file for good. Otherwise it expires.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {"path": {"type": "string"}, "name": {"type": "string", "description": "For the copy"}},
            "required": ["path"],
        })
    },
    group: Group::Fs,
    reach: Reach::Private,
    in_background: InBackground::Never,
    listed: Listed::Never,
    min_window: 16_000,
    check: |offer| offer.check(&WRITE),
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| Box::pin(run(context, call)),
};

#[derive(Deserialize)]
struct Arguments {
    path: PathBuf,
    #[serde(default)]
    name: String,
}

async fn run(context: &ToolContext<'_>, call: &ToolCall) -> Result<Output> {
    context.lapse_approvals().await?;
    let kept = on_disk(context, call, keep).await?;
    Ok(Output::Text(format!("Kept as {}.", kept.display())))
}

fn keep(turn: &TurnContext, Arguments { path, name }: Arguments) -> Result<PathBuf> {
    let files = turn.files();
    Ok(files.keep(&name_of_copy(&path, &name), files.open(&path)?)?)
}

/// The copy has the original's extension, so that it opens as the original does.
fn name_of_copy(original: &Path, wanted: &str) -> String {
    let original = safe_name(&original.to_string_lossy());
    if wanted.trim().is_empty() {
        return original;
    }
    let name = safe_name(wanted);
    match Path::new(&original).extension().filter(|it| Path::new(&name).extension() != Some(it)) {
        Some(extension) => format!("{name}.{}", extension.display()),
        None => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_has_a_safe_name_with_the_originals_extension() {
        let cases = [
            ("", "7-photo.jpg"),
            ("Roof receipt", "Roof_receipt.jpg"),
            ("a.jpg", "a.jpg"),
            ("../../SOUL.md", "SOUL.md.jpg"),
        ];
        for (wanted, expected) in cases {
            assert_eq!(name_of_copy(Path::new("received/7-photo.jpg"), wanted), expected);
        }
    }
}
