//! Finds the latest messages that show what a chat or a person is called.

use anyhow::Result;
use pinchbot_common::{Address, Envelope, Untrusted, UserId};

use crate::{
    MessageKind,
    db::{Db, Json, storable, to_json},
    types::DamagedRow,
};

/// The record has no index by author, so a person is looked for only among this many of its latest rows.
const ROWS_SEARCHED: i64 = 20_000;

impl Db {
    /// For an address with no thread, a message in one of the chat's topics will do.
    pub async fn last_envelope_at(&self, account: &str, address: &Address) -> Result<Option<Envelope>> {
        // Typed text cannot match either piece of JSON, since its quotation marks are escaped.
        let sql = r#"SELECT id, envelope FROM inbox
                     WHERE account = $1 AND chat = $2 AND kind = $3 AND fate <> 'ours'
                     AND (replace(envelope, $4, '') <> envelope OR ($5 = 0 AND envelope NOT LIKE '%{"private_thread":%'))
                     ORDER BY id DESC LIMIT 1"#;
        let chat = storable(address.chat.as_str());
        let kind = MessageKind::Received as i64;
        let is_a_thread = i64::from(address.thread.is_some());
        let row: Option<(i64, Json<Envelope>)> =
            self.link.row(sql, &[&account, &chat, &kind, &to_json(address)?, &is_a_thread]).await?;
        Ok(row.and_then(|(id, envelope)| self.readable(envelope, || DamagedRow::Inbox(id))))
    }

    /// The name under which they last wrote to any of the platform's accounts.
    pub async fn last_name_of(&self, platform: &str, person: &UserId) -> Result<Option<Untrusted>> {
        let sql = "SELECT author_name FROM record
                   WHERE id > (SELECT max(id) FROM record) - $3 AND author = $2 AND is_ours = 0 AND author_name <> ''
                   AND (account = $1 OR account LIKE $1 || '/%')
                   ORDER BY id DESC LIMIT 1";
        let name: Option<String> =
            self.link.value(sql, &[&platform, &storable(person.as_str()), &ROWS_SEARCHED]).await?;
        Ok(name.map(Untrusted::new))
    }
}
