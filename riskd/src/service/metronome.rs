//! A tick that costs one wake-up. tokio's timers take two or three to pass down their wheel.

use nix::sys::time::TimeSpec;
use nix::sys::timerfd::{ClockId, Expiration, TimerFd, TimerFlags, TimerSetTimeFlags};
use std::io;
use std::os::fd::AsFd;
use std::time::Duration;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;

/// A timerfd, which reads like a pipe.
pub struct Metronome(Receiver);

impl Metronome {
    /// The first tick comes at once.
    pub fn start(period: Duration) -> io::Result<Self> {
        let flags = TimerFlags::TFD_NONBLOCK | TimerFlags::TFD_CLOEXEC;
        let timer = TimerFd::new(ClockId::CLOCK_MONOTONIC, flags)?;
        let ticks = Expiration::IntervalDelayed(TimeSpec::new(0, 1), period.into());
        timer.set(ticks, TimerSetTimeFlags::empty())?;
        Receiver::from_owned_fd_unchecked(timer.as_fd().try_clone_to_owned()?).map(Self)
    }

    /// Ticks that were missed count as one.
    pub async fn tick(&mut self) -> io::Result<()> {
        self.0.read(&mut [0; 8]).await.map(drop)
    }
}
