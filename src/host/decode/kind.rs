//! Tells from a file's first bytes how to send it. What a chat may not play or show goes as a document.

use std::{
    fs::File,
    io::{self, Seek},
    path::Path,
};

use super::{Format, read_up_to};

const HEADER_BYTES: usize = 64;

/// What a file is, by its first bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Picture,
    /// Opus in an Ogg container, which is the format of voice notes.
    OggOpus,
    Audio,
    Video,
    /// A PDF or an office file, whose text has to be extracted.
    Document,
    Other,
}

pub fn kind_of_file(path: &Path) -> io::Result<Kind> {
    Ok(kind_of(&read_up_to(File::open(path)?, HEADER_BYTES)?))
}

/// The usual extension for a picture that begins with these bytes. `None` if it is no picture that can be decoded.
pub fn picture_extension(head: &[u8]) -> Option<&'static str> {
    let Format::Picture(format) = Format::of(head) else { return None };
    format.extensions_str().first().copied()
}

/// Like [`picture_extension`], for an open file, which is left at its start.
pub fn picture_extension_of(mut file: &File) -> io::Result<Option<&'static str>> {
    let head = read_up_to(file, HEADER_BYTES)?;
    file.rewind()?;
    Ok(picture_extension(&head))
}

pub fn kind_of(head: &[u8]) -> Kind {
    let has = |at: usize, mark: &str| head.get(at..).is_some_and(|rest| rest.starts_with(mark.as_bytes()));
    let has_any = |at, marks: &[&str]| marks.iter().any(|mark| has(at, mark));
    // The first packet of an Ogg stream follows a table of segments, and names the codec.
    let packet = 27 + usize::from(head.get(26).copied().unwrap_or(0));
    match Format::of(head) {
        Format::Picture(_) => return Kind::Picture,
        Format::Pdf | Format::Zip | Format::OldOffice => return Kind::Document,
        Format::Other => {}
    }
    if has(0, "OggS") && has(packet, "OpusHead") {
        return Kind::OggOpus;
    }
    if has(0, "OggS") && has_any(packet + 1, &["vorbis", "FLAC"]) {
        return Kind::Audio;
    }
    if has(4, "ftyp") && has_any(8, &["M4A", "M4B"]) {
        return Kind::Audio;
    }
    if has(4, "ftyp") && has_any(8, &["iso", "mp4", "avc1", "M4V", "qt", "3gp", "dash"]) {
        return Kind::Video;
    }
    if has(0, "fLaC") || has(0, "RIFF") && has(8, "WAVE") {
        return Kind::Audio;
    }
    match head {
        // This is an ID3 tag, or a frame of MP3 or AAC.
        [b'I', b'D', b'3', 2..=4, ..] | [0xFF, 0xE2 | 0xE3 | 0xF0..=0xF3 | 0xF8..=0xFB, ..] => Kind::Audio,
        // This is WebM or Matroska.
        [0x1A, 0x45, 0xDF, 0xA3, ..] => Kind::Video,
        _ => Kind::Other,
    }
}
