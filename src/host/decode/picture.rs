//! Makes a picture into one that every vision model takes: a small, upright JPEG or PNG that is known to decode.
//!
//! GIF and WebP always become JPEG, since providers refuse animations and local servers refuse WebP. A tall
//! picture, such as the screenshot of a whole page, is cut into pieces, since its words would be too small to read.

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

use super::{Content, LeftOut, PictureLimits, Scaled, Unreadable, read_up_to};

pub(super) const MAX_BYTES: usize = 600 << 10;
/// Phones that advertise 64 megapixels take pictures with a little more.
const MAX_PIXELS: u64 = 65_000_000;
/// A piece is at most this many times as high as it is wide, so that the screenshot of one phone screen stays whole.
const MAX_PIECE_RATIO: f64 = 2.4;
/// Pieces overlap by this fraction of their height, so that a line of text on the cut is whole in one of them.
const OVERLAP: f64 = 0.03;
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
    limits: PictureLimits,
) -> Result<Content, Unreadable> {
    within(Limits::default(), source, format, limits)
}

/// Decodes a PNG only if it is intact and tiny. The PNG decoder has no unsafe code and obeys its limits.
pub(super) fn tiny_png(source: impl Read, limits: PictureLimits) -> Option<Content> {
    let bytes = read_up_to(source, TINY_BYTES).ok().filter(|bytes| bytes.len() < TINY_BYTES)?;
    let mut of_decoder = Limits::default();
    of_decoder.max_image_width = Some(TINY_SIDE);
    of_decoder.max_image_height = Some(TINY_SIDE);
    of_decoder.max_alloc = Some(1 << 20);
    within(of_decoder, Cursor::new(bytes), ImageFormat::Png, limits).ok()
}

pub(super) fn check_size(width: u32, height: u32) -> Result<(), Unreadable> {
    if u64::from(width) * u64::from(height) > MAX_PIXELS { Err(Unreadable::TooManyPixels) } else { Ok(()) }
}

/// Decodes a picture as it is stored, and tells how to turn it upright.
pub(super) fn load(
    of_decoder: Limits,
    source: impl BufRead + Seek,
    format: ImageFormat,
) -> Result<(DynamicImage, Orientation), Unreadable> {
    let mut reader = ImageReader::with_format(source, format);
    reader.limits(of_decoder);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((DynamicImage::from_decoder(decoder)?, orientation))
}

fn within(
    of_decoder: Limits,
    mut source: impl BufRead + Seek,
    format: ImageFormat,
    limits: PictureLimits,
) -> Result<Content, Unreadable> {
    let (picture, orientation) = load(of_decoder, &mut source, format)?;
    let width = picture.width();
    let height = picture.height();
    let is_light = source.seek(SeekFrom::End(0))? <= MAX_BYTES as u64;
    if is_light && width.max(height) <= limits.longest_side && orientation == Orientation::NoTransforms {
        source.rewind()?;
        let bytes = read_up_to(source, MAX_BYTES)?;
        // Our decoder forgives a JPEG that was cut short, and a provider's may not.
        if format == ImageFormat::Png || format == ImageFormat::Jpeg && bytes.ends_with(&JPEG_END) {
            let unchanged = Scaled { bytes, media_type: format.to_mime_type().into(), width, height, page: None };
            return Ok(Content { pictures: vec![unchanged], ..Content::default() });
        }
    }
    if orientation == Orientation::NoTransforms {
        return in_pieces(picture, limits);
    }
    // Only a camera saves a picture on its side. It is turned once it is small, which takes less memory.
    let mut picture = DynamicImage::from(shrunk(picture, limits.longest_side.max(1))?);
    picture.apply_orientation(orientation);
    Ok(Content { pictures: vec![encoded(picture.into_rgb8())?], ..Content::default() })
}

/// Gives one piece, unless the picture is tall.
pub(super) fn in_pieces(picture: DynamicImage, limits: PictureLimits) -> Result<Content, Unreadable> {
    let side = limits.longest_side.max(1);
    let height = f64::from(picture.height());
    let highest_piece = (f64::from(picture.width()) * MAX_PIECE_RATIO).max(f64::from(side));
    if height <= highest_piece {
        return Ok(Content { pictures: vec![encoded(shrunk(picture, side)?)?], ..Content::default() });
    }
    let overlap = highest_piece * OVERLAP;
    let count = ((height - overlap) / (highest_piece - overlap)).ceil();
    let step = (height - overlap) / count;
    let piece = |index: usize| {
        let piece = picture.crop_imm(0, (index as f64 * step) as u32, picture.width(), (step + overlap) as u32 + 2);
        encoded(shrunk(piece, side)?)
    };
    Ok(Content {
        text: String::new(),
        pictures: (0..limits.count.min(count as usize)).map(piece).collect::<Result<_, _>>()?,
        left_out: (count as usize > limits.count).then_some(LeftOut::LowerPart).into_iter().collect(),
    })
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
                return Ok(Scaled {
                    bytes,
                    media_type: ImageFormat::Jpeg.to_mime_type().into(),
                    width,
                    height,
                    page: None,
                });
            }
        }
        picture = shrunk(picture.into(), width.max(height) * 3 / 4)?;
    }
}
