//! Decides which pictures a server is shown, and writes them into the body.
//!
//! A picture stays in the history, so one that a server refuses would fail every later request too. No refusal of
//! pictures is therefore final: the request is sent again with fewer, and a short text in the place of the others.

use std::{
    fs::{self, File},
    io,
};

use base64::{display::Base64Display, engine::general_purpose::STANDARD};
use serde::{Serialize, Serializer, ser::Error};

use crate::{
    failure::{FailureClass, RawFailure},
    message::{Message, Picture},
};

const GONE: &str = "(a picture that is no longer stored)";
const UNSEEN: &str = "(a picture that cannot be shown to you, as this model takes only text)";
const REFUSED: &str = "(a picture that cannot be shown to you, as the server refused it)";

/// These phrases mean that the model takes no pictures at all. "Unsupported image" is about just one, so it is not
/// listed.
const TEXT_ONLY_PHRASES: &[&str] = &[
    "support image input",
    "support vision",
    "support multimodal",
    "image input is not supported",
    "image inputs are not supported",
    "image input modality is not enabled",
    "image_url is only supported by certain models",
    "unknown variant `image_url`",
    "not a multimodal model",
    "missing data required for image input",
    "at most 0 image",
    "content must be a string",
];
/// llama.cpp and Ollama refuse a damaged picture with status 500.
const DAMAGED_PICTURE_PHRASES: &[&str] =
    &["load image", "decode image", "process image", "invalid image", "image: unknown format"];

/// Decides for each of a request's pictures, oldest first, whether it is sent.
#[derive(Default)]
pub(super) struct PictureFilter {
    is_text_only: bool,
    /// How many of the oldest are left out.
    skipped: usize,
    seen: usize,
    shown: usize,
    /// Roughly how many bytes the pictures that are sent add to the body.
    pub bytes: usize,
}

/// A picture whose file is there. It is read only while it is serialised, so one at a time is in memory.
#[derive(Clone, Copy)]
pub(super) struct Shown<'a> {
    pub picture: &'a Picture,
    pub size: u64,
}

/// Serializes a picture's file as Base64.
#[derive(Clone, Copy)]
pub(super) enum Encoded<'a> {
    Base64(&'a Picture),
    DataUrl(&'a Picture),
}

impl PictureFilter {
    pub fn new(is_text_only: bool, skipped: usize) -> Self {
        Self { is_text_only, skipped, ..Self::default() }
    }

    /// Returns the next picture, or as an error the text that replaces it.
    pub fn admit<'a>(&mut self, picture: &'a Picture) -> Result<Shown<'a>, &'static str> {
        self.seen += 1;
        if self.is_text_only || self.seen <= self.skipped {
            return Err(if self.is_text_only { UNSEEN } else { REFUSED });
        }
        let file = File::open(&picture.path).and_then(|file| file.metadata());
        let size = file.ok().filter(|file| file.is_file() && file.len() > 0).ok_or(GONE)?.len();
        self.shown += 1;
        self.bytes += size.div_ceil(3) as usize * 4;
        Ok(Shown { picture, size })
    }

    /// Whether all pictures were withheld from the model, for a reason other than missing files.
    pub fn pictures_withheld(&self) -> bool {
        self.seen > 0 && self.shown == 0 && (self.is_text_only || self.skipped > 0)
    }

    pub fn means_text_only(&self, error: &RawFailure) -> bool {
        self.shown > 0 && error.may_be_refusal() && error.mentions(TEXT_ONLY_PHRASES)
    }

    /// Returns how many pictures to skip after a refusal about pictures: first all but the latest message's, then half
    /// of the rest.
    pub fn skip_count(&self, error: &RawFailure, messages: &[Message]) -> Option<usize> {
        let blamed = match error.class {
            FailureClass::Other => error.mentions(&["image", "图片"]),
            FailureClass::Unavailable => error.mentions(DAMAGED_PICTURE_PHRASES),
            // Status 413 means too many bytes. If there are too many tokens, the caller must shrink the request.
            FailureClass::Overflow => error.status == Some(413),
            _ => false,
        };
        let is_picture = |message: &&Message| matches!(message, Message::Picture(_));
        let latest = messages.iter().rev().skip_while(|message| !is_picture(message)).take_while(is_picture).count();
        let left = self.seen.saturating_sub(self.skipped);
        (blamed && self.shown > 0).then(|| self.seen - if latest < left { latest } else { left / 2 })
    }

    /// Returns the number of all pictures, to skip them after a refusal that nothing else explains.
    pub fn last_resort(&self, error: &RawFailure) -> Option<usize> {
        (error.class == FailureClass::Other && self.shown > 0).then_some(self.seen)
    }
}

impl Serialize for Encoded<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self::Base64(picture) | Self::DataUrl(picture)) = self;
        let bytes = fs::read(&picture.path).map_err(S::Error::custom::<io::Error>)?;
        let data = Base64Display::new(&bytes, &STANDARD);
        match self {
            Self::Base64(_) => serializer.collect_str(&data),
            Self::DataUrl(_) => serializer.collect_str(&format_args!("data:{};base64,{data}", picture.media_type)),
        }
    }
}
