//! `/compact`.

use anyhow::Result;
use pinchbot_store::MessageStatus;

use super::{
    Halt, Turn,
    allowance::Allowance,
    budget,
    compaction::{self, Reason},
    ending, exposure, over_budget,
};

pub(super) async fn compact_on_request(turn: &mut Turn, focus: &str) -> Result<(), Halt> {
    if let Some((budget, name)) = budget::exhausted_budget(turn).await? {
        return over_budget::refuse_over_budget(turn, budget, &name).await;
    }
    turn.history.interrupt_open_calls();
    turn.progress.start = turn.history.end();
    let prompt = exposure::open_prompt(turn).await?;
    let language = turn.context.language;
    let before = turn.history.tokens();
    let notice = if turn.history.messages().len() < 2 {
        language.nothing_to_compact()
    } else if compaction::compact(turn, &prompt, &mut Allowance::of(&prompt), Reason::Asked(focus)).await?.has_replaced
    {
        language.compacted(before, turn.history.tokens())
    } else {
        language.not_compacted()
    };
    ending::end(turn, MessageStatus::Command, Some(notice.into())).await
}
