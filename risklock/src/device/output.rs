//! One connected display, driven through a dumb buffer.

use crate::canvas::{Canvas, Damage};
use crate::geometry::Surface;
use crate::panel::Scene;
use anyhow::{Context, Result};
use drm::buffer::{Buffer, DrmFourcc};
use drm::control::dumbbuffer::DumbBuffer;
use drm::control::{ClipRect, Device, Mode, connector, crtc, framebuffer, property};
use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};
use std::rc::Rc;

const DPMS_ON: u64 = 0;
const DPMS_OFF: u64 = 3;

pub struct Card(pub File);

impl AsFd for Card {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl drm::Device for Card {}
impl Device for Card {}

impl Card {
    pub fn property(
        &self,
        connector: connector::Handle,
        name: &str,
    ) -> Option<(property::Handle, u64)> {
        let is_named = |handle| {
            self.get_property(handle)
                .is_ok_and(|info| info.name().to_bytes() == name.as_bytes())
        };
        let properties = self.get_properties(connector).ok()?;
        properties.into_iter().find(|&(handle, _)| is_named(handle))
    }
}

/// How a display is to be driven.
#[derive(Clone, Copy, PartialEq)]
pub struct Route {
    pub connector: connector::Handle,
    pub crtc: crtc::Handle,
    pub mode: Mode,
    pub built_in: bool,
    /// The turn that the panel's mounting calls for.
    pub mounting: u16,
}

pub struct Output {
    pub route: Route,
    card: Rc<Card>,
    buffer: DumbBuffer,
    framebuffer: framebuffer::Handle,
    canvas: Option<Canvas>,
    /// `None` until the mode is set.
    powered: Option<bool>,
}

impl Output {
    pub fn new(card: Rc<Card>, route: Route) -> Result<Self> {
        let (width, height) = route.mode.size();
        let buffer =
            card.create_dumb_buffer((width.into(), height.into()), DrmFourcc::Xrgb8888, 32)?;
        let framebuffer = card.add_framebuffer(&buffer, 24, 32)?;
        Ok(Self {
            route,
            card,
            buffer,
            framebuffer,
            canvas: None,
            powered: None,
        })
    }

    pub fn surface(&self, rotation: Option<u16>) -> Surface {
        let (width, height) = self.route.mode.size();
        Surface {
            width,
            height,
            rotation: rotation.unwrap_or(self.route.mounting),
        }
    }

    pub fn show(&mut self, scene: &Scene, surface: Surface, powered: bool) -> Result<()> {
        let mut canvas = match self.canvas.take() {
            Some(canvas) if canvas.surface == surface => canvas,
            _ => Canvas::new(surface)?,
        };
        let damage = canvas.draw(scene);
        if !damage.is_empty() {
            self.flush(&canvas, &damage)?;
        }
        self.canvas = Some(canvas);
        let Route {
            connector,
            crtc,
            mode,
            ..
        } = self.route;
        if self.powered.is_none() {
            self.card
                .set_crtc(
                    crtc,
                    Some(self.framebuffer),
                    (0, 0),
                    &[connector],
                    Some(mode),
                )
                .context("cannot set the mode")?;
        }
        if self.powered.replace(powered) != Some(powered)
            && let Some((dpms, _)) = self.card.property(connector, "DPMS")
        {
            // A display that cannot sleep is still a lock.
            let _ =
                self.card
                    .set_property(connector, dpms, if powered { DPMS_ON } else { DPMS_OFF });
        }
        Ok(())
    }

    /// Blending reads pixels back, which is slow in video memory: hence the copy.
    fn flush(&mut self, canvas: &Canvas, damage: &[Damage]) -> Result<()> {
        let pitch = self.buffer.pitch() as usize;
        let mut mapping = self.card.map_dumb_buffer(&mut self.buffer)?;
        for Damage { columns, rows } in damage {
            let lines = mapping
                .chunks_exact_mut(pitch)
                .zip(canvas.pixels.chunks_exact(canvas.surface.width.into()));
            for (target, source) in lines.take(rows.end).skip(rows.start) {
                let pixels = target.as_chunks_mut().0.iter_mut().zip(source);
                for (target, source) in pixels.take(columns.end).skip(columns.start) {
                    *target = [source.b, source.g, source.r, 0xff];
                }
            }
        }
        let clip = |Damage { columns, rows }: &Damage| {
            ClipRect::new(
                columns.start as u16,
                rows.start as u16,
                columns.end as u16,
                rows.end as u16,
            )
        };
        // Drivers that scan the buffer out directly refuse this, and do not need it.
        let _ = self.card.dirty_framebuffer(
            self.framebuffer,
            &damage.iter().map(clip).collect::<Vec<_>>(),
        );
        Ok(())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let _ = self.card.destroy_framebuffer(self.framebuffer);
        let _ = self.card.destroy_dumb_buffer(self.buffer);
    }
}
