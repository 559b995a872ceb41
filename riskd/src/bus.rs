//! `org.riskauth.Riskd1` on the system bus.

use crate::caller::{Caller, Origin, is_root};
use crate::daemon::{Account, Daemon};
use crate::directory::Key;
use crate::listener::{Pace, Slot, Slots};
use crate::{logind, systemd};
use protocol::bus::{NAME, PATH};
use protocol::{Level, Uid};
use signals::Profile;
use signals::heart::Trace;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::oneshot;
use zbus::message::Header;
use zbus::object_server::SignalEmitter;
use zbus::{Connection, fdo};
use zbus_polkit::policykit1::{AuthorityProxy, CheckAuthorizationFlags, Subject};

const MAX_NAME_LEN: usize = 256;
const LONGEST_TRACE_S: f64 = 120.0;
const RECONNECT: Duration = Duration::from_secs(1);
/// For logind's replies. polkit's can take as long as a person does.
const LOGIND_PATIENCE: Duration = Duration::from_secs(5);

/// Only a heartbeat needs more bytes than this.
const SMALL_CALL: u32 = 4096;

/// By connection, since learning the uid is a call of its own. The bus limits a user's connections.
static CALLS: Slots<String> = Slots::new(16, 8192);
static LARGE_CALLS: Slots<String> = Slots::new(1, 2);
static PACE: Pace = Pace::new(Duration::from_millis(5), 2000);

/// Serves the bus and follows logind for ever. `tried` is dropped after the first try to connect.
pub async fn serve(daemon: Arc<Daemon>, tried: oneshot::Sender<()>) {
    let (mut tried, mut last_error) = (Some(tried), String::new());
    let mut locked = HashSet::new();
    loop {
        let connections = connect(&daemon).await;
        tried.take();
        let result = match connections {
            Ok((own, to_logind)) => tokio::select! {
                result = logind::follow(&to_logind, &daemon, &mut locked) => result,
                result = systemd::serve(&to_logind, &daemon) => result,
                result = announce(&own, &daemon) => result,
            },
            Err(error) => Err(error.into()),
        };
        let error = result
            .err()
            .map(|error| format!("{error:#}"))
            .unwrap_or_default();
        if error != last_error {
            log::error!("D-Bus: {error}");
        }
        last_error = error;
        tokio::time::sleep(RECONNECT).await;
    }
}

/// Two connections, so that a flood of calls to us cannot delay a lock.
async fn connect(daemon: &Arc<Daemon>) -> zbus::Result<(Connection, Connection)> {
    let system = zbus::connection::Builder::system;
    let own = system()
        .serve_at(PATH, Riskd(Arc::clone(daemon)))
        .name(NAME)
        .build()
        .await?;
    Ok((own, system().method_timeout(LOGIND_PATIENCE).build().await?))
}

async fn announce(bus: &Connection, daemon: &Daemon) -> anyhow::Result<()> {
    let (emitter, mut decisions) = (SignalEmitter::new(bus, PATH)?, daemon.decisions.subscribe());
    loop {
        if let Ok((uid, decision)) = decisions.recv().await {
            let (level, reason) = (decision.level.to_string(), decision.reason.to_string());
            Riskd::level_changed(&emitter, uid, &level, &reason).await?;
        }
    }
}

struct Riskd(Arc<Daemon>);

/// A method call, and the uid that the bus vouches for.
struct Call<'a> {
    bus: &'a Connection,
    header: Header<'a>,
    uid: Uid,
    pid: i32,
    _slot: Slot<'static, String>,
}

#[zbus::interface(name = "org.riskauth.Riskd1")]
impl Riskd {
    #[zbus(out_args("level", "reason"))]
    async fn level(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
    ) -> fdo::Result<(String, String)> {
        Ok(
            match self.0.restriction(Call::new(bus, header).await?.uid) {
                Some(restriction) => (
                    restriction.level().to_string(),
                    restriction.reason().to_string(),
                ),
                None => (Level::Low.to_string(), String::new()),
            },
        )
    }

