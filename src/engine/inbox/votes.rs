//! Counts a vote in one of the bot's polls. It costs no model call.
//!
//! Each poll has one row among its chat's chatter, with the results so far, and each vote replaces that row. So the next
//! turn hears a poll's results once, however many have voted.

use anyhow::Result;
use pinchbot_common::{Content, Envelope, Form, ReplyTo, SenderKind, Trusted, Untrusted, Venue, Vote};
use pinchbot_store::{Arrival, Origin, Poll};

use super::verdict::{Verdict, judge};
use crate::{
    app::Change,
    gate::{self, Gate},
    polls::{Results, id_of_results},
    record,
};

/// `gate` may be any agent's, since only the poll shows where the vote belongs.
pub(super) async fn take_vote(gate: &Gate<'_>, change: &mut Change<'_>, vote: &Vote) -> Result<()> {
    let account = &gate.account.name;
    let Some(poll) = change.db.poll(account, &vote.poll).await? else { return Ok(()) };
    let envelope = envelope(account, vote, &poll);
    let agent = gate::route(gate.settings, &change.app.agents, gate.account, gate.grants, &envelope.trusted);
    let judged = judge(&Gate { agent, persona: &agent.persona(), ..*gate }, &envelope);

    // The vote of someone who is not let in counts, but nothing that they typed is kept.
    // A poll can be forwarded, so a voter may not be in its chat at all.
    let is_let_in = judged.verdict == Verdict::Chatter && judged.message.session.room() == poll.session.room();
    let name = if is_let_in { vote.voter_name.as_typed() } else { "" };
    change.db.save_vote(account, &poll, &vote.voter.id, name, &vote.choice).await?;
    let results = Results::of(&change.db, account, &poll).await?;
    record::follow_votes(&mut change.db, account, &poll, results.for_the_record()).await?;
    if is_let_in {
        let content = Content { text: Untrusted::new(results.as_chatter()), ..envelope.content.clone() };
        let with_results = Envelope { trusted: envelope.trusted.clone(), content };
        change.db.take_back_chatter(account, &envelope.trusted).await?;
        change.db.receive(account, &Arrival { envelope: &with_results, ..judged.arrival() }).await?;
    }
    Ok(())
}

fn envelope(account: &str, vote: &Vote, poll: &Poll) -> Envelope {
    let (address, venue) = vote.place.clone().unwrap_or_else(|| {
        // On a platform that does not say, a direct chat has its person's id.
        let is_direct = poll.address.chat.as_str() == vote.voter.id.as_str() && vote.voter.kind == SenderKind::Person;
        (poll.address.clone(), if is_direct { Venue::Direct } else { Venue::Group })
    });
    let trusted = Trusted {
        bot: vote.bot.clone(),
        address,
        venue,
        message: id_of_results(poll),
        form: Form::Vote,
        sender: vote.voter.clone(),
        reply_to: Some(ReplyTo::new(poll.message.clone(), true)),
        ..Origin::of_owner("", account, vote.voter.id.clone()).message
    };
    Envelope { trusted, content: Content { sender_name: vote.voter_name.clone(), ..Content::default() } }
}
