//! The bot's polls, and who has chosen what in them.

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Address, ChatId, Choice, MessageId, ThreadId, UserId};

use crate::{
    Poll,
    db::{Db, now, storable},
};

type Stored = (String, String, String, Option<String>, String, String, String);

fn read((platform_id, session, chat, thread, message, question, options): Stored) -> Poll {
    Poll {
        platform_id,
        session: SessionKey(session),
        address: Address { chat: ChatId::new(chat), thread: thread.map(ThreadId::new) },
        message: MessageId::new(message),
        question,
        options: options.split('\n').map(str::to_owned).collect(),
    }
}

impl Db {
    pub async fn add_poll(&mut self, account: &str, poll: &Poll) -> Result<()> {
        let sql = "INSERT INTO polls (account, platform_id, session, chat, thread, message, question, options, sent_at)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING";
        let Poll { platform_id, session, address, message, question, options } = poll;
        let thread = address.thread.as_ref().map(ThreadId::to_string);
        let options = options.iter().map(|option| option.replace('\n', " ")).collect::<Vec<_>>().join("\n");
        self.link
            .execute(
                sql,
                &[
                    &account,
                    platform_id,
                    &session.as_str(),
                    &address.chat.as_str(),
                    &thread,
                    &message.as_str(),
                    &storable(question),
                    &storable(&options),
                    &now(),
                ],
            )
            .await
            .map(drop)
    }

    pub async fn poll(&self, account: &str, platform_id: &str) -> Result<Option<Poll>> {
        let sql = "SELECT platform_id, session, chat, thread, message, question, options FROM polls
                   WHERE account = $1 AND platform_id = $2";
        Ok(self.link.row(sql, &[&account, &storable(platform_id)]).await?.map(read))
    }

    /// The poll in this message, or else the latest at the address.
    pub async fn poll_at(&self, account: &str, address: &Address, message: Option<&MessageId>) -> Result<Option<Poll>> {
        let sql = "SELECT platform_id, session, chat, thread, message, question, options FROM polls
                   WHERE account = $1 AND chat = $2 AND coalesce(thread, '') = $3 AND ($4 = '' OR message = $4)
                   ORDER BY id DESC LIMIT 1";
        let thread = address.thread.as_ref().map_or("", ThreadId::as_str);
        let message = storable(message.map_or("", MessageId::as_str));
        Ok(self.link.row(sql, &[&account, &address.chat.as_str(), &thread, &message]).await?.map(read))
    }

    /// Its votes go with it.
    pub async fn remove_poll(&mut self, account: &str, chat: &ChatId, message: &MessageId) -> Result<()> {
        let sql = "DELETE FROM polls WHERE account = $1 AND chat = $2 AND message = $3";
        self.link.execute(sql, &[&account, &chat.as_str(), &message.as_str()]).await.map(drop)
    }

    /// Deletes a person's votes in a chat. Returns the polls that had any, each with its account.
    pub async fn erase_votes_of(&mut self, chat: &SessionKey, voter: &UserId) -> Result<Vec<(String, Poll)>> {
        let sql = "SELECT id, account, platform_id FROM polls
                   WHERE (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))
                   AND EXISTS (SELECT 1 FROM votes WHERE poll = polls.id AND voter = $2)";
        let found: Vec<(i64, String, String)> = self.link.rows(sql, &[&chat.as_str(), &voter.as_str()]).await?;
        let mut polls = Vec::new();
        for (id, account, platform_id) in found {
            self.link.execute("DELETE FROM votes WHERE poll = $1 AND voter = $2", &[&id, &voter.as_str()]).await?;
            polls.extend(self.poll(&account, &platform_id).await?.map(|poll| (account, poll)));
        }
        Ok(polls)
    }

    pub async fn save_vote(
        &mut self,
        account: &str,
        poll: &Poll,
        voter: &UserId,
        name: &str,
        choice: &Choice,
    ) -> Result<()> {
        let (removed, added) = match choice {
            Choice::Only(options) => (0..=u8::MAX, options.as_slice()),
            Choice::Added(option) => (*option..=*option, std::slice::from_ref(option)),
            Choice::Removed(option) => (*option..=*option, [].as_slice()),
        };
        let sql = "DELETE FROM votes WHERE poll IN (SELECT id FROM polls WHERE account = $1 AND platform_id = $2)
                   AND voter = $3 AND choice BETWEEN $4 AND $5";
        let first = i64::from(*removed.start());
        let last = i64::from(*removed.end());
        self.link.execute(sql, &[&account, &poll.platform_id, &voter.as_str(), &first, &last]).await?;
        let sql = "INSERT INTO votes (poll, voter, choice, name)
                   SELECT id, $3, $4, $5 FROM polls WHERE account = $1 AND platform_id = $2 ON CONFLICT DO NOTHING";
        for option in added.iter().copied().map(i64::from) {
            self.link.execute(sql, &[&account, &poll.platform_id, &voter.as_str(), &option, &storable(name)]).await?;
        }
        Ok(())
    }

    /// At most so many votes for each option, each as the option's index, its number of votes and the voter's name.
    pub async fn votes(&self, account: &str, poll: &Poll, max_names: i64) -> Result<Vec<(i64, i64, String)>> {
        let sql = "SELECT choice, total, name FROM (
                       SELECT choice, name, count(*) OVER (PARTITION BY choice) AS total,
                           row_number() OVER (PARTITION BY choice ORDER BY name = '', name) AS place
                       FROM votes WHERE poll IN (SELECT id FROM polls WHERE account = $1 AND platform_id = $2)
                   ) AS ranked WHERE place <= $3 ORDER BY choice, place";
        self.link.rows(sql, &[&account, &poll.platform_id, &max_names]).await
    }
}