    async fn status(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
    ) -> fdo::Result<String> {
        let call = Call::new(bus, header).await?;
        let sees_all = self.authorize(&call, "inspect").await.is_ok();
        json(&self.0.status((!sees_all).then_some(call.uid)).await)
    }

    async fn live(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
    ) -> fdo::Result<String> {
        self.authorize(&Call::new(bus, header).await?, "inspect")
            .await?;
        json(&self.0.live().await)
    }

    async fn offline_status(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
        user: &str,
    ) -> fdo::Result<String> {
        let call = Call::new(bus, header).await?;
        json(
            &self
                .0
                .offline_status(&self.subject(&call, user, "inspect").await?),
        )
    }

    #[zbus(out_args("response", "reason"))]
    async fn check_access(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
        resource: &str,
        action: &str,
    ) -> fdo::Result<(String, String)> {
        let invalid = |why: String| fdo::Error::InvalidArgs(why);
        if resource.len().max(action.len()) > MAX_NAME_LEN {
            return Err(invalid(format!("a name is at most {MAX_NAME_LEN} bytes")));
        }
        let action = action
            .parse()
            .map_err(|error| invalid(format!("action: {error}")))?;
        let Call { uid, pid, .. } = Call::new(bus, header).await?;
        let (response, reason) = self.0.check_access(Caller { uid, pid }, resource, action);
        Ok((response.to_string(), reason))
    }

    async fn situation(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
        user: &str,
    ) -> fdo::Result<String> {
        self.authorize(&Call::new(bus, header).await?, "inspect")
            .await?;
        json(
            &self
                .0
                .situation(&self.0.target(user).map_err(failed)?, &[Origin::Device]),
        )
    }

    async fn lock(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
        user: &str,
    ) -> fdo::Result<String> {
        let call = Call::new(bus, header).await?;
        let account = self.subject(&call, user, "lock").await?;
        self.0
            .lock(&account, &self.name_of(&call))
            .await
            .map_err(failed)?;
        Ok(account.name)
    }

    async fn release(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
        user: &str,
    ) -> fdo::Result<()> {
        let call = Call::new(bus, header).await?;
        self.authorize(&call, "release").await?;
        let account = self.0.target(user).map_err(failed)?;
        self.0
            .release(&account, &self.name_of(&call))
            .await
            .map_err(failed)
    }

    async fn forget(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
        user: &str,
    ) -> fdo::Result<()> {
        let call = Call::new(bus, header).await?;
        self.authorize(&call, "forget").await?;
        self.0
            .forget(user, &self.name_of(&call))
            .await
            .map_err(failed)
    }

    #[zbus(out_args("name", "profile"))]
    async fn export_profile(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
        user: &str,
    ) -> fdo::Result<(String, Vec<u8>)> {
        let call = Call::new(bus, header).await?;
        self.authorize(&call, "export").await?;
        let account = self.0.target(user).map_err(failed)?;
        let profile = self.0.export(&account, &self.name_of(&call)).await;
        Ok((account.name, profile.map_err(failed)?.to_bytes()))
    }

    async fn import_profile(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
        user: &str,
        profile: &[u8],
        replace: bool,
    ) -> fdo::Result<()> {
        let call = Call::new(bus, header).await?;
        self.authorize(&call, "import").await?;
        let profile = Profile::from_bytes(profile).map_err(failed)?;
        if profile.heart.is_enrolled() {
            self.authorize(&call, "enroll").await?;
        }
        self.0
            .import(user, profile, replace, &self.name_of(&call))
            .await
            .map_err(failed)
    }

    async fn enroll_heart(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
        user: &str,
        rate_hz: f64,
        samples: Vec<f64>,
    ) -> fdo::Result<()> {
        let call = Call::new(bus, header).await?;
        self.authorize(&call, "enroll").await?;
        let account = self.0.target(user).map_err(failed)?;
        let trace = Trace {
            rate_hz,
            samples: samples.into_iter().map(|sample| sample as f32).collect(),
        };
        if trace.seconds() > LONGEST_TRACE_S {
            return Err(failed(format!(
                "a trace lasts at most {LONGEST_TRACE_S} seconds"
            )));
        }
        self.0
            .enroll_heart(&account, &trace, &self.name_of(&call))
            .await
            .map_err(failed)
    }

