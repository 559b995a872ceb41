use super::*;
use crate::canvas::Canvas;
use crate::gallery::STATES;
use crate::geometry::Area;
use std::collections::HashSet;

/// The brightness of points across an area, found through the mapping that touches use.
fn samples(screen: &Exhibit, picture: &[u8], area: Area) -> Vec<u8> {
    let (width, height) = (
        usize::from(screen.surface.width),
        usize::from(screen.surface.height),
    );
    let step = screen.surface.scale().ceil() as usize;
    let corner = |x: usize, y: usize| {
        screen
            .surface
            .locate((x as f32 / width as f32, y as f32 / height as f32))
    };
    // Turns keep rectangles whole, so a row or a column misses the area or crosses it.
    let centre = screen.pixel(area.centre());
    let columns: Vec<_> = (0..width)
        .filter(|&x| area.contains(corner(x, centre.1.into())))
        .collect();
    let rows = (0..height)
        .step_by(step)
        .filter(|&y| area.contains(corner(centre.0.into(), y)));
    rows.flat_map(|y| {
        columns
            .iter()
            .map(move |x| picture[3 * (y * width + x) + 1])
    })
    .collect()
}

fn has_writing(screen: &Exhibit, picture: &[u8], area: Area) -> bool {
    // The margin leaves out borders and rounded corners.
    let inner = Area {
        x: area.x + 7.0,
        y: area.y + 7.0,
        width: area.width - 14.0,
        height: area.height - 14.0,
    };
    let samples = samples(screen, picture, inner);
    samples.iter().max().unwrap() - samples.iter().min().unwrap() > 30
}

fn check_every_state(width: u16, height: u16, rotation: u16) {
    let mut pictures = HashSet::new();
    for (state, _) in STATES {
        let screen = Exhibit::new(
            state,
            Surface {
                width,
                height,
                rotation,
            },
        )
        .unwrap();
        let (picture, layout) = (screen.picture().unwrap(), screen.scene().layout);
        assert!(has_writing(&screen, &picture, layout.heading), "{state}");
        for tile in &layout.tiles {
            assert!(
                has_writing(&screen, &picture, tile.area),
                "{state}: {}",
                tile.label
            );
            assert!(
                tile.area.width >= 36.0 && tile.area.height >= 68.0,
                "{state}: {}",
                tile.label
            );
            let covering = layout
                .tiles
                .iter()
                .filter(|other| other.area.contains(tile.area.centre()));
            assert_eq!(covering.count(), 1, "{state}: {}", tile.label);
        }
        assert!(pictures.insert(picture), "{state} looks like another state");
    }
}

#[test]
fn every_state_is_drawn_at_800x480() {
    check_every_state(800, 480, 0);
}

#[test]
fn every_state_is_drawn_at_1024x600() {
    check_every_state(1024, 600, 0);
}

#[test]
fn every_state_is_drawn_turned_to_portrait() {
    check_every_state(800, 480, 90);
}

#[test]
fn every_state_is_drawn_on_a_dense_panel_mounted_sideways() {
    check_every_state(960, 1600, 270);
}

#[test]
fn a_touch_lights_the_key_under_it_and_redraws_little() {
    for rotation in [0, 90, 180, 270] {
        let mut screen = Exhibit::new("typing", Surface { rotation, ..SMALL }).unwrap();
        let mut canvas = Canvas::new(screen.surface).unwrap();
        canvas.draw(&screen.scene());
        assert!(canvas.draw(&screen.scene()).is_empty());

        let (x, y) = screen.centres()["w"];
        let brightness =
            |canvas: &Canvas| canvas.pixels[usize::from(y + 17) * 800 + usize::from(x + 17)].g;
        assert!(brightness(&canvas) < 100);
        screen.input(finger(0), Phase::Down, screen.contact("w").unwrap());
        let damage = canvas.draw(&screen.scene());
        assert!(brightness(&canvas) > 180, "{rotation}");
        let redrawn: usize = damage
            .iter()
            .map(|area| area.rows.len() * area.columns.len())
            .sum();
        assert!(redrawn < canvas.pixels.len() / 5, "{redrawn}");
    }
}

#[test]
fn redrawing_only_the_damage_leaves_nothing_behind() {
    let mut canvas = Canvas::new(SMALL).unwrap();
    for state in [
        "revealed",
        "busy",
        "failed",
        "hold",
        "supervisor-name",
        "challenge",
    ] {
        let screen = at(state);
        canvas.draw(&screen.scene());
        let mut fresh = Canvas::new(SMALL).unwrap();
        fresh.draw(&screen.scene());
        assert!(canvas.pixels == fresh.pixels, "{state}");
    }
}

#[test]
fn hostile_text_stays_inside_the_heading() {
    let mut screen = at("challenge");
    let calm = screen.picture().unwrap();
    screen.hear(Update::Message("<b>\u{202e}字\0\x1b[2J 🙂 ".repeat(500)));
    let (picture, keys) = (
        screen.picture().unwrap(),
        3 * 800 * screen.scene().layout.field.y as usize,
    );
    assert!(picture[..keys] != calm[..keys] && picture[keys..] == calm[keys..]);
}
