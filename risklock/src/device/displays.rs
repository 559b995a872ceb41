//! Every connected display of every card, each showing the same screen in its own size.

use super::output::{Card, Output, Route};
use crate::geometry::Surface;
use crate::panel::Scene;
use anyhow::{Context, Result};
use drm::Device as _;
use drm::control::connector::{self, Interface};
use drm::control::dumbbuffer::DumbBuffer;
use drm::control::{Device, ModeTypeFlags};
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Default)]
pub struct Displays {
    /// Only cards that are in use stay open: a process becomes master by opening one that has none.
    cards: BTreeMap<PathBuf, (Rc<Card>, Vec<Output>)>,
    /// Why a display that is connected is not in use.
    pub trouble: Option<anyhow::Error>,
}

impl Displays {
    pub fn scan(&mut self) {
        self.trouble = None;
        let mut known = std::mem::take(&mut self.cards);
        for path in super::nodes("/dev/dri", "card") {
            match refresh(&path, known.remove(&path)) {
                Ok((_, outputs)) if outputs.is_empty() => {}
                Ok(card) => drop(self.cards.insert(path, card)),
                Err(error) => self.trouble = Some(error.context(path.display().to_string())),
            }
        }
    }

    /// The display that touches fall on: the built-in one, or else the first.
    pub fn touched(&self, rotation: Option<u16>) -> Option<Surface> {
        let output = self.outputs().min_by_key(|output| !output.route.built_in)?;
        Some(output.surface(rotation))
    }

    pub fn show(&mut self, rotation: Option<u16>, powered: bool, scene: impl Fn(Surface) -> Scene) {
        // The rotation is the device's own, so a monitor plugged into it stays upright.
        let has_panel = self.outputs().any(|output| output.route.built_in);
        for (_, outputs) in self.cards.values_mut() {
            outputs.retain_mut(|output| {
                let surface =
                    output.surface(rotation.filter(|_| output.route.built_in || !has_panel));
                let shown = output.show(&scene(surface), surface, powered);
                shown.map_err(|error| self.trouble = Some(error)).is_ok()
            });
        }
    }

    fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.cards.values().flat_map(|(_, outputs)| outputs)
    }
}

fn refresh(path: &Path, known: Option<(Rc<Card>, Vec<Output>)>) -> Result<(Rc<Card>, Vec<Output>)> {
    let (card, mut outputs) = match known {
        Some(known) => known,
        None => (
            Rc::new(Card(File::options().read(true).write(true).open(path)?)),
            Vec::new(),
        ),
    };
    let routes = routes(&card);
    outputs.retain(|output| routes.contains(&output.route));
    if outputs.len() < routes.len() {
        card.acquire_master_lock()
            .context("another program holds the display")?;
        clear_leftovers(&card, &routes)?;
    }
    for route in routes {
        if outputs.iter().all(|output| output.route != route) {
            outputs.push(Output::new(card.clone(), route)?);
        }
    }
    Ok((card, outputs))
}

/// Gives each connected display a CRTC. A card that only renders has none.
fn routes(card: &Card) -> Vec<Route> {
    let Ok(resources) = card.resource_handles() else {
        return Vec::new();
    };
    let probed = resources
        .connectors()
        .iter()
        .flat_map(|&handle| card.get_connector(handle, true));
    let mut connected: Vec<_> = probed
        .filter(|info| info.state() == connector::State::Connected)
        .collect();
    // A display that is lit keeps its CRTC, which spares it a flicker.
    connected.sort_by_key(|info| info.current_encoder().is_none());
    let mut routes: Vec<Route> = Vec::new();
    for info in connected {
        let current = info
            .current_encoder()
            .and_then(|encoder| card.get_encoder(encoder).ok()?.crtc());
        let encoders = info
            .encoders()
            .iter()
            .flat_map(|&encoder| card.get_encoder(encoder));
        let possible =
            encoders.flat_map(|encoder| resources.filter_crtcs(encoder.possible_crtcs()));
        let free = current
            .into_iter()
            .chain(possible)
            .find(|&crtc| routes.iter().all(|route| route.crtc != crtc));
        let mode = info
            .modes()
            .iter()
            .min_by_key(|mode| !mode.mode_type().contains(ModeTypeFlags::PREFERRED));
        if let (Some(crtc), Some(&mode)) = (free, mode) {
            routes.push(Route {
                connector: info.handle(),
                crtc,
                mode,
                built_in: matches!(
                    info.interface(),
                    Interface::DSI
                        | Interface::DPI
                        | Interface::SPI
                        | Interface::LVDS
                        | Interface::EmbeddedDisplayPort
                ),
                // The kernel's order is normal, upside down, left side up, right side up.
                mounting: match card.property(info.handle(), "panel orientation") {
                    Some((_, 1)) => 180,
                    Some((_, 2)) => 270,
                    Some((_, 3)) => 90,
                    _ => 0,
                },
            });
        }
    }
    routes
}

/// The desktop's pointer, overlays and other screens would stay in sight above or beside ours.
/// A driver that lacks one of them refuses, which is as good.
fn clear_leftovers(card: &Card, routes: &[Route]) -> Result<()> {
    for &crtc in card.resource_handles()?.crtcs() {
        #[expect(deprecated, reason = "its replacement needs atomic mode setting")]
        let _ = card.set_cursor(crtc, None::<&DumbBuffer>);
        if routes.iter().all(|route| route.crtc != crtc) {
            let _ = card.set_crtc(crtc, None, (0, 0), &[], None);
        }
    }
    for plane in card.plane_handles().unwrap_or_default() {
        if let Some(crtc) = card.get_plane(plane)?.crtc() {
            let _ = card.set_plane(plane, crtc, None, 0, (0, 0, 0, 0), (0, 0, 0, 0));
        }
    }
    Ok(())
}
