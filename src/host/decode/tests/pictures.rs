use image::{DynamicImage, ImageEncoder, Rgb, RgbImage, RgbaImage, codecs::jpeg::JpegEncoder};

use super::*;

pub(super) fn saved(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The only picture, as a model would see it.
fn seen(outcome: Result<Decoded, Unreadable>) -> RgbImage {
    let [scaled] = content(outcome).pictures.try_into().unwrap();
    pixels(&scaled)
}

pub(super) fn pixels(scaled: &Scaled) -> RgbImage {
    let format = ImageFormat::from_mime_type(&scaled.media_type).unwrap();
    let picture = image::load_from_memory_with_format(&scaled.bytes, format).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (scaled.width, scaled.height));
    assert!(scaled.bytes.len() <= picture::MAX_BYTES);
    picture
}

#[test]
fn every_format_is_scaled_to_the_longest_side() {
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Gif, ImageFormat::WebP] {
        for ((width, height), expected) in [((150, 30), (100, 20)), ((900, 1), (100, 1)), ((8, 9), (8, 9))] {
            assert_eq!(seen(decoded(&saved(RgbImage::new(width, height), format))).dimensions(), expected);
        }
    }
}

#[test]
fn scaling_leaves_no_seam() {
    let mut random = fastrand::Rng::with_seed(1);
    for (width, height) in (0..30).map(|_| (random.u32(84..200), random.u32(101..200))) {
        let ramp = RgbImage::from_fn(width, height, |_, y| Rgb([(y * 255 / height) as u8; 3]));
        let small = seen(decoded(&saved(ramp, ImageFormat::Png)));
        assert_eq!(small.width().max(small.height()), 100);
        let strays = |(_, y, pixel): (_, u32, &Rgb<u8>)| u32::from(pixel[0]).abs_diff(y * 255 / small.height()) > 6;
        assert!(!small.enumerate_pixels().any(strays), "{width} by {height}");
    }
}

#[test]
fn a_tall_picture_is_cut_into_pieces_that_miss_no_row() {
    let ramp = RgbImage::from_fn(20, 255, |_, y| Rgb([y as u8; 3]));
    let Content { pictures, left_out, .. } = content(decoded(&saved(ramp, ImageFormat::Png)));
    assert_eq!((pictures.len(), left_out), (3, vec![]));
    let mut reached = 1;
    for piece in pictures.iter().map(pixels) {
        assert!(piece.width() == 20 && piece[(0, 0)][0] <= reached);
        reached = piece[(0, piece.height() - 1)][0];
    }
    assert!(reached >= 253);
}

#[test]
fn the_pieces_of_a_tall_picture_are_capped_and_the_rest_is_named() {
    let Content { pictures, left_out, .. } = content(decoded(&saved(RgbImage::new(1, 900), ImageFormat::Png)));
    assert_eq!((pictures.len(), left_out), (LIMITS.count, vec![LeftOut::LowerPart]));
}

#[tokio::test]
async fn a_picture_that_fits_is_unchanged() {
    let unchanged =
        |bytes, media_type: &str| [Scaled { bytes, media_type: media_type.into(), width: 1, height: 1, page: None }];
    let [png, jpeg] = [ImageFormat::Png, ImageFormat::Jpeg].map(|format| saved(RgbImage::new(1, 1), format));
    assert_eq!(content(from_disk("a.txt", &png).await).pictures, unchanged(png, "image/png"));
    assert_eq!(content(decoded(&jpeg)).pictures, unchanged(jpeg, "image/jpeg"));
}

#[test]
fn only_a_tiny_png_is_decoded_without_a_child() {
    let is_tiny = |width| picture::tiny_png(&saved(RgbImage::new(width, 1), ImageFormat::Png)[..], LIMITS).is_some();
    assert!(is_tiny(256) && !is_tiny(257));
}

#[test]
fn a_photo_taken_sideways_is_turned_upright() {
    let turn_clockwise = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(turn_clockwise.to_vec()).unwrap();
    encoder.encode_image(&RgbImage::from_fn(32, 16, |x, _| Rgb([if x < 16 { 255 } else { 0 }; 3]))).unwrap();
    let upright = seen(decoded(&bytes));
    assert_eq!(upright.dimensions(), (16, 32));
    assert!(upright[(8, 4)][0] > 240 && upright[(8, 28)][0] < 15);
}

#[test]
fn a_sticker_is_shown_on_white() {
    assert!(seen(decoded(&saved(RgbaImage::new(8, 8), ImageFormat::WebP)))[(4, 4)][0] > 250);
}

#[test]
fn a_picture_that_would_expand_to_gigabytes_is_refused_from_its_header() {
    let mut gif = saved(RgbImage::new(1, 1), ImageFormat::Gif);
    gif[6..10].fill(0xFF);
    assert_eq!(decoded(&gif), Err(Unreadable::TooManyPixels));
}

#[test]
fn a_picture_cut_short_is_damaged() {
    let png = saved(RgbImage::new(50, 50), ImageFormat::Png);
    assert_eq!(decoded(&png[..50]), Err(Unreadable::Damaged));
}
