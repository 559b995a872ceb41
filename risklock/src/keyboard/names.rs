//! Which layout the system uses.

/// XKB's names for a keymap. An empty one takes the library's default.
#[derive(Debug, Default, PartialEq)]
pub struct Names {
    pub model: String,
    pub layout: String,
    pub variant: String,
    pub options: String,
}

impl Names {
    pub fn of_system() -> Self {
        Self::parse(&std::fs::read_to_string("/etc/default/keyboard").unwrap_or_default())
    }

    /// Reads the shell assignments of keyboard(5).
    pub fn parse(file: &str) -> Self {
        let value = |name: &str| {
            let assigned = |line| str::trim(line).strip_prefix(name)?.strip_prefix('=');
            let value = file.lines().rev().find_map(assigned).unwrap_or_default();
            let uncommented = value.split('#').next().unwrap_or_default();
            uncommented.replace(['"', '\'', ' ', '\t'], "")
        };
        Self {
            model: value("XKBMODEL"),
            layout: value("XKBLAYOUT"),
            variant: value("XKBVARIANT"),
            options: value("XKBOPTIONS"),
        }
    }
}
