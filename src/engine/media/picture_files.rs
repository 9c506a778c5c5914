//! Pictures among a chat's files: opening one for a model, and saving one that a model or an MCP server has made.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_host::decode::{self, Content, Decoded, PictureLimits, picture_extension, picture_extension_of};
use tempfile::NamedTempFile;

use super::{Storage, spool_file};
use crate::config::Config;

/// The longest side of a picture, in pixels. No provider makes use of more.
pub(super) const MAX_SIDE: u32 = 1568;
/// How the name of a picture that was made begins. That of a received file begins with its message's id.
pub(super) const MADE_PREFIX: &str = "made-";

/// A copy of a picture. The decoder opens it by its path, so it lies where no command can swap it for a link.
pub struct PictureFile(NamedTempFile);

impl PictureFile {
    /// `None` if the file is no picture. It waits for the disk.
    pub fn copy_of(config: &Config, file: File) -> Result<Option<Self>> {
        if picture_extension_of(&file)?.is_none() {
            return Ok(None);
        }
        let max = config.settings.limits.download_bytes;
        ensure!(file.metadata()?.len() <= max, "it is over the limit of {} MB for a picture", max >> 20);
        let mut copy = spool_file(&config.home)?;
        io::copy(&mut file.take(max), copy.as_file_mut())?;
        Ok(Some(Self(copy)))
    }

    /// Writes the bytes to a temporary file, and so waits for the disk.
    pub fn of_bytes(config: &Config, bytes: &[u8]) -> Result<Self> {
        let mut copy = spool_file(&config.home)?;
        copy.write_all(bytes)?;
        Ok(Self(copy))
    }

    /// Makes it upright and small enough for a model. A tall one comes in at most `max_pieces`.
    pub async fn decode(self, max_pieces: usize) -> Result<Content> {
        match decode::file(self.0.path(), PictureLimits { longest_side: MAX_SIDE, count: max_pieces }).await? {
            Decoded::Content(content) if !content.pictures.is_empty() => Ok(content),
            _ => bail!("it is not a picture"),
        }
    }
}

/// Saves a picture in `received/`, where it expires like any other. Returns its path in the scope.
pub async fn save_made_picture(storage: Storage<'_>, bytes: Vec<u8>) -> Result<PathBuf> {
    let extension = picture_extension(&bytes).context("what came back is not a picture")?;
    let name = format!("{MADE_PREFIX}{:08x}.{extension}", fastrand::u32(..));
    storage.store(bytes.len() as u64, move |files, max| files.save_received(&name, &*bytes, max)).await
}
