//! A hash of all that a skill's folder holds. It is stored with the owner's "always", so its form must not change.

use std::{
    fs::{self, File},
    io::Read,
    os::unix::{ffi::OsStrExt, fs::PermissionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use pinchbot_base::hash::hex;
use ring::digest::{Context, SHA256};

/// The folder is read before each run of one of its scripts, so its size has limits.
const MAX_ENTRIES: usize = 10_000;
const MAX_BYTES: u64 = 64 * 1024 * 1024;

/// The SHA-256 of every name, file and link in a folder, whose path must be canonical. Dates do not count.
///
/// Fails if the folder is too large or a link leads out of it, since a change could then go unnoticed.
pub fn content_hash(folder: &Path) -> Result<String> {
    let mut hash = Context::new(&SHA256);
    let mut bytes_left = MAX_BYTES;
    for path in entries(folder)? {
        let (kind, content) = read(folder, &path, bytes_left)?;
        bytes_left = bytes_left.saturating_sub(content.len() as u64);
        // Each part follows its length, so that no two folders give the same bytes.
        for part in [path.strip_prefix(folder)?.as_os_str().as_bytes(), kind.as_bytes(), &content] {
            hash.update(&(part.len() as u64).to_be_bytes());
            hash.update(part);
        }
    }
    Ok(hex(hash.finish()))
}

/// All that lies below the folder, in a fixed order. No link is followed.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = Vec::new();
    let mut pending = vec![folder.to_owned()];
    while let Some(next) = pending.pop() {
        for entry in fs::read_dir(next)? {
            let entry = entry?;
            ensure!(entries.len() < MAX_ENTRIES, "it has over {MAX_ENTRIES} files");
            if entry.file_type()?.is_dir() {
                pending.push(entry.path());
            }
            entries.push(entry.path());
        }
    }
    entries.sort();
    Ok(entries)
}

/// Returns an entry's kind and its content.
fn read(folder: &Path, path: &Path, max_bytes: u64) -> Result<(&'static str, Vec<u8>)> {
    let metadata = path.symlink_metadata()?;
    if metadata.is_dir() {
        return Ok(("folder", Vec::new()));
    }
    if metadata.is_symlink() {
        // The link's real target counts, since the way there may pass through links outside the folder.
        let target = path.canonicalize()?;
        return Ok(("link", target.strip_prefix(folder)?.as_os_str().as_bytes().to_vec()));
    }
    // Opening a pipe would block for ever.
    ensure!(metadata.is_file(), "it holds something that is not an ordinary file");
    ensure!(metadata.len() <= max_bytes, "it holds over {MAX_BYTES} bytes");
    let mut content = Vec::new();
    File::open(path)?.take(max_bytes).read_to_end(&mut content)?;
    Ok((if metadata.permissions().mode() & 0o100 == 0 { "file" } else { "program" }, content))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    /// The hash of a small skill, after a change to it.
    fn hash_after(change: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<String> {
        let temporary = tempfile::tempdir()?;
        let folder = temporary.path().canonicalize()?;
        fs::create_dir(folder.join("lib"))?;
        fs::write(folder.join("run.sh"), "echo tea")?;
        fs::write(folder.join("lib/.kinds"), "green")?;
        change(&folder)?;
        content_hash(&folder)
    }

    #[test]
    fn the_same_files_have_the_same_hash_anywhere_and_in_every_version() {
        assert_eq!(hash_after(|_| Ok(())).unwrap(), "54d9005fe2ffed391415dfee923230c3c52b67e9bbe128b06c4c11484a20f8e4");
    }

    #[test]
    fn any_change_gives_another_hash() {
        let hashes = [
            hash_after(|_| Ok(())),
            hash_after(|it| fs::write(it.join("lib/.kinds"), "black")),
            hash_after(|it| fs::write(it.join("empty.py"), "")),
            hash_after(|it| fs::create_dir(it.join("empty.py"))),
            hash_after(|it| fs::remove_file(it.join("lib/.kinds"))),
            hash_after(|it| fs::rename(it.join("lib/.kinds"), it.join(".kinds"))),
            hash_after(|it| fs::set_permissions(it.join("run.sh"), fs::Permissions::from_mode(0o755))),
            hash_after(|it| symlink("run.sh", it.join("go"))),
            hash_after(|it| symlink("lib", it.join("go"))),
        ];
        let hashes = hashes.map(Result::unwrap);
        assert_eq!(std::collections::BTreeSet::from_iter(&hashes).len(), hashes.len());
    }

    #[test]
    fn a_folder_with_a_link_out_of_it_has_no_hash() {
        assert!(hash_after(|it| symlink("..", it.join("up"))).is_err());
    }

    #[test]
    fn a_folder_that_is_too_large_has_no_hash() {
        assert!(hash_after(|it| File::create(it.join("weights"))?.set_len(MAX_BYTES)).is_err());
    }
}
