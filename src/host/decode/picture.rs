//! Makes a picture into one that every vision model takes: a small, upright JPEG or PNG that is known to decode.
//!
//! GIF and WebP always become JPEG, since providers refuse animations and local servers refuse WebP.

use std::io::{BufRead, Cursor, Read, Seek, SeekFrom};

use fast_image_resize::{
    FilterType, ResizeAlg, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x3,
};
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Rgb, RgbImage, codecs::jpeg::JpegEncoder,
    metadata::Orientation,
};

use super::{Scaled, Unreadable, read_up_to};

pub(super) const JPEG: &str = "image/jpeg";
pub(super) const PNG: &str = "image/png";
pub(super) const MAX_BYTES: usize = 600 << 10;
/// Phones that advertise 50 megapixels take pictures with a little more.
const MAX_PIXELS: u64 = 52_000_000;
const TINY_BYTES: usize = 64 << 10;
const TINY_SIDE: u32 = 256;
const ROWS_IN_A_BAND: usize = 64;
const QUALITIES: [u8; 2] = [85, 65];
const JPEG_END: [u8; 2] = [0xFF, 0xD9];

impl From<ImageError> for Unreadable {
    fn from(error: ImageError) -> Self {
        if matches!(error, ImageError::Limits(_)) { Self::TooManyPixels } else { Self::Damaged }
    }
}

pub(super) fn scaled(
    source: impl BufRead + Seek,
    format: ImageFormat,
    longest_side: u32,
) -> Result<Scaled, Unreadable> {
    within(Limits::default(), source, format, longest_side.max(1))
}

/// Decodes a PNG only if it is intact and tiny. The PNG decoder has no unsafe code and obeys its limits.
pub(super) fn tiny_png(source: impl Read, longest_side: u32) -> Option<Scaled> {
    let bytes = read_up_to(source, TINY_BYTES).ok().filter(|bytes| bytes.len() < TINY_BYTES)?;
    let mut limits = Limits::default();
    limits.max_image_width = Some(TINY_SIDE);
    limits.max_image_height = Some(TINY_SIDE);
    limits.max_alloc = Some(1 << 20);
    within(limits, Cursor::new(bytes), ImageFormat::Png, longest_side.max(1)).ok()
}

fn within(
    limits: Limits,
    mut source: impl BufRead + Seek,
    format: ImageFormat,
    longest_side: u32,
) -> Result<Scaled, Unreadable> {
    let mut reader = ImageReader::with_format(&mut source, format);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Unreadable::TooManyPixels);
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let picture = DynamicImage::from_decoder(decoder)?;

    let is_light = source.seek(SeekFrom::End(0))? <= MAX_BYTES as u64;
    if is_light && width.max(height) <= longest_side && orientation == Orientation::NoTransforms {
        source.rewind()?;
        let bytes = read_up_to(source, MAX_BYTES)?;
        match format {
            ImageFormat::Png => return Ok(Scaled { bytes, media_type: PNG, width, height }),
            // Our decoder forgives a JPEG that was cut short, and a provider's may not.
            ImageFormat::Jpeg if bytes.ends_with(&JPEG_END) => {
                return Ok(Scaled { bytes, media_type: JPEG, width, height });
            }
            _ => {}
        }
    }
    let mut picture = DynamicImage::from(shrunk(picture, longest_side)?);
    picture.apply_orientation(orientation);
    encoded(picture.into_rgb8())
}

fn shrunk(picture: DynamicImage, side: u32) -> Result<RgbImage, Unreadable> {
    match picture.width().max(picture.height()) {
        longest if longest <= side => Ok(on_white(picture)),
        // Averaging whole pixels is quick and needs no memory, but frays letters unless each takes in several.
        longest if longest / 2 >= side => Ok(on_white(picture.thumbnail(side, side))),
        longest => filtered(&on_white(picture), f64::from(side) / f64::from(longest)).ok_or(Unreadable::Damaged),
    }
}

/// Resizes a band of rows at a time, so that no intermediate picture is held in memory.
fn filtered(picture: &RgbImage, scale: f64) -> Option<RgbImage> {
    let old_width = f64::from(picture.width());
    let old_height = f64::from(picture.height());
    let [width, height] = [old_width, old_height].map(|side| ((side * scale).round() as u32).max(1));
    let source = TypedImageRef::<U8x3>::from_buffer(picture.width(), picture.height(), picture).ok()?;
    let mut smaller = RgbImage::new(width, height);
    let mut resizer = Resizer::new();
    let row_bytes = width as usize * size_of::<U8x3>();
    // Binary fractions add up exactly, so that no band ends past the picture.
    let old_row = |row: usize| (row as f64 * old_height / f64::from(height) * 1024.0).floor() / 1024.0;
    for (band, first) in smaller.chunks_mut(row_bytes * ROWS_IN_A_BAND).zip((0..).step_by(ROWS_IN_A_BAND)) {
        let rows = band.len() / row_bytes;
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
        let options = options.crop(0.0, old_row(first), old_width, old_row(first + rows) - old_row(first));
        resizer.resize_typed(&source, &mut TypedImage::from_buffer(width, rows as u32, band).ok()?, &options).ok()?;
    }
    Some(smaller)
}

/// Transparent pixels are mostly black underneath, which would swallow dark lines and letters.
fn on_white(picture: DynamicImage) -> RgbImage {
    if !picture.has_alpha() {
        return picture.into_rgb8();
    }
    let picture = picture.into_rgba8();
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0;
        Rgb([red, green, blue].map(|value| 255 - (u16::from(255 - value) * u16::from(alpha) / 255) as u8))
    })
}

fn encoded(mut picture: RgbImage) -> Result<Scaled, Unreadable> {
    loop {
        let (width, height) = picture.dimensions();
        for quality in QUALITIES {
            let mut bytes = Vec::new();
            JpegEncoder::new_with_quality(&mut bytes, quality).encode_image(&picture)?;
            if bytes.len() <= MAX_BYTES {
                return Ok(Scaled { bytes, media_type: JPEG, width, height });
            }
        }
        picture = shrunk(picture.into(), width.max(height) * 3 / 4)?;
    }
}
