//! Arrays, images and text grids that start a Lenia world.

use std::io::{Cursor, Write};

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, GrayImage, ImageEncoder, ImageFormat, Rgb, RgbImage, RgbaImage};
use npyz::Order;

use crate::lenia::array;
use crate::support::Folder;

/// Starts a world from `source`, and returns the shape and the values of its cells.
#[track_caller]
fn read_cells(directory: &Folder, source: &str) -> (Vec<u64>, Vec<f32>) {
    directory.ok(&format!("run {source} --steps 0 --out out.npy"));
    directory.array("out.npy")
}

#[test]
fn a_short_last_axis_holds_the_channels() {
    let directory = Folder::new();
    for (axes, arguments, expected_shape) in [
        (&[20, 18, 3][..], "", &[3, 20, 18][..]),
        (&[6, 8, 3], "", &[3, 6, 8]),
        (&[20, 18, 1], "", &[20, 18]),
        (&[6, 8, 1], "--set world.size=[8,6]", &[6, 8]),
        (&[20, 18, 6], "--set rules.channels=6", &[6, 20, 18]),
        (&[5, 6, 7, 2], "--set rules.radius=2", &[2, 5, 6, 7]),
    ] {
        let (value_count, channel_count) = (axes.iter().product::<u64>(), axes[axes.len() - 1]);
        let values: Vec<_> = (0..value_count).map(|index| index as f32 / 4096.0).collect();
        directory.write("a.npy", array(axes, Order::C, &values));
        let cell_count = value_count / channel_count;
        let source_index = |index| index % cell_count * channel_count + index / cell_count;
        let expected = (0..value_count).map(|index| values[source_index(index) as usize]).collect();
        assert!(
            read_cells(&directory, &format!("a.npy {arguments}"))
                == (expected_shape.into(), expected),
            "{axes:?}"
        );
    }
}

#[test]
fn an_ambiguous_axis_order_is_rejected_until_the_scene_decides_it() {
    let directory = Folder::new();
    directory.write("a.npy", array(&[20, 18, 6], Order::C, &[0.5_f32; 2160]));
    directory.refuses("run a.npy", &["a.npy", "axis order", "rules.channels=6", "[6, 18, 20]"]);
    assert_eq!(read_cells(&directory, "a.npy --set world.size=[6,18,20]").0, [20, 18, 6]);
}

#[test]
fn a_small_pattern_with_five_columns_is_not_taken_for_particles() {
    let directory = Folder::new();
    directory.write(
        "a.npy",
        array(&[2, 5], Order::C, &[0.0, 1.0, 1.0, 0.5, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]),
    );
    assert_eq!(directory.json("run a.npy --steps 0")["metrics"]["mass"], 4.5);
    assert_eq!(
        directory.json("run a.npy --set system=particles --steps 0")["metrics"]["particles"],
        2
    );
}

#[test]
fn levels_are_scaled_and_only_rounding_errors_are_clamped() {
    let directory = Folder::new();
    for (bytes, expected) in [
        (array(&[1, 2], Order::C, &[51_u8, 255]), [0.2, 1.0]),
        (array(&[1, 2], Order::C, &[0_u8, 1]), [0.0, 1.0]),
        (array(&[1, 2], Order::C, &[13_107_u16, 65_535]), [0.2, 1.0]),
        (array(&[1, 2], Order::C, &[-1e-8_f32, 1.000_000_2]), [0.0, 1.0]),
    ] {
        directory.write("a.npy", bytes);
        assert_eq!(read_cells(&directory, "a.npy").1, expected);
    }
    directory.write("a.npy", array(&[1, 2], Order::C, &[0.5_f32, -0.001]));
    directory.refuses("run a.npy", &["a.npy", "[1, 0]", "-0.001"]);
}

#[test]
fn an_archive_must_hold_one_intact_array() {
    let directory = Folder::new();
    let create_archive = |names: &[&str], method| {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for name in names {
            let options = zip::write::SimpleFileOptions::default().compression_method(method);
            archive.start_file(*name, options).unwrap();
            archive.write_all(&array(&[1, 2], Order::C, &[0.25_f32, 0.5])).unwrap();
        }
        archive.finish().unwrap().into_inner()
    };
    directory.write("a.npz", create_archive(&["a.npy"], zip::CompressionMethod::Deflated));
    assert_eq!(read_cells(&directory, "a.npz").1, [0.25, 0.5]);
    directory.write("a.npz", create_archive(&["a.npy", "b.npy"], zip::CompressionMethod::Stored));
    directory.refuses("run a.npz", &["a.npz", "one array", "b.npy"]);
    let mut damaged = create_archive(&["a.npy"], zip::CompressionMethod::Stored);
    let offset = damaged.windows(4).position(|bytes| bytes == 0.25_f32.to_le_bytes()).unwrap();
    damaged[offset] ^= 1;
    directory.write("a.npz", damaged);
    directory.refuses("run a.npz", &["a.npz", "checksum"]);
}

