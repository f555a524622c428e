//! What ends up on the pixels.

use std::collections::BTreeSet;

use rotifer_render::{Camera, Dot, Dots, Image, Palette, Size, Style};

const RED: [f32; 3] = [1.0, 0.0, 0.0];

fn draw(dots: &[Dot], world: [f32; 3], size: &str, periodic: bool, style: &Style) -> Image {
    let dots = Dots { count: dots.len(), dot: |index: usize| dots[index], radius: 5.0, periodic };
    dots.draw(&Camera::fit(world, size.parse().unwrap()), style)
}

fn red(image: &Image, x: usize, y: usize) -> u8 {
    image.pixels()[y * image.size().width() + x][0]
}

fn matte() -> Style {
    Style { glow: 0.0, ..Style::default() }
}

#[test]
fn a_dot_covers_its_area_wherever_it_lies_between_pixels() {
    for shift in [0.0, 0.25, 0.5, 0.8] {
        let image = draw(
            &[Dot::at([30.0 + shift, 31.0 + shift, 0.0], RED)],
            [100.0, 60.0, 0.0],
            "100x60",
            false,
            &matte(),
        );
        let ground = linear(red(&image, 90, 5));
        let area: f64 = image.pixels().iter().map(|pixel| linear(pixel[0]) - ground).sum();
        assert!((area / (std::f64::consts::PI * 25.0) - 1.0).abs() < 0.02, "{area}");
        assert!(image.pixels().iter().any(|pixel| (60..200).contains(&pixel[0])), "no soft edge");
    }
}

#[test]
fn the_glow_fades_with_distance() {
    let image = draw(
        &[Dot::at([200.0, 200.0, 0.0], RED)],
        [400.0, 400.0, 0.0],
        "400x400",
        false,
        &Style::default(),
    );
    let levels = [200, 208, 220, 390].map(|x| red(&image, x, 200));
    assert!(levels[0] == 255 && levels.is_sorted_by(|a, b| a > b), "{levels:?}");
}

#[test]
fn a_trail_lies_behind_the_dot() {
    let dot = Dot { velocity: [100.0, 0.0, 0.0], ..Dot::at([60.0, 30.0, 0.0], RED) };
    let image = draw(&[dot], [100.0, 60.0, 0.0], "100x60", false, &matte());
    assert!(red(&image, 48, 30) > 80 && red(&image, 72, 30) < 20);
}

#[test]
fn a_dot_on_the_seam_shows_on_both_sides_of_a_torus_only() {
    for periodic in [true, false] {
        let image = draw(
            &[Dot::at([1.0, 1.0, 0.0], RED)],
            [100.0, 70.0, 0.0],
            "200x70",
            periodic,
            &matte(),
        );
        assert_eq!(red(&image, 51, 1), 255);
        assert_eq!(
            [red(&image, 149, 1), red(&image, 149, 69)].map(|level| level == 255),
            [periodic; 2]
        );
        assert_eq!(red(&image, 49, 1), 0, "the margin is outside the world");
    }
}

#[test]
fn the_nearer_of_two_dots_shows_in_3d() {
    let camera = Camera::fit([100.0; 3], Size::new(300, 300).unwrap());
    let seen = |point: &[f32; 3]| camera.project(*point);
    let off_centre = |point: &[f32; 3]| {
        (0..2).map(|i| (seen(point).pixel[i] - seen(&[50.0; 3]).pixel[i]).abs()).sum::<f32>()
    };
    let front = (0..10_000).map(|i| [(i % 100) as f32, (i / 100) as f32, 0.0]);
    let near = front.min_by(|a, b| off_centre(a).total_cmp(&off_centre(b))).unwrap();
    let image = draw(
        &[Dot::at(near, RED), Dot::at([50.0; 3], [0.0, 1.0, 0.0])],
        [100.0; 3],
        "300x300",
        true,
        &matte(),
    );
    let [x, y] = seen(&near).pixel.map(|coordinate| coordinate as usize);
    let [red, green, _] = image.pixels()[y * 300 + x];
    assert!(red > 240 && green < 100, "{red} {green}");
}

