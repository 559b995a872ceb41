//! A throwaway OpenLDAP server on loopback, with a certificate authority of its own.

use crate::password_of;
use crate::process::{self, Daemon, fetched};
use anyhow::{Context, Result};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use std::fs;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};

/// The directory's suffix.
pub const BASE: &str = "dc=example,dc=org";

/// The accounts that every directory has, and their uids.
pub const OFFICERS: [(&str, u32); 2] = [("officer1", 20001), ("officer2", 20002)];

/// The directory's administrator, whose password is [`password_of`] this.
pub(crate) const ADMINISTRATOR: &str = "cn=administrator,dc=example,dc=org";

const LOOPBACK: &str = "127.0.0.1";

/// What a test adds to the plain directory.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// More entries.
    pub ldif: String,
    /// Lines of slapd.conf before the database, such as `moduleload ppolicy.so`.
    pub global: String,
    /// Lines of slapd.conf in the database, ahead of its access rules.
    pub database: String,
    /// A name for the certificate in place of the server's real address.
    pub certified_name: Option<String>,
}

/// The server. It speaks ldaps on one port and StartTLS on another, and refuses plain text.
pub struct Slapd {
    daemon: Option<Daemon>,
    folder: PathBuf,
    ldaps: SocketAddr,
    starttls: SocketAddr,
}

impl Slapd {
    /// Starts a server in `folder`. The officers' home directories are in `homes`.
    pub fn start(folder: &Path, homes: &Path, options: &Options) -> Result<Self> {
        fs::create_dir_all(folder.join("data"))?;
        certify(
            folder,
            options.certified_name.as_deref().unwrap_or(LOOPBACK),
        )?;
        fs::write(folder.join("slapd.conf"), configuration(folder, options))?;
        fs::write(folder.join("entries.ldif"), entries(homes) + &options.ldif)?;
        process::output(
            process::tool("usr/sbin/slapd")?
                .args(["-T", "add", "-q", "-f", "slapd.conf", "-l", "entries.ldif"])
                .current_dir(folder),
        )
        .context("loading the directory's entries")?;

        // Someone else can take a free port before slapd does.
        Self::on_free_ports(folder).or_else(|_| Self::on_free_ports(folder))
    }

    fn on_free_ports(folder: &Path) -> Result<Self> {
        let reserved = [
            TcpListener::bind((LOOPBACK, 0))?,
            TcpListener::bind((LOOPBACK, 0))?,
        ];
        let [ldaps, starttls] = reserved.map(|listener| listener.local_addr());
        let mut slapd = Self {
            daemon: None,
            folder: folder.into(),
            ldaps: ldaps?,
            starttls: starttls?,
        };
        slapd.restart()?;
        Ok(slapd)
    }

    /// The address for TLS from the first byte.
    pub fn ldaps_uri(&self) -> String {
        format!("ldaps://{}", self.ldaps)
    }

    /// The address for StartTLS.
    pub fn starttls_uri(&self) -> String {
        format!("ldap://{}", self.starttls)
    }

    /// The administrator's way in.
    pub(crate) fn local_uri(&self) -> String {
        let socket = self.folder.join("socket");
        format!("ldapi://{}", socket.to_string_lossy().replace('/', "%2F"))
    }

    /// The certificate of the authority that vouches for this server.
    pub fn ca_file(&self) -> PathBuf {
        self.folder.join("ca.pem")
    }

    /// The server's record of every connection and operation since it last started.
    pub fn log(&self) -> Result<String> {
        Ok(fs::read_to_string(self.folder.join("log"))?)
    }

    /// The running process, to freeze and thaw.
    pub fn daemon(&self) -> Result<&Daemon> {
        self.daemon.as_ref().context("slapd is stopped")
    }

    /// Kills the server.
    pub fn stop(&mut self) {
        self.daemon = None;
    }

