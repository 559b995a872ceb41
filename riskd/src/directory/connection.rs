//! One verified TLS connection to one server.

use super::entry::Entry;
use super::sid::Domain;
use super::{Fault, Lack};
use crate::settings::named::{authorities, read_password};
use ldap3::adapters::{Adapter, EntriesOnly, PagedResults};
use ldap3::{Ldap, LdapConnAsync, LdapConnSettings, LdapError, Scope, StdStream};
use nix::sys::socket::{setsockopt, sockopt};
use policy::config::{self, ServerUri};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use tokio::net::TcpStream;
use tokio::task::JoinSet;

const ACTIVE_DIRECTORY: &str = "1.2.840.113556.1.4.800";
/// Below the default limits of OpenLDAP and Active Directory.
const PAGE_LEN: i32 = 500;
const MAX_ENTRIES: usize = 100_000;
pub const SIZE_LIMIT_EXCEEDED: u32 = 4;

/// How a server lays out its users and groups.
#[derive(Clone, Debug, PartialEq)]
pub enum Schema {
    /// RFC 2307 or 2307bis. One filter serves both.
    Posix,
    /// Active Directory, with ids from this domain's SIDs or else from POSIX attributes.
    ActiveDirectory(Option<Domain>),
}

#[derive(Clone)]
pub struct Connection {
    pub ldap: Ldap,
    pub server: ServerUri,
    pub schema: Schema,
    /// Closes the socket with the last clone, even in the middle of a write.
    driver: Arc<JoinSet<ldap3::result::Result<()>>>,
}

impl Connection {
    /// Connects and verifies the certificate. There is no way to skip that.
    pub async fn open(server: &ServerUri, settings: &config::Directory) -> Result<Self, Fault> {
        let url = server.url();
        let starttls = url.scheme() == "ldap";
        let port = url.port().unwrap_or(if starttls { 389 } else { 636 });
        let stream =
            TcpStream::connect(format!("{}:{port}", url.host_str().unwrap_or_default())).await?;
        tune(&stream)?;
        let options = LdapConnSettings::new()
            .set_starttls(starttls)
            .set_config(trust(settings.ca_file.clone()).await?)
            .set_std_stream(StdStream::Tcp(stream.into_std()?));
        let (connection, ldap) = match LdapConnAsync::from_url_with_settings(options, url).await {
            Err(LdapError::LdapResult { result }) => Err(Fault::lasting(
                format!("the server refused StartTLS: {result}"),
                "Give the server a certificate: riskauth never sends a password in the clear.",
            )),
            result => result.map_err(Fault::from),
        }?;
        let mut driver = JoinSet::new();
        driver.spawn(connection.drive());
        Ok(Self {
            ldap,
            server: server.clone(),
            schema: Schema::Posix,
            driver: Arc::new(driver),
        })
    }

    /// Binds as the service account, if there is one, and learns the schema.
    pub async fn prepare_to_search(&mut self, settings: &config::Directory) -> Result<(), Fault> {
        if let Some(dn) = &settings.bind_dn {
            let password = read_password(&settings.bind_password_file).map_err(|error| {
                let fix = "Put the search account's password in that file, with mode 0600.";
                Fault::lasting(format!("{error:#}"), fix)
            })?;
            let result = self.ldap.simple_bind(dn, &password).await?;
            if matches!(result.rc, 32 | 34 | 49) {
                let cause = format!("the search account's DN or password was refused: {result}");
                return Err(Fault::lacking(Lack::Account, cause));
            }
            result.success()?;
        }
        let root = self
            .read("", &["supportedCapabilities", "defaultNamingContext"])
            .await?;
        let root = root.unwrap_or_default();
        if root
            .texts("supportedCapabilities")
            .any(|oid| oid == ACTIVE_DIRECTORY)
        {
            let context = root.text("defaultNamingContext").unwrap_or(&settings.base);
            let top = self
                .read(context, &["objectSid"])
                .await?
                .unwrap_or_default();
            let domain = top
                .bytes("objectSid")
                .and_then(Domain::new)
                .ok_or_else(|| Fault::lacking(Lack::Account, "the domain's SID cannot be read"))?;
            self.schema = Schema::ActiveDirectory((!settings.posix_ids).then_some(domain));
        }
        Ok(())
    }

    /// Whether a clone of it is alive.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.driver) > 1
    }

    /// One entry, if it exists and may be read.
    pub async fn read(&mut self, dn: &str, attributes: &[&str]) -> Result<Option<Entry>, Fault> {
        let found = self
            .ldap
            .search(dn, Scope::Base, "(objectClass=*)", attributes)
            .await?;
        match found.1.rc {
            10 | 32 | 50 => Ok(None),
            _ => Ok(found.success()?.0.into_iter().next().map(Entry::from)),
        }
    }

    /// Everything under `base` that matches, page by page. Referrals are passed over.
    pub async fn search(
        &mut self,
        base: &str,
        filter: &str,
        attributes: &'static [&'static str],
    ) -> Result<Vec<Entry>, Fault> {
        let adapters: Vec<Box<dyn Adapter<_, _>>> = vec![
            Box::new(EntriesOnly::new()),
            Box::new(PagedResults::new(PAGE_LEN)),
        ];
        let search =
            self.ldap
                .streaming_search_with(adapters, base, Scope::Subtree, filter, attributes);
        let (mut stream, mut entries) = (search.await?, Vec::new());
        while let Some(entry) = stream.next().await? {
            entries.push(entry.into());
            if entries.len() > MAX_ENTRIES {
                let cause = format!("a search gave more than {MAX_ENTRIES} entries");
                return Err(Fault::lasting(cause, "Narrow `base`."));
            }
        }
        let result = stream.finish().await;
        // As a fault, one user's many groups would take the directory away from everyone.
        if result.rc == SIZE_LIMIT_EXCEEDED {
            let (server, count) = (&self.server, entries.len());
            log::warn!(
                "{server} cut a search at {count} entries: raise its size limit for paged searches"
            );
        } else {
            result.success()?;
        }
        Ok(entries)
    }
}

/// Keep-alives find a peer that died, or a NAT that forgot us, before a login does.
fn tune(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    setsockopt(stream, sockopt::KeepAlive, &true)?;
    setsockopt(stream, sockopt::TcpKeepIdle, &120)?;
    setsockopt(stream, sockopt::TcpKeepInterval, &5)?;
    Ok(setsockopt(stream, sockopt::TcpKeepCount, &3)?)
}

/// Read for each connection, so that a replaced file needs no restart.
async fn trust(ca_file: Option<PathBuf>) -> Result<Arc<rustls::ClientConfig>, Fault> {
    let load = move || {
        let mut roots = rustls::RootCertStore::empty();
        if let Some(path) = ca_file {
            roots = authorities(&path)?;
        } else {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        }
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let config = rustls::ClientConfig::builder_with_provider(provider);
        let config = config
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots);
        Ok(Arc::new(config.with_no_client_auth()))
    };
    let loaded = tokio::task::spawn_blocking(load)
        .await
        .map_err(Fault::network)?;
    loaded.map_err(|error: anyhow::Error| {
        let fix = "Set `ca_file` to a PEM file with the CA's certificate; `openssl x509 -inform der` converts a DER one.";
        Fault::lasting(format!("{error:#}"), fix)
    })
}
