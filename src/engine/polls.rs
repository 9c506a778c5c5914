//! The results of the bot's polls, as the model and the record are given them.

use anyhow::Result;
use pinchbot_base::text;
use pinchbot_common::MessageId;
use pinchbot_store::{Db, Poll};

const MAX_NAME_LENGTH: usize = 32;
/// For each option.
const MAX_NAMES: usize = 50;

/// An overheard message is cut at this length.
const MAX_CHATTER_LENGTH: usize = 1000;

/// The id of the inbox row that has a poll's results. A row with such an id is deleted with its message.
pub fn id_of_results(poll: &Poll) -> MessageId {
    MessageId::new(format!("{}#votes", poll.message))
}

/// How a poll stands.
pub struct Results<'a> {
    question: &'a str,
    options: Vec<Votes<'a>>,
}

/// The votes for one option.
struct Votes<'a> {
    option: &'a str,
    count: usize,
    /// Of some of the voters.
    names: Vec<String>,
}

impl<'a> Results<'a> {
    pub async fn of(db: &Db, account: &str, poll: &'a Poll) -> Result<Self> {
        let mut options: Vec<_> =
            poll.options.iter().map(|option| Votes { option, count: 0, names: Vec::new() }).collect();
        for (index, count, name) in db.votes(account, poll, MAX_NAMES.try_into()?).await? {
            let Some(votes) = options.get_mut(usize::try_from(index)?) else { continue };
            votes.count = count.try_into()?;
            votes.names.extend(Some(name).filter(|name| !name.is_empty()));
        }
        Ok(Self { question: &poll.question, options })
    }

    /// With no names, since a voter has not said anything in the chat.
    pub fn for_the_record(&self) -> String {
        let options: Vec<_> = self.options.iter().map(|it| format!("{} (votes: {})", it.option, it.count)).collect();
        format!("[poll {}: {}]", self.question, options.join(", "))
    }

    pub fn in_full(&self) -> String {
        self.with_names(MAX_NAMES)
    }

    pub fn as_chatter(&self) -> String {
        self.within(MAX_CHATTER_LENGTH)
    }

    /// With as many names as fit in so many characters.
    fn within(&self, max: usize) -> String {
        let most = self.options.iter().map(|votes| votes.names.len()).max().unwrap_or_default();
        let mut texts = (1..=most).rev().map(|names| self.with_names(names));
        texts.find(|text| text.chars().count() <= max).unwrap_or_else(|| self.with_names(0))
    }

    /// A line for each option. Whatever was typed is in quotes, so that a name cannot pass for a line or a count.
    fn with_names(&self, max: usize) -> String {
        let line = |Votes { option, count, names }: &Votes| {
            let mut shown: Vec<_> = names.iter().take(max).map(|it| quoted(&text::clip(it, MAX_NAME_LENGTH))).collect();
            let unnamed = count.saturating_sub(shown.len());
            shown.extend((unnamed > 0).then(|| format!("{unnamed} not named")));
            let voters = if shown.is_empty() { String::new() } else { format!(" ({})", shown.join(", ")) };
            format!("\n{}: {count}{voters}", quoted(option))
        };
        format!("Votes on {}:{}", quoted(self.question), self.options.iter().map(line).collect::<String>())
    }
}

fn quoted(typed: &str) -> String {
    serde_json::Value::from(typed.split_whitespace().collect::<Vec<_>>().join(" ")).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(count: usize, names: Vec<String>) -> Results<'static> {
        let no = Votes { option: "No", count: 0, names: Vec::new() };
        Results { question: "Tea?", options: vec![Votes { option: "Yes", count, names }, no] }
    }

    #[test]
    fn a_name_cannot_pass_for_a_result() {
        let text = results(1, vec!["x\")\n\"No\":\u{2028}9".into()]).in_full();
        assert_eq!(
            Vec::from_iter(text.lines()),
            [r#"Votes on "Tea?":"#, r#""Yes": 1 ("x\") \"No\": 9")"#, r#""No": 0"#]
        );
    }

    #[test]
    fn names_give_way_to_their_number_and_no_count_is_lost() {
        let text = results(300, vec!["Ann".into(); 50]).within(70);
        assert_eq!(text, "Votes on \"Tea?\":\n\"Yes\": 300 (\"Ann\", \"Ann\", 298 not named)\n\"No\": 0");
    }
}