    /// Starts the server afresh, on the same ports and with the same data.
    pub fn restart(&mut self) -> Result<()> {
        self.stop();
        let uris = [self.ldaps_uri(), self.starttls_uri(), self.local_uri()].join(" ");
        let log = self.folder.join("log");
        fs::write(&log, "")?;
        self.daemon = Some(Daemon::start(
            process::tool("usr/sbin/slapd")?
                .args(["-d", "stats", "-s", "0", "-f", "slapd.conf", "-h", &uris])
                .current_dir(&self.folder),
            &log,
            || self.log().is_ok_and(|log| log.contains("slapd starting")) && self.listens(),
        )?);
        Ok(())
    }

    /// Restarts the server with other lines in its slapd.conf. Entries and certificate stay.
    pub fn reconfigure(&mut self, options: &Options) -> Result<()> {
        fs::write(
            self.folder.join("slapd.conf"),
            configuration(&self.folder, options),
        )?;
        self.restart()
    }

    /// Restarts the server with a certificate from the future, as a stale clock would see it.
    pub fn postdate_certificate(&mut self) -> Result<()> {
        let mut certificate = CertificateParams::new([LOOPBACK.to_owned()])?;
        certificate.not_before = rcgen::date_time_ymd(3000, 1, 1);
        issue(&self.folder, &certificate)?;
        self.restart()
    }

    fn listens(&self) -> bool {
        [self.ldaps, self.starttls]
            .iter()
            .all(|address| std::net::TcpStream::connect(address).is_ok())
    }
}

/// Writes a new authority's `ca.pem`, and the `server.pem` and `server.key` it issues to `name`.
pub fn certify(folder: &Path, name: &str) -> Result<()> {
    issue(folder, &CertificateParams::new([name.to_owned()])?)
}

fn issue(folder: &Path, certificate: &CertificateParams) -> Result<()> {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(DnType::CommonName, "Sandbox authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
    let key = KeyPair::generate()?;
    let certificate = certificate.signed_by(&key, &authority)?;
    fs::write(folder.join("ca.pem"), authority.pem())?;
    fs::write(folder.join("server.pem"), certificate.pem())?;
    Ok(fs::write(folder.join("server.key"), key.serialize_pem())?)
}

fn configuration(folder: &Path, options: &Options) -> String {
    let Options {
        global, database, ..
    } = options;
    let password = password_of(ADMINISTRATOR);
    let (schemas, modules) = (fetched("etc/ldap/schema"), fetched("usr/lib/ldap"));
    let [folder, schemas, modules] = [folder, &schemas, &modules].map(Path::display);
    format!(
        r#"include "{schemas}/core.schema"
include "{schemas}/cosine.schema"
include "{schemas}/nis.schema"
modulepath "{modules}"
moduleload back_mdb.so
loglevel 0
sasl-host {LOOPBACK}
TLSCertificateFile "{folder}/server.pem"
TLSCertificateKeyFile "{folder}/server.key"
security ssf=1
# As Active Directory does, take an empty password for a successful, anonymous bind.
allow bind_anon_dn
{global}
database mdb
suffix {BASE}
rootdn {ADMINISTRATOR}
rootpw {password}
directory "{folder}/data"
maxsize 1073741824
dbnosync
index objectClass,uid,uidNumber,gidNumber,memberUid,cn eq
{database}
access to attrs=userPassword by anonymous auth by self write by * none
access to attrs=shadowLastChange by self write by * read
access to * by * read
"#
    )
}

fn entries(homes: &Path) -> String {
    let officers = OFFICERS.map(|(name, uid)| account(name, uid, &homes.join(name)));
    format!(
        "dn: {BASE}
objectClass: domain
dc: example

dn: cn=officers,{BASE}
objectClass: posixGroup
cn: officers
gidNumber: 20000

{}",
        officers.concat()
    )
}

/// The LDIF of an account in the group `officers`, whose password is [`password_of`] its name.
pub fn account(name: &str, uid: u32, home: &Path) -> String {
    format!(
        "dn: uid={name},{BASE}
objectClass: account
objectClass: posixAccount
objectClass: shadowAccount
uid: {name}
cn: {name}
uidNumber: {uid}
gidNumber: 20000
homeDirectory: {}
loginShell: /bin/sh
userPassword: {}

",
        home.display(),
        password_of(name)
    )
}
