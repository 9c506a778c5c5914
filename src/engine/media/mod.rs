//! Files and speech, between a chat and a turn. A file passes through the spool, and is never in memory whole.

mod attach;
mod download;
mod picture_files;
mod receive;
mod retention;
mod speaker;
mod speech;
mod storage;
mod transcriber;

use std::{io, sync::Arc};

use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::home::{Home, create_private_folder};
use pinchbot_workspace::remove_where;
use tempfile::NamedTempFile;

use crate::{agent::Agent, config::Config};

pub use self::{
    attach::{as_link, attach, attach_again, attach_bytes, attach_file},
    picture_files::{PictureFile, save_made_picture},
    receive::{Opened, Perceived, Received, Receiver},
    retention::{Expiry, erase_files_of, erase_pictures_since, erase_private_files},
    speaker::Speaker,
    speech::Speech,
    storage::Storage,
    transcriber::Transcriber,
};

/// In one answer.
pub const MAX_FILES: usize = 10;

/// It is removed when dropped.
pub fn spool_file(home: &Home) -> io::Result<NamedTempFile> {
    create_private_folder(&home.spool())?;
    NamedTempFile::new_in(home.spool())
}

/// Removes old pictures and received files, and what a crash, a `/stop` or a refusal has left in the spool.
pub fn prune(config: &Config, agents: &[Arc<Agent>], expiry: Expiry, unsent_since: DateTime<Utc>) -> io::Result<()> {
    // A file may wait for an approval before it is queued.
    let spooled_before = unsent_since - TimeDelta::days(1);
    remove_where(&config.home.spool(), |changed, _| spooled_before > DateTime::<Utc>::from(changed));
    retention::expire(config, agents, expiry)
}
