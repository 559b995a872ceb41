//! From a display's pixels to the upright units in which the screen is laid out.

/// The least that a layout is given, either way up. Larger displays are scaled to it.
const LONG_SIDE: f32 = 800.0;
const SHORT_SIDE: f32 = 480.0;

pub type Point = (f32, f32);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// A display's size in pixels, and how far the picture is turned on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surface {
    /// Along a scan line, however the picture is turned.
    pub width: u16,
    /// In scan lines.
    pub height: u16,
    /// Degrees clockwise. Anything but 90, 180 and 270 is upright.
    pub rotation: u16,
}

impl Surface {
    pub(crate) fn scale(self) -> f32 {
        let long = f32::from(self.width.max(self.height));
        let short = f32::from(self.width.min(self.height).max(1));
        (long.max(1.0) / LONG_SIDE).min(short / SHORT_SIDE)
    }

    /// The size in pixels, as the user sees it.
    pub(crate) fn upright(self) -> (u16, u16) {
        match self.rotation {
            90 | 270 => (self.height, self.width),
            _ => (self.width, self.height),
        }
    }

    pub(crate) fn area(self) -> Area {
        let (width, height) = self.upright();
        Area {
            width: f32::from(width) / self.scale(),
            height: f32::from(height) / self.scale(),
            ..Area::default()
        }
    }

    /// Where a touch falls, given as fractions of the unturned panel.
    pub(crate) fn locate(self, (x, y): Point) -> Point {
        let (x, y) = match self.rotation {
            90 => (y, 1.0 - x),
            180 => (1.0 - x, 1.0 - y),
            270 => (1.0 - y, x),
            _ => (x, y),
        };
        // A touch on the very edge still belongs to the key there.
        let inside = |fraction: f32| fraction.clamp(0.0, 0.9999);
        (
            inside(x) * self.area().width,
            inside(y) * self.area().height,
        )
    }
}

impl Area {
    pub fn contains(self, (x, y): Point) -> bool {
        (self.x..self.x + self.width).contains(&x) && (self.y..self.y + self.height).contains(&y)
    }

    pub fn centre(self) -> Point {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn cut_top(&mut self, height: f32) -> Self {
        let top = Self { height, ..*self };
        self.y += height;
        self.height -= height;
        top
    }

    pub fn cut_bottom(&mut self, height: f32) -> Self {
        self.height -= height;
        Self {
            y: self.y + self.height,
            height,
            ..*self
        }
    }

    pub fn cut_right(&mut self, width: f32) -> Self {
        self.width -= width;
        Self {
            x: self.x + self.width,
            width,
            ..*self
        }
    }

    pub fn columns(self, count: usize) -> impl Iterator<Item = Self> {
        let width = self.width / count as f32;
        (0..count).map(move |index| Self {
            x: self.x + width * index as f32,
            width,
            ..self
        })
    }
}
