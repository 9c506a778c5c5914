//! The pictures that a scanned page consists of: JPEG, fax or plain pixels.

use std::{collections::HashMap, io::Cursor, mem};

use hayro_ccitt::{DecodeSettings, EncodingMode};
use image::{DynamicImage, GrayImage, ImageFormat, Limits, RgbImage};
use pdf_extract::{Dictionary, Document, Object, ObjectId, Stream, content};

use super::inherited;
use crate::decode::{Content, LeftOut, PictureLimits, picture};

/// Beside words, a smaller picture is a logo or an illustration.
const MIN_PIXELS_BESIDE_WORDS: u64 = 500_000;
/// A picture this many times smaller than the page's largest is a stamp or a logo.
const SMALLER_BY: u64 = 10;
const MAX_NESTED_FORMS: usize = 2;

/// A document's pictures, still compressed.
pub(super) struct Images(HashMap<ObjectId, Stream>);

/// The pictures of one page.
pub(super) struct Scan<'a> {
    document: &'a Document,
    images: Vec<&'a Stream>,
    /// Clockwise.
    degrees: i64,
}

impl Images {
    /// Leaves empty pictures in their place, since the PDF library would try to read the pixels as text.
    pub fn take_from(document: &mut Document) -> Self {
        let streams = document.objects.iter_mut().filter_map(|(id, object)| Some((*id, object.as_stream_mut().ok()?)));
        let images =
            streams.filter(|(_, it)| matches!(it.dict.get(b"Subtype").and_then(Object::as_name), Ok(b"Image")));
        Self(images.map(|(id, image)| (id, mem::replace(image, Stream::new(Dictionary::new(), Vec::new())))).collect())
    }

    /// Returns `None` if the page has no picture that is large enough to matter.
    pub fn scan_on<'a>(&'a self, document: &'a Document, page: ObjectId, has_words: bool) -> Option<Scan<'a>> {
        let of_page = |key: &[u8]| inherited(document, document.get_dictionary(page).ok()?, key);
        let resources = of_page(b"Resources")?.as_dict().ok()?;
        let mut images = self.drawn_by(document, &document.get_page_content(page).ok()?, resources, MAX_NESTED_FORMS);
        let pixels = |image: &&Stream| size(document, image).map_or(0, |[x, y]| u64::from(x) * u64::from(y));
        let largest = images.iter().map(pixels).max()?;
        images.retain(|image| pixels(image) >= largest / SMALLER_BY);
        let degrees = of_page(b"Rotate").and_then(|it| it.as_i64().ok()).unwrap_or_default();
        (!has_words || largest >= MIN_PIXELS_BESIDE_WORDS).then_some(Scan { document, images, degrees })
    }

    /// Pages may share one list of resources, so only the drawing tells which pictures are on a page.
    fn drawn_by(&self, document: &Document, drawing: &[u8], resources: &Dictionary, depth: usize) -> Vec<&Stream> {
        let Ok(objects) = document.get_dict_in_dict(resources, b"XObject") else { return Vec::new() };
        let operations = content::Content::decode(drawing).map(|it| it.operations).unwrap_or_default();
        let names = operations.iter().filter(|it| it.operator == "Do").filter_map(|it| it.operands.first());
        let mut images = Vec::new();
        for id in names.filter_map(|name| objects.get(name.as_name().ok()?).ok()?.as_reference().ok()) {
            if let Some(image) = self.0.get(&id) {
                images.push(image);
            } else if depth > 0
                && let Ok(form) = document.get_object(id).and_then(Object::as_stream)
            {
                let resources = document.get_dict_in_dict(&form.dict, b"Resources").unwrap_or(resources);
                images.extend(self.drawn_by(
                    document,
                    &form.get_plain_content().unwrap_or_default(),
                    resources,
                    depth - 1,
                ));
            }
        }
        images
    }
}