#[test]
fn any_size_makes_a_png_of_that_size() {
    for (width, height) in [(1, 1), (1, 333), (2001, 3), (65, 33)] {
        for world in [[100.0, 60.0, 0.0], [100.0; 3], [1e5, 1.0, 0.0]] {
            let image = draw(
                &[Dot::at([1.0, 1.0, 0.0], RED)],
                world,
                &format!("{width}x{height}"),
                true,
                &Style::default(),
            );
            let mut bytes = Vec::new();
            image.write_png(&mut bytes, &[]).unwrap();
            let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
            let mut decoded = vec![0; 3 * width * height];
            reader.next_frame(&mut decoded).unwrap();
            assert_eq!(reader.info().size(), (width as u32, height as u32));
            assert_eq!(decoded, image.pixels().as_flattened());
        }
    }
    assert!(
        ["0x5", "40000x5", "12", "axb", "-1x4"].iter().all(|size| size.parse::<Size>().is_err())
    );
}

#[test]
fn every_one_of_256_species_has_its_own_visible_colour() {
    for palette in Palette::ALL {
        let colours = palette.colours(256);
        assert_eq!(colours.iter().map(|c| c.map(f32::to_bits)).collect::<BTreeSet<_>>().len(), 256);
        assert!(colours.iter().all(|colour| colour.iter().sum::<f32>() > 0.1), "{palette:?}");
    }
}

fn linear(byte: u8) -> f64 {
    let srgb = f64::from(byte) / 255.0;
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

#[test]
fn a_trail_in_any_direction_is_its_formula_on_every_pixel() {
    for turn in 0..17 {
        let (sin, cos) = (f64::from(turn) * std::f64::consts::TAU / 16.0 * 1.01).sin_cos();
        let (head, trail) = ([70.3, 69.6], [60.0 * cos, 60.0 * sin]);
        let velocity = [trail[0], trail[1], 0.0].map(|length| (-length / 0.4) as f32);
        let dot = Dot { velocity, ..Dot::at([head[0] as f32, head[1] as f32, 0.0], RED) };
        let image = draw(&[dot], [141.0, 139.0, 0.0], "141x139", false, &matte());
        for (x, y) in (0..141).flat_map(|x| (0..139).map(move |y| (x, y))) {
            let (across, down) = (x as f64 + 0.5 - head[0], y as f64 + 0.5 - head[1]);
            let along = ((across * trail[0] + down * trail[1]) / 3600.0).clamp(0.0, 1.0);
            let edge = |radius: f64, distance: f64| (radius + 0.5 - distance).clamp(0.0, 1.0);
            let aside = (across - along * trail[0]).hypot(down - along * trail[1]);
            let tail = edge(5.0 - 3.0 * along, aside) * 0.45 * (1.0 - along).powi(2);
            let cover = edge(5.0, across.hypot(down)).max(tail);
            assert!((linear(red(&image, x, y)) - cover).abs() < 0.007, "turn {turn} at {x}, {y}");
        }
    }
}

#[test]
fn the_glow_is_two_gaussians_wherever_the_dot_lies() {
    for at in [200.0, 207.0, 213.0, 222.0] {
        let style = Style { glow: 10.0, ..Style::default() };
        let image =
            draw(&[Dot::at([at, at, 0.0], RED)], [400.0, 400.0, 0.0], "400x400", false, &style);
        for distance in [-70_f64, -40.0, -15.0, 15.0, 40.0, 70.0] {
            // In cells of 7.5 pixels, with what blending between them adds.
            let bell = |cells: f64| {
                let variance = 7.5 * 7.5 * (cells * cells + 1.0 / 3.0);
                (-0.5 * distance * distance / variance).exp() / (2.0 * variance)
            };
            let light = 5.5 * 25.0 * 0.5 * (bell(1.3) + bell(5.5));
            let expected = 0.0014 + 0.45 * light / (0.45 + light);
            let along = (f64::from(at) + distance) as usize;
            for found in [red(&image, along, at as usize), red(&image, at as usize, along)] {
                assert!((linear(found) / expected - 1.0).abs() < 0.15, "{at}, {distance}: {found}");
            }
        }
    }
}
