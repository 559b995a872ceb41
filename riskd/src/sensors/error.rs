//! Why a sensor gives no readings.

/// The text follows the device's path in `riskctl status`.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{chip}: {cause}")]
    Bus { chip: &'static str, cause: String },
    #[error("another chip (id {found:#04x}) answers in place of the {chip}")]
    WrongChip { chip: &'static str, found: u8 },
    #[error("the {0} was reset or reconfigured; stop other programs that use the Sense HAT")]
    Reconfigured(&'static str),
    #[error("the {0} gives no new data")]
    Stuck(&'static str),
    #[error("the {0} is saturated")]
    Saturated(&'static str),
    #[error("the {chip} answers only {byte:#04x}; check that the Sense HAT is seated")]
    Blank { chip: &'static str, byte: u8 },
    #[error(transparent)]
    Flawed(#[from] super::vetting::Flaw),
    #[error("pressure, humidity and temperature are read on {0} only")]
    OtherBus(&'static str),
    #[error("malformed recording: {0}")]
    Malformed(#[from] signals::recording::Error),
    #[error("the recording has ended")]
    Ended,
    #[error("the driver panicked")]
    Panicked,
}

impl Error {
    /// Whether the next poll may succeed without setting the chip up again.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Bus { .. } | Self::Stuck(_) | Self::Saturated(_))
    }
}