    async fn reload(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] header: Header<'_>,
    ) -> fdo::Result<()> {
        self.authorize(&Call::new(bus, header).await?, "reload")
            .await?;
        let result = self.0.reload();
        self.0.disk.flush().await;
        result.map_err(failed)
    }

    #[zbus(signal)]
    async fn level_changed(
        emitter: &SignalEmitter<'_>,
        uid: u32,
        level: &str,
        reason: &str,
    ) -> zbus::Result<()>;
}

impl Riskd {
    /// Root may do anything, whoever is challenged or held nothing, and polkit judges the rest.
    async fn authorize(&self, call: &Call<'_>, action: &str) -> fdo::Result<()> {
        if is_root(call.uid) {
            return Ok(());
        }
        if self.0.restriction(call.uid).is_some() {
            return Err(fdo::Error::AccessDenied(
                "unlock the device with your password first".into(),
            ));
        }
        let action = format!("org.riskauth.{action}");
        let subject = Subject::new_for_message_header(&call.header).map_err(failed)?;
        let mut flags = CheckAuthorizationFlags::empty();
        let may_ask = call
            .header
            .primary()
            .flags()
            .contains(zbus::message::Flags::ALLOW_INTERACTIVE_AUTH);
        flags.set(CheckAuthorizationFlags::ALLOW_USER_INTERACTION, may_ask);
        let polkit = AuthorityProxy::new(call.bus).await?;
        match polkit
            .check_authorization(&subject, &action, &HashMap::new(), flags, "")
            .await?
            .is_authorized
        {
            true => Ok(()),
            false => Err(fdo::Error::AccessDenied(format!(
                "this needs root, or polkit's leave for {action}"
            ))),
        }
    }

    /// Whom a call is about: the caller, or anyone if they may do `action`. Only then do they
    /// learn whether there is such a user.
    async fn subject(&self, call: &Call<'_>, user: &str, action: &str) -> fdo::Result<Account> {
        let account = self.0.target(user).map_err(failed);
        if !user.is_empty() && account.is_err()
            || account
                .as_ref()
                .is_ok_and(|account| account.uid != call.uid)
        {
            self.authorize(call, action).await?;
        }
        account
    }

    fn name_of(&self, call: &Call<'_>) -> String {
        self.0
            .account(&Key::Id(call.uid))
            .map_or(call.uid.to_string(), |account| account.name)
    }
}

impl<'a> Call<'a> {
    async fn new(bus: &'a Connection, header: Header<'a>) -> fdo::Result<Self> {
        let sender = header
            .sender()
            .ok_or_else(|| failed("the call has no sender"))?;
        let busy = || fdo::Error::LimitsExceeded("too many calls".into());
        let is_small = header.primary().body_len() <= SMALL_CALL;
        let slots = if is_small { &CALLS } else { &LARGE_CALLS };
        let _slot = slots.take(sender.to_string()).ok_or_else(busy)?;
        let credentials = fdo::DBusProxy::new(bus)
            .await?
            .get_connection_credentials(sender.clone().into())
            .await?;
        let uid = credentials
            .unix_user_id()
            .ok_or_else(|| failed("the bus does not know the caller"))?;
        PACE.wait(uid).await.map_err(|_| busy())?;
        let pid = credentials
            .process_id()
            .and_then(|pid| pid.try_into().ok())
            .unwrap_or_default();
        Ok(Self {
            bus,
            header,
            uid,
            pid,
            _slot,
        })
    }
}

fn json(value: &impl serde::Serialize) -> fdo::Result<String> {
    serde_json::to_string(value).map_err(failed)
}

fn failed(error: impl std::fmt::Display) -> fdo::Error {
    fdo::Error::Failed(format!("{error:#}"))
}
