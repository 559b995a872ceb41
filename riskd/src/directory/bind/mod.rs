//! Checking and changing passwords, under the server's password policy.

mod verdict;

pub use verdict::{Bind, Notice};

use super::connection::Connection;
use super::link::Job;
use super::validity::DAY;
use super::{Directory, Fault, User};
use ldap3::exop::PasswordModify;
use ldap3::{LdapResult, Mod};
use protocol::Secret;
use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// The outcome of a password change.
#[derive(Debug, PartialEq)]
pub enum Change {
    /// It is changed.
    Done,
    /// The current password did not open the account.
    NotBound(Bind),
    /// The server refuses the new password, for this reason.
    Refused(String),
}

impl Change {
    /// What a server's reply to a change means.
    pub fn of(result: LdapResult) -> Result<Self, Fault> {
        match result.rc {
            0 => Ok(Self::Done),
            _ => verdict::refusal(result).map(Self::Refused),
        }
    }
}

/// The connection that a user's last grace login bound: the only one that can still change
/// their password.
pub(super) struct LastGrace {
    dn: String,
    password: Secret,
    connection: Connection,
    since: Instant,
}

impl LastGrace {
    pub(super) fn is_recent(&self) -> bool {
        self.since.elapsed() < Duration::from_secs(5 * 60)
    }
}

impl Directory {
    /// Asks the directory whether this is the password of `dn`.
    ///
    /// A server may count a bind that it never answers. `unanswered` hears of each, and says
    /// whether the password may be sent again.
    pub async fn bind(
        &self,
        dn: &str,
        password: &Secret,
        unanswered: impl Fn() -> bool,
    ) -> Result<Bind, Fault> {
        let (was_sent, unanswered) = (&AtomicBool::new(false), &unanswered);
        let request = |mut connection| async move {
            if was_sent.swap(true, Relaxed) && !unanswered() {
                return Ok(None);
            }
            self.bind_on(&mut connection, dn, password).await.map(Some)
        };
        let answer = self.run(Job::Bind, request).await;
        if answer.is_err() && was_sent.load(Relaxed) {
            unanswered();
        }
        answer?.ok_or_else(|| Fault::network("a bind got no answer"))
    }

    async fn bind_on(
        &self,
        connection: &mut Connection,
        dn: &str,
        password: &Secret,
    ) -> Result<Bind, Fault> {
        // Servers take an empty password or DN as an anonymous bind, and report success.
        let text = str::from_utf8(password.expose()).unwrap_or_default();
        if text.is_empty() || text.contains('\0') || dn.is_empty() {
            return Ok(Bind::Wrong);
        }
        let ldap = connection.ldap.with_controls(verdict::policy_request());
        let bind = Bind::of(ldap.simple_bind(dn, text).await?)?;
        if bind == Bind::Right(Some(Notice::GraceLogins(0))) {
            let (dn, password, since) = (dn.into(), password.clone(), Instant::now());
            let connection = connection.clone();
            self.last_grace.lock().push(LastGrace {
                dn,
                password,
                connection,
                since,
            });
        }
        Ok(bind)
    }

    /// Changes a password with the user's own rights. It is tried once: a repeat could not know
    /// which password is current.
    pub async fn change_password(
        &self,
        user: &User,
        old: &Secret,
        new: &Secret,
    ) -> Result<Change, Fault> {
        let (Ok(old_text), Ok(new_text)) =
            (str::from_utf8(old.expose()), str::from_utf8(new.expose()))
        else {
            return Ok(Change::Refused("it must be UTF-8 text".into()));
        };
        let kept = self.kept_connection(&user.dn, old);
        let is_bound = kept.is_some();
        let mut connection = match kept {
            Some(connection) => connection,
            None => self.connect(Job::Bind).await?,
        };
        let server = connection.server.clone();
        let change = async {
            if !is_bound {
                match self.bind_on(&mut connection, &user.dn, old).await? {
                    Bind::Right(_) => {}
                    // The old password in the request is the proof; any account may carry it.
                    Bind::ChangeFirst => connection.prepare_to_search(&self.settings).await?,
                    other => return Ok(Change::NotBound(other)),
                }
            }
            let result = match user.primary_rid {
                Some(_) => {
                    replace_unicode_pwd(&mut connection, &user.dn, old_text, new_text).await?
                }
                None => modify_password(&mut connection, user, old_text, new_text).await?,
            };
            let change = Change::of(result)?;
            if change == Change::Done {
                self.last_grace.lock().retain(|kept| kept.dn != user.dn);
            }
            Ok(change)
        };
        self.bounded(&server, change).await
    }

    fn kept_connection(&self, dn: &str, password: &Secret) -> Option<Connection> {
        let all = self.last_grace.lock();
        let kept = all
            .iter()
            .find(|kept| kept.dn == dn && kept.password == *password)?;
        Some(kept.connection.clone())
    }
}

/// RFC 3062.
async fn modify_password(
    connection: &mut Connection,
    user: &User,
    old: &str,
    new: &str,
) -> Result<LdapResult, Fault> {
    let request = PasswordModify {
        user_id: None,
        old_pass: Some(old),
        new_pass: Some(new),
    };
    let ldap = &mut connection.ldap;
    let result = ldap
        .with_controls(verdict::policy_request())
        .extended(request)
        .await?
        .1;
    if result.rc == 0 && user.validity.password_expires.is_some() {
        // The server does not keep shadow ageing. It may refuse this; the password has changed.
        let today = (jiff::Timestamp::now().as_second() / DAY).to_string();
        let update = Mod::Replace("shadowLastChange", HashSet::from([today.as_str()]));
        let _ = ldap.modify(&user.dn, vec![update]).await;
    }
    Ok(result)
}

/// Active Directory's way: delete the old and add the new, each in quotes and in UTF-16.
async fn replace_unicode_pwd(
    connection: &mut Connection,
    dn: &str,
    old: &str,
    new: &str,
) -> Result<LdapResult, Fault> {
    let value = |password: &str| {
        let quoted = ["\"", password, "\""]
            .into_iter()
            .flat_map(str::encode_utf16);
        HashSet::from([quoted.flat_map(u16::to_le_bytes).collect::<Vec<u8>>()])
    };
    let attribute = || b"unicodePwd".to_vec();
    let changes = vec![
        Mod::Delete(attribute(), value(old)),
        Mod::Add(attribute(), value(new)),
    ];
    Ok(connection.ldap.modify(dn, changes).await?)
}