impl Scan<'_> {
    /// Returns `None` if a picture is in a format that is not supported, such as JBIG2 or JPEG 2000.
    pub fn pictures(&self, limits: PictureLimits) -> Option<Content> {
        let mut shown = Content::default();
        for image in &self.images {
            let count = limits.count - shown.pictures.len();
            if count == 0 {
                shown.left_out.push(LeftOut::LowerPart);
                break;
            }
            let picture = self.decode(image)?;
            let upright = match self.degrees.rem_euclid(360) {
                90 => picture.rotate90(),
                180 => picture.rotate180(),
                270 => picture.rotate270(),
                _ => picture,
            };
            let pieces = picture::in_pieces(upright, PictureLimits { count, ..limits }).ok()?;
            shown.pictures.extend(pieces.pictures);
            shown.left_out.extend(pieces.left_out);
        }
        Some(shown)
    }

    fn decode(&self, image: &Stream) -> Option<DynamicImage> {
        let [width, height] = size(self.document, image).filter(|&[x, y]| picture::check_size(x, y).is_ok())?;
        let get = |key: &[u8]| image.dict.get_deref(key, self.document).ok();
        let none = Dictionary::new();
        let settings = get(b"DecodeParms").map(|it| it.as_array().ok().and_then(|list| list.last()).unwrap_or(it));
        let settings = settings.and_then(|it| self.document.dereference(it).ok()?.1.as_dict().ok()).unwrap_or(&none);
        let filters = image.filters().unwrap_or_default();
        let mut picture = match filters.split_last() {
            Some((&b"DCTDecode", others)) => {
                let jpeg = Cursor::new(unpacked(image, others, &none)?);
                return picture::load(Limits::default(), jpeg, ImageFormat::Jpeg).ok().map(|(picture, _)| picture);
            }
            Some((&b"CCITTFaxDecode", others)) => from_fax(&unpacked(image, others, &none)?, settings, width, height)?,
            _ => self.plain_pixels(image, unpacked(image, &filters, settings)?, width, height)?,
        };
        if get(b"Decode").and_then(|it| it.as_array().ok()?.first()?.as_float().ok()) == Some(1.0) {
            picture.invert();
        }
        Some(picture)
    }

    /// Reads black and white, grey, RGB, and colours from a palette.
    fn plain_pixels(&self, image: &Stream, bytes: Vec<u8>, width: u32, height: u32) -> Option<DynamicImage> {
        let bits = number(self.document, &image.dict, b"BitsPerComponent").unwrap_or(1) as usize;
        let row_bytes = bytes.len() / height as usize;
        if bits == 8 && row_bytes == 3 * width as usize {
            return RgbImage::from_raw(width, height, bytes).map(DynamicImage::from);
        }
        if !matches!(bits, 1 | 2 | 4 | 8) || row_bytes != (width as usize * bits).div_ceil(8) {
            return None;
        }
        let max = u8::MAX >> (8 - bits);
        let sample = |x: u32, y: u32| {
            let bit = x as usize * bits;
            (bytes[y as usize * row_bytes + bit / 8] >> (8 - bits - bit % 8)) & max
        };
        let space = image.dict.get_deref(b"ColorSpace", self.document).and_then(Object::as_array);
        let Ok([_, _, last, palette]) = space.map(Vec::as_slice) else {
            return Some(GrayImage::from_fn(width, height, |x, y| [sample(x, y) * (u8::MAX / max)].into()).into());
        };
        let palette = match self.document.dereference(palette).ok()?.1 {
            Object::Stream(stream) => stream.get_plain_content().ok()?,
            other => other.as_str().ok()?.to_vec(),
        };
        let channels = palette.len() / (usize::from(u8::try_from(last.as_i64().ok()?).ok()?) + 1);
        let colour = |x, y| match palette.chunks(channels).nth(sample(x, y).into()) {
            Some(&[red, green, blue]) => [red, green, blue].into(),
            other => [other.map_or(0, |grey| grey[0]); 3].into(),
        };
        matches!(channels, 1 | 3).then(|| RgbImage::from_fn(width, height, colour).into())
    }
}

fn number(document: &Document, dictionary: &Dictionary, key: &[u8]) -> Option<u32> {
    dictionary.get_deref(key, document).ok()?.as_i64().ok()?.try_into().ok()
}

fn size(document: &Document, image: &Stream) -> Option<[u32; 2]> {
    let side = |key: &[u8]| number(document, &image.dict, key).filter(|side| *side > 0);
    Some([side(b"Width")?, side(b"Height")?])
}

/// Undoes these of the picture's filters.
fn unpacked(image: &Stream, filters: &[&[u8]], settings: &Dictionary) -> Option<Vec<u8>> {
    let mut settings = settings.clone();
    // The library takes every sample for a whole byte, so it is told the length of a row in bytes.
    let whole = |key: &[u8], default| settings.get(key).and_then(Object::as_i64).unwrap_or(default);
    let bits = whole(b"BitsPerComponent", 8);
    if bits < 8 {
        let row_bytes = whole(b"Columns", 1).checked_mul(bits)?.checked_add(7)? / 8;
        settings.set("Columns", row_bytes);
    }
    let mut dictionary = Dictionary::new();
    dictionary.set("Filter", filters.iter().map(|name| Object::Name(name.to_vec())).collect::<Vec<_>>());
    dictionary.set("DecodeParms", settings);
    Stream::new(dictionary, image.content.clone()).get_plain_content().ok()
}

/// Office scanners save black and white pages as a fax machine sends them.
fn from_fax(bytes: &[u8], settings: &Dictionary, width: u32, height: u32) -> Option<DynamicImage> {
    struct Rows {
        width: usize,
        pixels: Vec<u8>,
    }
    impl hayro_ccitt::Decoder for Rows {
        fn push_row(&mut self, changes: &[u32]) {
            let start = self.pixels.len();
            let ends = changes.iter().map(|&end| self.width.min(end as usize)).chain([self.width]);
            for (end, shade) in ends.zip([u8::MAX, 0].into_iter().cycle()) {
                self.pixels.resize(self.pixels.len().max(start + end), shade);
            }
        }
    }

    let flag = |key: &[u8]| settings.get(key).and_then(Object::as_bool).ok();
    let decoding = DecodeSettings {
        columns: width,
        rows: height,
        end_of_block: flag(b"EndOfBlock").unwrap_or(true),
        end_of_line: flag(b"EndOfLine").unwrap_or(false),
        rows_are_byte_aligned: flag(b"EncodedByteAlign").unwrap_or(false),
        encoding: match settings.get(b"K").and_then(Object::as_i64).unwrap_or(0) {
            ..0 => EncodingMode::Group4,
            0 => EncodingMode::Group3_1D,
            1.. => EncodingMode::Group3_2D,
        },
        strict: false,
        cancel: None,
    };
    let mut rows = Rows { width: width as usize, pixels: Vec::new() };
    hayro_ccitt::decode(bytes, &mut rows, &decoding).ok()?;
    let mut picture = DynamicImage::from(GrayImage::from_raw(width, height, rows.pixels)?);
    if flag(b"BlackIs1") == Some(true) {
        picture.invert();
    }
    Some(picture)
}
