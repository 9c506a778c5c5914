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
    Message, Picture,
    failure::{Class, Fault},
};

const GONE: &str = "(a picture that is no longer stored)";
const UNSEEN: &str = "(a picture that cannot be shown to you, as this model takes only text)";
const REFUSED: &str = "(a picture that cannot be shown to you, as the server refused it)";

/// Said of every picture, unlike "unsupported image", which is said of one.
const BLINDNESS: &[&str] = &[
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
const DAMAGE: &[&str] = &["load image", "decode image", "process image", "invalid image", "image: unknown format"];

/// Goes through a request's pictures, oldest first.
#[derive(Default)]
pub(super) struct Gallery {
    blind: bool,
    /// How many of the oldest are left out.
    skipped: usize,
    met: usize,
    shown: usize,
    /// About what those that are shown add to the body.
    pub bytes: usize,
}

/// A picture whose file is there. It is read only while it is serialised, so one at a time is in memory.
#[derive(Clone, Copy)]
pub(super) struct Shown<'a> {
    pub picture: &'a Picture,
    pub size: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Encoded<'a> {
    Base64(&'a Picture),
    DataUrl(&'a Picture),
}

impl Gallery {
    pub fn new(blind: bool, skipped: usize) -> Self {
        Self { blind, skipped, ..Self::default() }
    }

    /// The next picture, or the text that stands in for it.
    pub fn admit<'a>(&mut self, picture: &'a Picture) -> Result<Shown<'a>, &'static str> {
        self.met += 1;
        if self.blind || self.met <= self.skipped {
            return Err(if self.blind { UNSEEN } else { REFUSED });
        }
        let file = File::open(&picture.path).and_then(|file| file.metadata());
        let size = file.ok().filter(|file| file.is_file() && file.len() > 0).ok_or(GONE)?.len();
        self.shown += 1;
        self.bytes += size.div_ceil(3) as usize * 4;
        Ok(Shown { picture, size })
    }

    /// Whether the model missed them all, and not just because their files are gone.
    pub fn was_blind(&self) -> bool {
        self.met > 0 && self.shown == 0 && (self.blind || self.skipped > 0)
    }

    pub fn shows_model_is_blind(&self, fault: &Fault) -> bool {
        self.shown > 0 && fault.may_be_refusal() && fault.mentions(BLINDNESS)
    }

    /// How many to skip after a refusal that points at pictures: all but the latest message's, then half of the rest.
    pub fn fewer(&self, fault: &Fault, messages: &[Message]) -> Option<usize> {
        let blamed = match fault.class {
            Class::Other => fault.mentions(&["image", "图片"]),
            Class::Unavailable => fault.mentions(DAMAGE),
            // Too many bytes. Too many tokens are the caller's to shrink.
            Class::Overflow => fault.status == Some(413),
            _ => false,
        };
        let is_picture = |message: &&Message| matches!(message, Message::Picture(_));
        let latest = messages.iter().rev().skip_while(|message| !is_picture(message)).take_while(is_picture).count();
        let left = self.met.saturating_sub(self.skipped);
        (blamed && self.shown > 0).then(|| self.met - if latest < left { latest } else { left / 2 })
    }

    /// How many to skip after a refusal that nothing else explains: all.
    pub fn last_resort(&self, fault: &Fault) -> Option<usize> {
        (fault.class == Class::Other && self.shown > 0).then_some(self.met)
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
