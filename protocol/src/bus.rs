//! The client side of `org.riskauth.Riskd1`.

/// riskd's name on the system bus, and its interface's.
pub const NAME: &str = "org.riskauth.Riskd1";

/// riskd's object.
pub const PATH: &str = "/org/riskauth/Riskd1";

/// The calls that riskd serves. An empty `user` is whoever has the active local session.
#[zbus::proxy(
    interface = "org.riskauth.Riskd1",
    default_service = "org.riskauth.Riskd1",
    default_path = "/org/riskauth/Riskd1"
)]
pub trait Riskd {
    /// The caller's own level and its reason, which is empty at `low`.
    fn level(&self) -> zbus::Result<(String, String)>;

    /// A [`Status`](crate::status::Status) as JSON.
    fn status(&self) -> zbus::Result<String>;

    /// A [`Live`](crate::live::Live) as JSON.
    fn live(&self) -> zbus::Result<String>;

    /// A user's [`OfflineStatus`](crate::status::OfflineStatus) as JSON.
    #[zbus(allow_interactive_auth)]
    fn offline_status(&self, user: &str) -> zbus::Result<String>;

    /// Whether the caller may do this to a resource: `allow`, `ask` or `refuse`, and the reason.
    fn check_access(&self, resource: &str, action: &str) -> zbus::Result<(String, String)>;

    /// What the access rules know of a user at the device, as JSON.
    #[zbus(allow_interactive_auth)]
    fn situation(&self, user: &str) -> zbus::Result<String>;

    /// Challenges a user, and returns their name.
    #[zbus(allow_interactive_auth)]
    fn lock(&self, user: &str) -> zbus::Result<String>;

    /// Lifts a user's hold, so that their password opens the device again.
    #[zbus(allow_interactive_auth)]
    fn release(&self, user: &str) -> zbus::Result<()>;

    /// Erases what riskd has learnt about a user.
    #[zbus(allow_interactive_auth)]
    fn forget(&self, user: &str) -> zbus::Result<()>;

    /// A user's name and their profile, in the format of a profile file.
    #[zbus(allow_interactive_auth)]
    fn export_profile(&self, user: &str) -> zbus::Result<(String, Vec<u8>)>;

    /// Gives a user this profile. One that they have already is an error, unless `replace`.
    #[zbus(allow_interactive_auth)]
    fn import_profile(&self, user: &str, profile: &[u8], replace: bool) -> zbus::Result<()>;

    /// Adds an electrocardiogram to a user's enrolment.
    #[zbus(allow_interactive_auth)]
    fn enroll_heart(&self, user: &str, rate_hz: f64, samples: &[f64]) -> zbus::Result<()>;

    /// Reads the configuration again. A bad one is the error, and the old one stays.
    #[zbus(allow_interactive_auth)]
    fn reload(&self) -> zbus::Result<()>;

    /// A user's level changed.
    #[zbus(signal)]
    fn level_changed(&self, uid: u32, level: &str, reason: &str) -> zbus::Result<()>;
}
