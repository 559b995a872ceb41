//! The configuration while it is being changed. Its comments and other settings stay.

use anyhow::Context;
use policy::Config;
use protocol::Secret;
use riskd::{Paths, disk, settings};
use std::io::Write;
use std::path::PathBuf;
use tempfile::NamedTempFile;
use toml_edit::{DocumentMut, Value};

pub struct Draft {
    paths: Paths,
    document: DocumentMut,
    attachments: Vec<Attachment>,
}

/// A file that will be kept beside the configuration, where riskd's sandbox can read it.
struct Attachment {
    key: &'static str,
    destination: PathBuf,
    mode: u32,
    content: Secret,
    /// Where it is while the directory is being tried.
    _trial: NamedTempFile,
}

impl Draft {
    pub fn open(paths: &Paths) -> anyhow::Result<Self> {
        let text = settings::read_text(&paths.config())?;
        let document = text.parse().or_else(|error| {
            settings::parse(&text, &paths.config()).and(Err(anyhow::Error::new(error)))
        })?;
        Ok(Self {
            paths: paths.clone(),
            document,
            attachments: Vec::new(),
        })
    }

    pub fn has_directory(&self) -> bool {
        self.document.contains_key("directory")
    }

    pub fn has(&self, key: &str) -> bool {
        self.document
            .get("directory")
            .is_some_and(|table| table.get(key).is_some())
    }

    /// Sets a key of `[directory]`.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> anyhow::Result<()> {
        if !self.has_directory() {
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
        content: Secret,
    ) -> anyhow::Result<()> {
        let mut trial = NamedTempFile::new()?;
        trial.write_all(content.expose())?;
        self.set(key, &*trial.path().to_string_lossy())?;
        let destination = std::path::absolute(self.paths.config().with_file_name(name))?;
        self.attachments.push(Attachment {
            key,
            destination,
            mode,
            content,
            _trial: trial,
        });
        Ok(())
    }

    pub fn config(&self) -> anyhow::Result<Config> {
        settings::parse(&self.document.to_string(), &self.paths.config())
    }

    pub fn save(mut self) -> anyhow::Result<()> {
        for attachment in std::mem::take(&mut self.attachments) {
            disk::write(
                &attachment.destination,
                attachment.content.expose(),
                attachment.mode,
            )?;
            self.set(attachment.key, &*attachment.destination.to_string_lossy())?;
        }
        disk::write(
            &self.paths.config(),
            self.document.to_string().as_bytes(),
            0o644,
        )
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
        draft.save().unwrap();

        let text = settings::read_text(&paths.config()).unwrap();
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
