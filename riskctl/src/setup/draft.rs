//! The configuration while it is being changed. Its comments and other settings stay.

use super::Changes;
use anyhow::{Context, ensure};
use policy::Config;
use protocol::Secret;
use riskd::settings::{Source, Sources};
use riskd::{Paths, disk};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use tempfile::NamedTempFile;
use toml_edit::{DocumentMut, Value};

pub struct Draft {
    paths: Paths,
    sources: Sources,
    /// The main file, which alone is written.
    document: DocumentMut,
    drop_ins: Vec<(PathBuf, DocumentMut)>,
    changed: Vec<&'static str>,
    /// By the key that names each.
    attachments: BTreeMap<&'static str, Attachment>,
}

/// A file that will be kept beside the configuration, where riskd's sandbox can read it.
struct Attachment {
    destination: PathBuf,
    mode: u32,
    /// What the administrator knows it as.
    origin: String,
    content: Secret,
    /// Where it is while the directory is being tried.
    trial: NamedTempFile,
}

impl Draft {
    pub fn open(paths: &Paths) -> anyhow::Result<Self> {
        let sources = Sources::installed(paths)?;
        // For a mistake of syntax, this gives the file and the line.
        sources.text()?;
        let parse = |source: &Source| anyhow::Ok((source.path.clone(), source.text.parse()?));
        Ok(Self {
            paths: paths.clone(),
            document: sources.main().text.parse()?,
            drop_ins: sources.all().skip(1).map(parse).collect::<Result<_, _>>()?,
            sources,
            changed: Vec::new(),
            attachments: BTreeMap::new(),
        })
    }

    fn documents(&self) -> impl Iterator<Item = &DocumentMut> {
        let drop_ins = self.drop_ins.iter().map(|(_, document)| document);
        drop_ins.chain([&self.document])
    }

    pub fn has_directory(&self) -> bool {
        self.documents().any(|file| file.contains_key("directory"))
    }

    /// Whether the main file has the table, and not drop-ins alone.
    pub fn has_own_directory(&self) -> bool {
        self.document.contains_key("directory")
    }

    pub fn has(&self, key: &str) -> bool {
        self.documents().any(|file| setting(file, key).is_some())
    }

    /// Sets a key of `[directory]`, unless it has that value. A drop-in's other value is an error.
    pub fn set(&mut self, key: &'static str, value: impl Into<Value>) -> anyhow::Result<()> {
        let value = value.into();
        let mut drop_ins = self.drop_ins.iter().rev();
        if let Some((path, set)) =
            drop_ins.find_map(|(path, file)| Some(path).zip(setting(file, key)))
        {
            ensure!(
                is_same(set, &value),
                "{} sets `{key}`, and would override {value}: change it there",
                path.display()
            );
            return Ok(());
        }
        if setting(&self.document, key).is_some_and(|set| is_same(set, &value)) {
            return Ok(());
        }
        if !self.changed.contains(&key) {
            self.changed.push(key);
        }
        if !self.has_own_directory() {
            // In place of the commented header, so that the examples below it stay below it.
            let text = self.document.to_string();
            self.document = match text.contains("\n#[directory]\n") {
                true => text
                    .replacen("\n#[directory]\n", "\n[directory]\n", 1)
                    .parse()?,
                false => format!("{text}\n[directory]\n").parse()?,
            };
        }
        let table = self
            .document
            .get_mut("directory")
            .and_then(|item| item.as_table_like_mut());
        table
            .context("`directory` must be a table")?
            .insert(key, toml_edit::value(value));
        Ok(())
    }

    /// Points a key at a file with this content, to be kept as `/etc/riskauth/NAME`.
    pub fn attach(
        &mut self,
        key: &'static str,
        name: &str,
        mode: u32,
        origin: &str,
        content: Secret,
    ) -> anyhow::Result<()> {
        let mut trial = NamedTempFile::new()?;
        trial.write_all(content.expose())?;
        let once_booted = format!("/etc/riskauth/{name}");
        self.set(key, &once_booted)?;
        let attachment = Attachment {
            destination: self.paths.at(&once_booted),
            mode,
            origin: origin.into(),
            content,
            trial,
        };
        self.attachments.insert(key, attachment);
        Ok(())
    }

    /// The configuration as it would be, with the attachments where they are now.
    pub fn config(&self) -> anyhow::Result<Config> {
        let mut config = self.sources.with_main(self.document.to_string()).config()?;
        let trial = |key| Some(self.attachments.get(key)?.trial.path().to_owned());
        if let Some(directory) = &mut config.directory {
            directory.ca_file = trial("ca_file").or(directory.ca_file.take());
            if let Some(path) = trial("bind_password_file") {
                directory.bind_password_file = path;
            }
        }
        Ok(config)
    }

    /// A complaint that names what the administrator gave, in place of our temporary copies.
    pub fn with_origins(&self, complaint: &str) -> String {
        let attachments = self.attachments.values();
        attachments.fold(complaint.into(), |text, file| {
            text.replace(&*file.trial.path().to_string_lossy(), &file.origin)
        })
    }

    pub fn save(self, changes: &mut Changes) -> anyhow::Result<()> {
        // Made for the password alone, the folder would be closed to other users.
        let folder = self.paths.at("/etc/riskauth");
        std::fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        for file in self.attachments.values() {
            changes.write(&file.destination, file.content.expose(), file.mode)?;
        }
        let path = self.paths.config();
        if !self.changed.is_empty() {
            disk::write(&path, self.document.to_string().as_bytes(), 0o644)?;
        }
        self.changed.iter().try_for_each(|key| {
            changes.tell(&format!("Set directory.{key} in {}.", path.display()))
        })
    }
}

fn setting<'a>(document: &'a DocumentMut, key: &str) -> Option<&'a Value> {
    document.get("directory")?.get(key)?.as_value()
}

/// However each is quoted and spaced.
fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::String(one), Value::String(other)) => one.value() == other.value(),
        (Value::Integer(one), Value::Integer(other)) => one.value() == other.value(),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| is_same(a, b))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_examples_can_still_be_uncommented_afterwards() {
        let root = tempfile::tempdir().unwrap();
        let paths = Paths {
            root: root.path().into(),
        };
        disk::write(
            &paths.config(),
            include_bytes!("../../../packaging/riskauth.toml"),
            0o644,
        )
        .unwrap();
        let mut draft = Draft::open(&paths).unwrap();
        draft.set("uris", Value::from_iter(["ldaps://a"])).unwrap();
        draft.set("base", "dc=\"a\"").unwrap();
        draft.save(&mut Changes::default()).unwrap();

        let text = std::fs::read_to_string(paths.config()).unwrap();
        let text = text
            .replacen("#mode = \"enforce\"", "mode = 'report'", 1)
            .replace("#min_id = 1000", "min_id = 5000");
        let config = Config::parse(&text).unwrap();
        let directory = config.directory.unwrap();
        assert_eq!(
            (config.mode, directory.min_id),
            (protocol::Mode::Report, 5000)
        );
        assert_eq!(directory.base, "dc=\"a\"");
    }
}
