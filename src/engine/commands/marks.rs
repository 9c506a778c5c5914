//! `/marks`: lists what was written after outside text, and clears a mark.

use anyhow::Result;
use pinchbot_base::scope::Scope;

use super::first_word;
use crate::{
    app::Change,
    edits,
    gate::{Gate, Incoming},
};

pub(super) async fn marks(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    arguments: &str,
) -> Result<String> {
    let language = message.language;
    if message.scope != Scope::Private {
        return Ok(language.only_in_private());
    }
    let (action, name) = first_word(arguments);
    if !action.eq_ignore_ascii_case("clear") || name.is_empty() {
        return Ok(language.marks(&edits::list_marks(change, gate.agent).await?));
    }
    Ok(if edits::clear_marks(change, gate.agent, name).await? {
        language.marks_cleared()
    } else {
        language.no_such_mark()
    })
}
