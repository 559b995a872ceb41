//! Draws a scene into memory with Slint's software renderer.

use crate::dialog::Action;
use crate::geometry::{Area, Surface};
use crate::keyboard::Key;
use crate::layout::{Control, Tile};
use crate::panel::Scene;
use anyhow::{Context, Result};
use slint::platform::software_renderer::{
    MinimalSoftwareWindow, RenderingRotation, RepaintBufferType,
};
use slint::platform::{Platform, WindowAdapter, WindowEvent};
use slint::{ComponentHandle, Model, PhysicalSize, PlatformError, Rgb8Pixel, VecModel};
use std::cell::RefCell;
use std::ops::Range;
use std::panic::catch_unwind;
use std::rc::Rc;

#[allow(
    clippy::all,
    clippy::indexing_slicing,
    clippy::unwrap_used,
    clippy::panic
)]
mod ui {
    slint::slint! { export { LockWindow, Box, Face, Kind } from "ui/lock.slint"; }
}

const FONT_FOLDER: &str = "/usr/share/fonts/truetype/dejavu";
const FONTS: [&str; 2] = ["DejaVuSans.ttf", "DejaVuSans-Bold.ttf"];

thread_local! {
    /// Slint asks the platform for a component's window, and gives no way to get it back.
    static NEXT_WINDOW: RefCell<Option<Rc<MinimalSoftwareWindow>>> = const { RefCell::new(None) };
}

struct Offscreen;

impl Platform for Offscreen {
    fn create_window_adapter(&self) -> Result<Rc<dyn WindowAdapter>, PlatformError> {
        Ok(NEXT_WINDOW.take().ok_or("no window is ready")?)
    }
}

/// Sets Slint up for this thread, unless that is done.
pub fn prepare() -> Result<()> {
    // Slint panics on a fontconfig that lists no font, where the text prompt should take over.
    let is_new = catch_unwind(|| slint::platform::set_platform(Box::new(Offscreen)).is_ok());
    if is_new.ok().context("fontconfig is misconfigured")? {
        let mut fonts = slint::fontique_011::shared_collection();
        // By path, so that fontconfig is needed only for scripts that DejaVu lacks.
        let folder = std::env::var("RISKLOCK_FONTS").unwrap_or(FONT_FOLDER.into());
        for path in FONTS.map(|name| format!("{folder}/{name}")) {
            let font = std::fs::read(&path).with_context(|| format!("cannot read {path}"))?;
            fonts.register_fonts(font.into(), None);
        }
    }
    Ok(())
}

/// The pixels that a drawing changed.
pub struct Damage {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

pub struct Canvas {
    pub surface: Surface,
    /// In the display's own orientation.
    pub pixels: Vec<Rgb8Pixel>,
    window: Rc<MinimalSoftwareWindow>,
    ui: ui::LockWindow,
    faces: Rc<VecModel<ui::Face>>,
}

impl Canvas {
    pub fn new(surface: Surface) -> Result<Self> {
        prepare()?;
        let window = MinimalSoftwareWindow::new(RepaintBufferType::ReusedBuffer);
        NEXT_WINDOW.set(Some(window.clone()));
        let ui = ui::LockWindow::new()?;
        let faces = Rc::new(VecModel::default());
        ui.set_faces(faces.clone().into());
        ui.show()?;
        let scale_factor = surface.scale();
        window.dispatch_event(WindowEvent::ScaleFactorChanged { scale_factor });
        let (width, height) = surface.upright();
        window.set_size(PhysicalSize::new(width.into(), height.into()));
        let pixels = vec![Rgb8Pixel::default(); usize::from(width) * usize::from(height)];
        Ok(Self {
            surface,
            pixels,
            window,
            ui,
            faces,
        })
    }

    /// Redraws only what differs from the last scene.
    pub fn draw(&mut self, scene: &Scene) -> Vec<Damage> {
        self.describe(scene);
        slint::platform::update_timers_and_animations();
        let mut damage = Vec::new();
        self.window.draw_if_needed(|renderer| {
            renderer.set_rendering_rotation(match self.surface.rotation {
                90 => RenderingRotation::Rotate90,
                180 => RenderingRotation::Rotate180,
                270 => RenderingRotation::Rotate270,
                _ => RenderingRotation::NoRotation,
            });
            let region = renderer.render(&mut self.pixels, self.surface.width.into());
            let span = |start: i32, length: u32| start as usize..start as usize + length as usize;
            damage.extend(region.iter().map(|(origin, size)| Damage {
                columns: span(origin.x, size.width),
                rows: span(origin.y, size.height),
            }));
        });
        damage
    }

    fn describe(
        &self,
        Scene {
            view,
            layout,
            caps_lock,
        }: &Scene,
    ) {
        let ui = &self.ui;
        ui.set_heading(layout.heading.into());
        ui.set_who(view.who.as_str().into());
        ui.set_offline(view.offline);
        ui.set_headline(view.headline.as_str().into());
        ui.set_alarming(view.alarming);
        ui.set_detail(view.detail.as_str().into());
        ui.set_message(view.message.as_str().into());
        ui.set_countdown(view.countdown.as_str().into());
        ui.set_help(view.help.as_str().into());
        ui.set_busy(view.busy);
        ui.set_field(layout.field.into());
        let field = view.field.as_ref();
        ui.set_field_label(field.map_or("", |field| &field.label).into());
        ui.set_field_text(field.map_or("", |field| &field.text).into());
        ui.set_caps_lock(*caps_lock);

        let faces = layout.tiles.iter().map(face);
        if self.faces.row_count() != faces.len() {
            return self.faces.set_vec(faces.collect::<Vec<_>>());
        }
        for (row, face) in faces.enumerate() {
            if self.faces.row_data(row).as_ref() != Some(&face) {
                self.faces.set_row_data(row, face);
            }
        }
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        // A window that is shown keeps its component alive.
        let _ = self.ui.hide();
    }
}

impl From<Area> for ui::Box {
    fn from(
        Area {
            x,
            y,
            width,
            height,
        }: Area,
    ) -> Self {
        Self {
            x,
            y,
            width,
            height,
        }
    }
}

fn face(tile: &Tile) -> ui::Face {
    ui::Face {
        r#box: tile.area.into(),
        label: tile.label.as_str().into(),
        shortcut: tile.shortcut.as_str().into(),
        kind: match tile.control {
            Control::Key(Key::Symbol(_)) => ui::Kind::Character,
            Control::Key(_) => ui::Kind::Modifier,
            Control::Action(Action::Submit | Action::Acknowledge) => ui::Kind::Primary,
            Control::Action(_) => ui::Kind::Button,
        },
        enabled: tile.enabled,
        lit: tile.lit,
    }
}
