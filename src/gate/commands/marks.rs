//! `/marks`: lists what was written after outside text, and clears a mark.

use anyhow::Result;
use pinchbot_base::scope::Scope;

use super::first_word;
use crate::{
    app::Change,
    gate::{Gate, Judged},
};

impl Gate<'_> {
    pub(super) async fn marks(&self, change: &mut Change<'_>, message: &Judged<'_>, arguments: &str) -> Result<String> {
        let language = change.app.language;
        if message.scope != Scope::Private {
            return Ok(language.only_in_private());
        }
        let (action, name) = first_word(arguments);
        if !action.eq_ignore_ascii_case("clear") || name.is_empty() {
            return Ok(language.marks(&change.list_marks(self.agent).await?));
        }
        Ok(if change.clear_marks(self.agent, name).await? { language.marks_cleared() } else { language.no_such_mark() })
    }
}
