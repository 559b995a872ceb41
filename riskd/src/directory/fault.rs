//! Why the directory gave no answer, in words that an administrator can act on.

use ldap3::LdapError;
use policy::config::ServerUri;
use rustls::CertificateError;
use std::io;

/// A failure to get an answer. It says nothing about any password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Fault {
    /// What went wrong.
    pub cause: String,
    /// What to do about it.
    pub fix: &'static str,
    /// Whether it is the network's doing, and so may pass at any moment.
    pub passing: bool,
    /// Whether it is a limit that one request met, on a server that works.
    pub is_limit: bool,
    /// What the configuration may lack.
    pub lack: Option<Lack>,
}

/// Something that `riskctl setup` can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    /// The certificate of the server's CA.
    Authority,
    /// An account that may search.
    Account,
}

impl Fault {
    pub(super) fn lasting(cause: impl ToString, fix: &'static str) -> Self {
        let (cause, passing) = (cause.to_string(), false);
        Self {
            cause,
            fix,
            passing,
            is_limit: false,
            lack: None,
        }
    }

    pub(super) fn lacking(lack: Lack, cause: impl ToString) -> Self {
        let fix = match lack {
            Lack::Authority => {
                "Give the PEM certificate of the CA that signed the server's: `riskctl setup --ca-file FILE`."
            }
            Lack::Account => {
                "Give an account that may search: `riskctl setup --bind-dn DN --bind-password-file FILE`."
            }
        };
        Self {
            lack: Some(lack),
            ..Self::lasting(cause, fix)
        }
    }

    pub(super) fn limit(cause: impl ToString) -> Self {
        let fix =
            "Raise the server's size and time limits for the search account, or narrow `base`.";
        Self {
            is_limit: true,
            ..Self::lasting(cause, fix)
        }
    }

    pub(super) fn network(cause: impl ToString) -> Self {
        let fix = "Check the network, the server's name and port, and that the server is running.";
        Self {
            passing: true,
            ..Self::lasting(cause, fix)
        }
    }

    pub(super) fn at(self, server: &ServerUri) -> Self {
        let cause = format!("{server}: {}", self.cause);
        Self { cause, ..self }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        use CertificateError::*;

        let problem = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(problem)) => problem,
            Some(other) => {
                let fix = "Use ldaps:// for a TLS port, usually 636, and ldap:// for a StartTLS port, usually 389.";
                return Self::lasting(format!("TLS failed: {other}"), fix);
            }
            None => return Self::network(error),
        };
        let clock = jiff::Timestamp::now().strftime("%F %R UTC");
        match problem {
            UnknownIssuer | BadSignature => Self::lacking(
                Lack::Authority,
                "the certificate is signed by a CA that is not trusted",
            ),
            NotValidForName | NotValidForNameContext { .. } => Self::lasting(
                format!("the host name does not match: {problem}"),
                "Use a host name from the certificate's subjectAltName in the URI, or reissue the certificate with this one.",
            ),
            NotValidYet | NotValidYetContext { .. } => Self {
                passing: true,
                ..Self::lasting(
                    format!(
                        "the certificate is not valid yet by this device's clock, which says {clock}"
                    ),
                    "The clock is probably stale: let it synchronise (`timedatectl`), or set it.",
                )
            },
            Expired | ExpiredContext { .. } => Self::lasting(
                format!("the certificate has expired by this device's clock, which says {clock}"),
                "Renew the server's certificate or, if that date is wrong, set the clock.",
            ),
            _ => Self::lasting(
                format!("the certificate is not acceptable: {problem}"),
                "Give the server an X.509 v3 certificate with a subjectAltName, signed by a separate CA.",
            ),
        }
    }
}

impl From<LdapError> for Fault {
    fn from(error: LdapError) -> Self {
        match error {
            LdapError::Io { source } => source.into(),
            LdapError::LdapResult { result } => {
                let cause = format!("the server answered {result}");
                match result.rc {
                    10 | 32 | 34 => Self::lasting(
                        format!("the base does not exist or is hidden: {cause}"),
                        "Correct `base`, or set `bind_dn` to an account that may read it.",
                    ),
                    3 | 4 | 11 => Self::limit(cause),
                    1 | 8 | 48 | 50 => Self::lacking(Lack::Account, cause),
                    _ => Self {
                        fix: "Look in the server's log.",
                        ..Self::network(cause)
                    },
                }
            }
            LdapError::OpSend { .. } | LdapError::ResultRecv { .. } | LdapError::EndOfStream => {
                Self::network("the connection was closed")
            }
            other => Self::network(other),
        }
    }
}
