//! Pictures of grids.

use std::f32::consts::TAU;

use rotifer_render::{Camera, Cells, Image, Size, Style, density_colour};

fn draw(size: &[usize], values: &[f32], crisp: bool, pixels: [usize; 2]) -> Image {
    let world = std::array::from_fn(|axis| size.get(axis).map_or(0.0, |&side| side as f32));
    let camera = Camera::fit(world, Size::new(pixels[0], pixels[1]).unwrap());
    Cells { size, values, crisp }.draw(&camera, &Style::default())
}

fn pixel(image: &Image, x: usize, y: usize) -> [u8; 3] {
    image.pixels()[y * image.size().width() + x]
}

#[test]
fn density_runs_from_dark_through_bone_to_ember_with_a_contour_at_a_half() {
    let slope: Vec<f32> = (0..21 * 4).map(|cell| (cell % 21) as f32 / 20.0).collect();
    let image = draw(&[21, 4], &slope, false, [210, 40]);
    let [dark, bone, ember] = [6, 75, 190].map(|x| pixel(&image, x, 20).map(i32::from));
    assert!(dark.iter().all(|&part| part < 30), "{dark:?}");
    assert!(bone[2] > 150 && bone[0] - bone[2] < 40, "{bone:?}");
    assert!(ember[0] > 200 && ember[2] < 60, "{ember:?}");
    let bluest = (20..190).max_by_key(|&x| pixel(&image, x, 20)[2]).unwrap();
    assert!((104..=105).contains(&bluest), "the contour is at pixel {bluest}");
}

#[test]
fn crisp_cells_are_squares_and_each_channel_has_its_colour() {
    let image = draw(&[2, 1], &[1.0, 0.0, 0.0, 1.0], true, [20, 10]);
    assert_eq!(pixel(&image, 0, 0), pixel(&image, 9, 9));
    assert_eq!(pixel(&image, 10, 0), pixel(&image, 19, 9));
    assert_ne!(pixel(&image, 9, 5), pixel(&image, 10, 5));
}

#[test]
fn cells_smaller_than_pixels_are_averaged() {
    let checks: Vec<f32> = (0..64 * 64).map(|cell| ((cell + cell / 64) % 2) as f32 * 0.6).collect();
    let even = draw(&[64, 64], &[0.3; 64 * 64], false, [8, 8]);
    assert_eq!(draw(&[64, 64], &checks, false, [8, 8]), even);
}

#[test]
fn matter_in_3d_shows_where_the_camera_projects_it() {
    let mut values = vec![0.0; 16 * 16 * 16];
    values[(12 * 16 + 4) * 16 + 8] = 1.0;
    let image = draw(&[16, 16, 16], &values, false, [200, 160]);
    let reddest = (0..200 * 160).max_by_key(|&index| image.pixels()[index][0]).unwrap();
    let [x, y] = Camera::fit([16.0; 3], image.size()).project([8.5, 4.5, 12.5]).pixel;
    assert!(((reddest % 200) as f32 - x).hypot((reddest / 200) as f32 - y) < 3.0);
}

#[test]
fn no_single_cell_is_passed_over_as_empty_space_even_in_a_thin_world() {
    for size in [[7, 8, 10], [9, 1, 4], [1, 1, 1]] {
        let count: usize = size.iter().product();
        for cell in (0..count).step_by(3) {
            let [alone, in_haze] = [0.0, 0.0041].map(|haze| {
                let mut values = vec![haze; count];
                values[cell] = 1.0;
                draw(&size, &values, false, [40, 32])
            });
            // The haze is too faint to see, but has every sample taken.
            let pairs = alone.pixels().as_flattened().iter().zip(in_haze.pixels().as_flattened());
            assert!(pairs.map(|(a, b)| a.abs_diff(*b)).max() < Some(4), "{size:?}, cell {cell}");
            assert!(alone.pixels().iter().any(|pixel| pixel[0] > 40), "{size:?}, cell {cell}");
        }
    }
}

#[test]
fn a_smooth_field_has_its_own_density_at_each_pixel_and_across_the_seam() {
    let density =
        |x: f32, y: f32| 0.22 + 0.1 * (TAU * x / 24.0).sin() + 0.1 * (TAU * y / 20.0).cos();
    let middle = |index: usize| index as f32 + 0.5;
    let values: Vec<f32> =
        (0..24 * 20).map(|cell| density(middle(cell % 24), middle(cell / 24))).collect();
    let image = draw(&[24, 20], &values, false, [126, 105]);
    for (x, y) in (0..126).flat_map(|x| (0..105).map(move |y| (x, y))) {
        let [red, ..] = density_colour(density(middle(x) / 5.25, middle(y) / 5.25));
        let expected = 255.0 * (1.055 * red.powf(1.0 / 2.4) - 0.055);
        assert!((f32::from(pixel(&image, x, y)[0]) - expected).abs() < 1.5, "{x}, {y}");
    }
}
