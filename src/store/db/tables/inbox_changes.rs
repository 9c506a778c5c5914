//! Takes the words of an edited or deleted message out of the inbox.
//!
//! A late edit is a row of its own. It has the message's id, then `#` and more, and `$` is the next character.

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{ChatId, Envelope, MessageId, Trusted, Untrusted};

use crate::db::{Db, Json, Param, to_json};

impl Db {
    /// Removes a message if it had only been overheard. Returns whether the inbox now has no row for it.
    pub async fn take_back_chatter(&mut self, account: &str, message: &Trusted) -> Result<bool> {
        let key: &[&dyn Param] = &[&account, &message.address.chat.as_str(), &message.message.as_str()];
        let sql = "DELETE FROM inbox WHERE account = $1 AND chat = $2 AND message = $3 AND fate = 'not addressed'";
        self.link.execute(sql, key).await?;
        Ok(!self.link.finds("SELECT 1 FROM inbox WHERE account = $1 AND chat = $2 AND message = $3", key).await?)
    }

    /// Gives a stored message its new words, and removes its late edits but the one with the id `latest`.
    pub async fn edit_message(&mut self, account: &str, edited: &Envelope, latest: &MessageId) -> Result<()> {
        let chat = edited.trusted.address.chat.as_str();
        let message = edited.trusted.message.as_str();
        let sql = "DELETE FROM inbox WHERE account = $1 AND chat = $2
                   AND message > $3 || '#' AND message < $3 || '$' AND message <> $4";
        self.link.execute(sql, &[&account, &chat, &message, &latest.as_str()]).await?;

        let sql = "SELECT id, envelope FROM inbox
                   WHERE account = $1 AND chat = $2 AND message = $3 AND bot = $4 AND envelope IS NOT NULL";
        let row = self.link.row(sql, &[&account, &chat, &message, &edited.trusted.bot.as_str()]).await?;
        let Some((id, Json(Some(Envelope { trusted, .. })))) = row else { return Ok(()) };
        self.set_envelope(id, &Envelope { trusted, content: edited.content.clone() }).await
    }

    /// Drops the text of a message that its platform has deleted. One that waits keeps it until its turn has ended.
    pub async fn forget_message(&mut self, account: &str, chat: &ChatId, message: &MessageId) -> Result<()> {
        let sql = "UPDATE inbox SET envelope = CASE WHEN fate = 'waiting' THEN envelope END,
                       note = CASE WHEN fate = 'waiting' THEN 'deleted' ELSE note END
                   WHERE account = $1 AND chat = $2
                   AND message >= $3 AND message < $4 AND (message = $3 OR message > $3 || '#')";
        self.link.execute(sql, &[&account, &chat.as_str(), &message.as_str(), &format!("{message}$")]).await.map(drop)
    }

    /// Drops what a session's replies quote of a message.
    pub async fn forget_quotations(&mut self, session: &SessionKey, chat: &ChatId, message: &MessageId) -> Result<()> {
        // Replies come after the message, if the inbox still has that.
        let sql = "SELECT id, envelope FROM inbox WHERE session = $1
                   AND id > coalesce((SELECT min(id) FROM inbox WHERE chat = $2 AND message = $3), 0)
                   AND envelope LIKE $4";
        let pattern = format!(r#"%"reply_to":{{"message":{}%"quoted%"#, to_json(message)?);
        let rows = self.link.rows(sql, &[&session.as_str(), &chat.as_str(), &message.as_str(), &pattern]).await?;
        for (id, Json(envelope)) in rows {
            let Some(reply): Option<Envelope> = envelope else { continue };
            if reply.trusted.address.chat == *chat {
                self.set_without_quotation(id, reply).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn set_without_quotation(&mut self, id: i64, mut reply: Envelope) -> Result<()> {
        reply.content.quoted = None;
        reply.content.quoted_part = None;
        reply.content.quoted_attachments.clear();
        self.set_envelope(id, &reply).await
    }

    /// Gives a message that is still stored another text.
    pub async fn reword(&mut self, account: &str, chat: &ChatId, message: &MessageId, text: &str) -> Result<()> {
        let sql = "SELECT id, envelope FROM inbox
                   WHERE account = $1 AND chat = $2 AND message = $3 AND envelope IS NOT NULL";
        for (id, Json(envelope)) in self.link.rows(sql, &[&account, &chat.as_str(), &message.as_str()]).await? {
            let Some(mut envelope): Option<Envelope> = envelope else { continue };
            envelope.content.text = Untrusted::new(text);
            self.set_envelope(id, &envelope).await?;
        }
        Ok(())
    }

    async fn set_envelope(&mut self, id: i64, envelope: &Envelope) -> Result<()> {
        self.link.execute("UPDATE inbox SET envelope = $2 WHERE id = $1", &[&id, &to_json(envelope)?]).await.map(drop)
    }
}