#[test]
fn a_text_grid_may_have_any_shape_separator_and_labels() {
    let directory = Folder::new();
    for text in [
        "0,0.25,0.5\n0.75,1,0\n",
        "0;0,25;0,5\r\n0,75;1;0\r\n",
        "# saved\n0.0e+00 2.5e-01 5.0e-01\n7.5e-01 1.0e+00 0.0e+00\n",
        "0,1,2\n0,0.25,0.5\n0.75,1,0\n",
        ",0,1,2\n0,0,0.25,0.5\n1,0.75,1,0\n",
    ] {
        directory.write("g.csv", text);
        let expected = (vec![2, 3], vec![0.0, 0.25, 0.5, 0.75, 1.0, 0.0]);
        assert_eq!(read_cells(&directory, "g.csv --set system=lenia"), expected, "{text}");
    }
    directory.refuses("run g.csv", &["g.csv", "square", "system=lenia"]);
    for (text, cause) in
        [("0,1\n1", "row 1"), ("0,1\n1,x", "line 2"), ("0,1\n1,7", "7"), ("", "no grid")]
    {
        directory.write("g.csv", text);
        directory.refuses("run g.csv --set system=lenia", &["g.csv", cause]);
    }
}

#[test]
fn an_image_in_any_common_format_starts_a_world() {
    let directory = Folder::new();
    let image = RgbImage::from_fn(24, 16, |x, _| Rgb([if x < 8 { 51 } else { 204 }; 3]));
    for extension in ["png", "jpg", "JPEG", "gif", "bmp", "tif", "webp", "ppm"] {
        image.save(directory.path(&format!("a.{extension}"))).unwrap();
        let (shape, cells) = read_cells(&directory, &format!("a.{extension}"));
        let tolerance = if extension.starts_with(['j', 'J']) { 1.5 / 255.0 } else { 0.0 };
        let is_expected = |(index, cell): (usize, &f32)| {
            (cell - if index % 24 < 8 { 0.2 } else { 0.8 }).abs() <= tolerance
        };
        assert!(shape == [16, 24] && cells.iter().enumerate().all(is_expected), "{extension}");
    }
    image.save_with_format(directory.path("misnamed.png"), ImageFormat::Bmp).unwrap();
    assert_eq!(read_cells(&directory, "misnamed.png"), read_cells(&directory, "a.bmp"));
    let notice = directory.command("run a.png --steps 0").output().unwrap().stderr;
    assert!(String::from_utf8(notice).unwrap().contains("a.png carries no world"));
    directory.refuses("run life --set start.file=a.png", &["a.png", "[24, 16]", "world.size"]);
    directory.write("cut.bmp", &directory.read("a.bmp")[..100]);
    directory.refuses("run cut.bmp", &["cut.bmp", "image"]);
}

#[test]
fn a_colour_gives_its_luma_or_three_channels_times_its_alpha() {
    let directory = Folder::new();
    let pixels = vec![255, 0, 0, 255, 0, 255, 0, 255, 255, 255, 255, 51];
    RgbaImage::from_raw(3, 1, pixels).unwrap().save(directory.path("a.png")).unwrap();
    assert_eq!(read_cells(&directory, "a.png").1, [0.2126, 0.7152, 0.2]);
    let expected = [1.0, 0.0, 0.2, 0.0, 1.0, 0.2, 0.0, 0.0, 0.2];
    assert_eq!(read_cells(&directory, "a.png --set rules.channels=3").1, expected);
}

#[test]
fn the_exif_orientation_of_an_image_is_applied() {
    let (directory, mut bytes) = (Folder::new(), Vec::new());
    // A big-endian TIFF header and one entry: tag 0x112, the orientation, is 6, a quarter turn clockwise.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut encoder = PngEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif.into()).unwrap();
    encoder.write_image(&[255, 0, 0, 0, 0, 51], 3, 2, ExtendedColorType::L8).unwrap();
    directory.write("a.png", bytes);
    assert_eq!(read_cells(&directory, "a.png"), (vec![3, 2], vec![0.0, 1.0, 0.0, 0.0, 0.2, 0.0]));
}

#[test]
fn an_image_that_declares_too_many_pixels_is_rejected() {
    let directory = Folder::new();
    GrayImage::new(1, 1).save(directory.path("a.bmp")).unwrap();
    let mut bytes = directory.read("a.bmp");
    bytes[18..26].copy_from_slice([60_000_u32; 2].map(u32::to_le_bytes).as_flattened());
    directory.write("a.bmp", bytes);
    directory.refuses("run a.bmp", &["a.bmp", "60000", "limit"]);
}
