//! Reads the files that strangers send, by their content and never by their name.
//!
//! A damaged or hostile file must neither crash nor swell the bot, so decoders run in a child process. Only plain text
//! and tiny PNGs, whose cost is known beforehand, are read in this one.

pub mod child;
mod excerpt;
mod kind;
mod name;
mod office;
mod page;
mod pdf;
mod picture;
#[cfg(test)]
mod tests;

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek},
    path::Path,
};

use image::ImageFormat;
use serde::{Deserialize, Serialize};

pub use self::{
    kind::{Kind, kind_of, kind_of_file, picture_extension, picture_extension_of},
    name::safe_name,
    page::Page,
};

/// What has been made of a file.
#[derive(Debug, PartialEq)]
pub enum Decoded {
    Content(Content),
    /// The file is not damaged, but its format is not supported.
    Unknown,
}

/// What a model can take in of a file.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Content {
    /// A long text is cut, and ends in a notice that says so. A picture has none.
    pub text: String,
    /// A picture, the pieces of a tall one from the top down, or the pages of a scan.
    pub pictures: Vec<Scaled>,
    pub left_out: Vec<LeftOut>,
}

/// A picture at the size that a model is shown.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaled {
    /// The child process sends these apart from the rest.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    pub media_type: String,
    pub width: u32,
    pub height: u32,
    /// The page of a scan that it shows.
    pub page: Option<u32>,
}

/// A part of a file that was not read, though the rest was.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum LeftOut {
    RestOfText,
    /// By their names.
    RestOfSheets(Vec<String>),
    UnreadablePages(Vec<u32>),
    /// These are over the limit on pictures.
    ScannedPages(Vec<u32>),
    /// Of a tall picture.
    LowerPart,
}

/// How many pictures one file may give, and how large each may be.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct PictureLimits {
    #[arg(long, default_value_t)]
    pub longest_side: u32,
    #[arg(long, default_value_t = 1)]
    pub count: usize,
}

impl PictureLimits {
    const NONE: Self = Self { longest_side: 0, count: 0 };
}

/// Why a file was not read. Each message completes the sentence "the file was not read: …".
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Unreadable {
    #[error("it is damaged")]
    Damaged,
    #[error("it has too many pixels")]
    TooManyPixels,
    #[error("it is too large once unpacked")]
    TooLarge,
    #[error("it is password-protected")]
    Locked,
    #[error("it has no text in it, and may be a scan")]
    NoText,
    /// It may be intact, and use an encoding that the PDF library lacks.
    #[error("its text could not be extracted")]
    Unextractable,
    #[error("reading it took too long")]
    TooSlow,
    /// The fault is this machine's, and is logged.
    #[error("it could not be opened")]
    Unavailable,
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        tracing::warn!("a file could not be decoded: {error}");
        Self::Unavailable
    }
}

/// Decodes a file. Its pictures come back upright.
pub async fn file(path: &Path, limits: PictureLimits) -> Result<Decoded, Unreadable> {
    let owned = path.to_owned();
    let attempt = tokio::task::spawn_blocking(move || decode_in_process(&owned, limits));
    let options = ["--longest-side", &limits.longest_side.to_string(), "--count", &limits.count.to_string()];
    match attempt.await.map_err(|_| Unreadable::Damaged)?? {
        Some(decoded) => Ok(decoded),
        None => child::ask(path, &options).await,
    }
}

/// Decodes the body of a web response. The result has no pictures.
pub async fn page(path: &Path, page: &Page) -> Result<Decoded, Unreadable> {
    // The program that runs unit tests has no `decode` command.
    if cfg!(test) {
        return page::text(BufReader::new(File::open(path)?), page);
    }
    child::ask(path, &["--page", &serde_json::to_string(page).map_err(io::Error::from)?]).await
}

/// Decodes the formats that are safe in this process. Returns `None` if the file needs a child process.
fn decode_in_process(path: &Path, limits: PictureLimits) -> Result<Option<Decoded>, Unreadable> {
    let mut source = BufReader::new(File::open(path)?);
    Ok(match Format::of(source.fill_buf()?) {
        Format::Picture(ImageFormat::Png) => picture::tiny_png(source, limits).map(Decoded::Content),
        Format::Other => Some(excerpt::plain(source)?),
        _ => None,
    })
}

fn any(mut source: impl BufRead + Seek, limits: PictureLimits) -> Result<Decoded, Unreadable> {
    match Format::of(source.fill_buf()?) {
        Format::Picture(format) => picture::scaled(source, format, limits).map(Decoded::Content),
        Format::Pdf => pdf::read(source, limits).map(Decoded::Content),
        Format::Zip => office::from_zip(source),
        Format::OldOffice => office::from_old_format(source),
        Format::Other => Ok(excerpt::plain(source)?),
    }
}

enum Format {
    Picture(ImageFormat),
    Pdf,
    Zip,
    /// XLS, DOC, PPT, or a newer office file with a password.
    OldOffice,
    Other,
}

impl Format {
    fn of(head: &[u8]) -> Self {
        if let Ok(format @ (ImageFormat::Jpeg | ImageFormat::Png | ImageFormat::Gif | ImageFormat::WebP)) =
            image::guess_format(head)
        {
            return Self::Picture(format);
        }
        if head.trim_ascii_start().starts_with(b"%PDF-") {
            return Self::Pdf;
        }
        if head.starts_with(b"PK\x03\x04") {
            return Self::Zip;
        }
        if head.starts_with(b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1") {
            return Self::OldOffice;
        }
        Self::Other
    }
}

fn read_up_to(source: impl Read, max: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(max as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
