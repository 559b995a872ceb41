//! Where everything goes. Drawing and touching use this one answer.

use crate::dialog::Action;
use crate::geometry::{Area, Point};
use crate::keyboard::{Cap, Key};
use crate::view::{Button, Field, View};

const HEADING_HEIGHT: f32 = 136.0;
const BUTTON_HEIGHT: f32 = 68.0;
const MAX_KEY_HEIGHT: f32 = 88.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Key(Key),
    Action(Action),
}

/// A key or a button. Neighbours' areas meet, and the gap between them is only drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    pub control: Control,
    pub area: Area,
    pub label: String,
    pub shortcut: String,
    pub enabled: bool,
    pub lit: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub heading: Area,
    pub field: Area,
    pub keyboard: Area,
    pub tiles: Vec<Tile>,
}

impl Layout {
    pub fn new(view: &View, rows: [Vec<Cap>; 4], mut free: Area) -> Self {
        let mut layout = Self::default();
        let portrait = free.height > free.width;
        let mut buttons: Vec<_> = view.choices.iter().collect();
        if portrait && buttons.len() > 3 {
            layout.add_buttons(buttons.drain(..2).collect(), free.cut_bottom(96.0));
        }
        let choices = match &view.field {
            None => free.cut_bottom(96.0),
            Some(field) => {
                let spare = free.height - HEADING_HEIGHT - BUTTON_HEIGHT;
                let key_height = (spare / 4.0).min(MAX_KEY_HEIGHT);
                layout.add_keys(rows, free.cut_bottom(4.0 * key_height), !view.busy);
                if portrait {
                    layout.add_field_buttons(field, free.cut_bottom(BUTTON_HEIGHT + 12.0));
                    layout.field = free.cut_bottom(BUTTON_HEIGHT + 4.0);
                    // Far from the keys, where no slip of the finger reaches them.
                    free.cut_top(BUTTON_HEIGHT + 12.0)
                } else {
                    layout.field = free.cut_bottom(BUTTON_HEIGHT);
                    let buttons =
                        layout
                            .field
                            .cut_right(if field.reveal.is_some() { 288.0 } else { 144.0 });
                    layout.add_field_buttons(field, buttons);
                    let width = if view.choices.len() > 1 { 288.0 } else { 168.0 };
                    free.cut_right(width).cut_top(BUTTON_HEIGHT + 12.0)
                }
            }
        };
        layout.add_buttons(buttons, choices);
        layout.heading = free;
        layout
    }

    pub fn control_at(&self, point: Point) -> Option<Control> {
        let tile = self.tiles.iter().find(|tile| tile.area.contains(point))?;
        tile.enabled.then_some(tile.control)
    }

    fn add_field_buttons(&mut self, field: &Field, area: Area) {
        self.add_buttons(field.reveal.iter().chain([&field.submit]).collect(), area);
    }

    fn add_buttons(&mut self, buttons: Vec<&Button>, area: Area) {
        let tiles = area.columns(buttons.len()).zip(buttons);
        self.tiles.extend(tiles.map(|(area, button)| Tile {
            control: Control::Action(button.action),
            area,
            label: button.label.into(),
            shortcut: button.shortcut.clone(),
            enabled: button.enabled,
            lit: false,
        }));
    }

    fn add_keys(&mut self, rows: [Vec<Cap>; 4], mut area: Area, enabled: bool) {
        self.keyboard = area;
        let height = area.height / 4.0;
        for row in rows {
            let slots = area.cut_top(height).columns(row.len());
            self.tiles.extend(slots.zip(row).map(|(area, cap)| Tile {
                control: Control::Key(cap.key),
                area,
                label: cap.label,
                shortcut: String::new(),
                enabled,
                lit: cap.lit,
            }));
        }
    }
}
