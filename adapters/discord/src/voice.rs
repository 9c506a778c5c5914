//! Measures an Ogg/Opus file for a voice note, without decoding it.
//!
//! Opus spends more bytes on speech than on silence, so the sizes of its packets stand in for loudness.

use std::{
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;

const SAMPLES_PER_SECOND: f64 = 48_000.0;
/// Discord's limit on a waveform's bytes.
const MAX_WAVEFORM_BYTES: usize = 256;
/// The identification header and the comment header come before the audio packets.
const HEADER_PACKETS: usize = 2;

/// The length and waveform that Discord wants with a voice note.
#[derive(Clone, Serialize)]
pub(crate) struct Voice {
    duration_secs: f64,
    waveform: String,
}

impl Voice {
    pub async fn of_file(path: &Path) -> Option<Self> {
        let path = path.to_owned();
        tokio::task::spawn_blocking(|| Self::read(BufReader::new(File::open(path).ok()?))).await.ok()?
    }

    fn read(mut input: impl Read) -> Option<Self> {
        let first = Page::read(&mut input)?;
        let [_version, _channels, low, high, ..] = *first.body.strip_prefix(b"OpusHead")? else { return None };
        let mut packets = Vec::new();
        let mut size = 0;
        let mut samples = 0;
        for page in std::iter::once(first).chain(std::iter::from_fn(|| Page::read(&mut input))) {
            samples = samples.max(page.position);
            for length in page.segments {
                size += usize::from(length);
                // A full segment is continued by the next.
                if length < u8::MAX {
                    packets.push(std::mem::take(&mut size));
                }
            }
        }
        let audible_samples = samples - i64::from(u16::from_le_bytes([low, high]));
        let sound = packets.get(HEADER_PACKETS..).filter(|sound| !sound.is_empty() && audible_samples > 0)?;
        let bars: Vec<_> = sound
            .chunks(sound.len().div_ceil(MAX_WAVEFORM_BYTES))
            .map(|bar| bar.iter().sum::<usize>() / bar.len())
            .collect();
        let loudest = bars.iter().fold(1, |loudest, bar| loudest.max(*bar));
        let bars: Vec<_> = bars.iter().map(|bar| (bar * 255 / loudest) as u8).collect();
        Some(Self {
            duration_secs: audible_samples as f64 / SAMPLES_PER_SECOND,
            waveform: BASE64_STANDARD.encode(bars),
        })
    }
}

struct Page {
    /// The number of samples up to the page's end, or -1 if no packet ends in it.
    position: i64,
    segments: Vec<u8>,
    body: Vec<u8>,
}

impl Page {
    fn read(input: &mut impl Read) -> Option<Self> {
        let mut take = |count| {
            let mut bytes = vec![0; count];
            input.read_exact(&mut bytes).ok().map(|()| bytes)
        };
        take(4).filter(|mark| mark == b"OggS")?;
        let _version_and_flags = take(2)?;
        let position = i64::from_le_bytes(take(8)?.try_into().ok()?);
        let _stream_sequence_and_checksum = take(12)?;
        let segment_count = take(1)?.pop()?;
        let segments = take(segment_count.into())?;
        let body = take(segments.iter().copied().map(usize::from).sum())?;
        Some(Self { position, segments, body })
    }
}
