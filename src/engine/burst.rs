//! Messages that a person sent in one go: an album, a paste that their client split, or forwards with a comment.

use std::collections::HashSet;

use chrono::TimeDelta;
use pinchbot_common::Envelope;

/// The longest time between two pieces. Telegram gives times in whole seconds.
const MAX_GAP: TimeDelta = TimeDelta::seconds(2);

/// Whether further pieces may be on their way.
pub fn may_have_more(Envelope { trusted, content }: &Envelope) -> bool {
    trusted.album.is_some() || (trusted.form.is_message() && (content.may_continue || content.forwarded_from.is_some()))
}

pub fn is_of_one_album(first: &Envelope, second: &Envelope) -> bool {
    let first = &first.trusted;
    let second = &second.trusted;
    first.album.is_some() && (&first.album, &first.sender.id) == (&second.album, &second.sender.id)
}

/// Whether `next` is the rest of a paste, or one of the two is a forward and they were sent together.
pub fn continues(earlier: &Envelope, next: &Envelope) -> bool {
    let both = [earlier, next];
    (earlier.content.may_continue || both.iter().any(|it| it.content.forwarded_from.is_some()))
        && both.iter().all(|it| it.trusted.form.is_message())
        && earlier.trusted.sender.id == next.trusted.sender.id
        && (next.trusted.sent_at - earlier.trusted.sent_at).abs() <= MAX_GAP
}

/// The rows of the `others` that were sent in one go with one of the `known`. Each message comes with its inbox row.
pub fn pieces<'a>(known: &[(i64, &'a Envelope)], others: impl Iterator<Item = (i64, &'a Envelope)>) -> HashSet<i64> {
    let is_known = |row: i64| known.iter().any(|(known, _)| *known == row);
    let mut messages: Vec<_> = others.filter(|(row, _)| !is_known(*row)).chain(known.iter().copied()).collect();
    // Someone else may write between two pieces.
    messages.sort_by_key(|(row, envelope)| (envelope.trusted.sender.id.as_str(), *row));
    let bursts =
        messages.chunk_by(|(_, earlier), (_, next)| continues(earlier, next) || is_of_one_album(earlier, next));
    let in_bursts = bursts.filter(|burst| burst.iter().any(|(row, _)| is_known(*row))).flatten();
    let in_albums = messages.iter().filter(|(_, piece)| known.iter().any(|(_, it)| is_of_one_album(it, piece)));
    in_bursts.chain(in_albums).map(|(row, _)| *row).filter(|row| !is_known(*row)).collect()
}

#[cfg(test)]
mod tests {
    use pinchbot_common::Untrusted;

    use super::*;
    use crate::testing::group_message;

    #[test]
    fn a_burst_ends_at_a_pause_and_leaves_out_other_senders() {
        let forward = |sender, second| {
            let mut envelope = group_message(1, sender, "");
            envelope.content.forwarded_from = Some(Untrusted::default());
            envelope.trusted.sent_at += TimeDelta::seconds(second);
            envelope
        };
        let comment = group_message(1, "7", "look");
        let later = [forward("7", 1), forward("8", 1), forward("7", 3), forward("7", 6)];
        assert_eq!(pieces(&[(1, &comment)], (2..).zip(&later)), HashSet::from([2, 4]));
        assert_eq!(pieces(&[(1, &comment)], [(2, &comment)].into_iter()), HashSet::new());
    }
}
