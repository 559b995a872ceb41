//! Tells our polkit rule whom to refuse. What polkit allows without a password never passes PAM.

use crate::{Paths, disk};
use std::collections::BTreeSet;
use std::fs;

/// Leaves an empty file for each of these users, and for nobody else.
pub fn restrict(paths: &Paths, users: &BTreeSet<String>) {
    let folder = paths.at("/run/riskauth/restricted");
    let files = fs::read_dir(&folder).into_iter().flatten().flatten();
    let marked: BTreeSet<_> = files
        .filter_map(|file| file.file_name().into_string().ok())
        .collect();
    let update = || {
        for user in marked.difference(users) {
            fs::remove_file(folder.join(user))?;
        }
        for user in users.difference(&marked) {
            // polkit can test for a name, and nobody can list them.
            disk::create_folder(&folder, 0o711)?;
            fs::write(folder.join(user), "")?;
        }
        std::io::Result::Ok(())
    };
    if let Err(error) = update() {
        log::error!("cannot update {}: {error}", folder.display());
    }
}
