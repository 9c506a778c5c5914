//! Linux: a new root that holds only what the layout shows, each thing at its real path.

use std::{
    ffi::OsString,
    fs::{self, File},
    io,
    os::{
        fd::OwnedFd,
        unix::{ffi::OsStringExt, fs::symlink},
    },
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rustix::{
    fs::{CWD, FileType, Mode, OFlags, ResolveFlags, StatVfsMountFlags, fstat, openat2, statvfs},
    mount::{
        MountFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags, UnmountFlags, mount, mount_change,
        mount_remount, move_mount, open_tree, unmount,
    },
    process::{chdir, pivot_root},
};

use super::{Layout, layout::Rule};

pub(crate) const TEMPORARY: &str = "/tmp";
const DEVICES: [&str; 5] = ["/dev/full", "/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"];
const STREAMS: [(&str, &str); 4] = [("fd", ""), ("stdin", "0"), ("stdout", "1"), ("stderr", "2")];
const NO_SUID_OR_DEVICES: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);
const MOUNT_TABLE: &str = "/proc/self/mountinfo";

/// Returns the table of mounts, which signals any change from now on.
pub(crate) fn build(layout: &Layout) -> Result<File> {
    ensure!(layout.missing.is_empty(), "a protected file has just been removed");
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    // All mounts are cloned before the old root goes and attached after, so that no link can redirect one.
    let devices = DEVICES.map(|device| clone_mount(Path::new(device)));
    let sources = layout.rules.iter().map(|(path, rule)| source(layout, path, rule)).collect::<Result<Vec<_>>>()?;
    enter_empty_root().context("a new root with its own /proc")?;

    for (path, tree) in DEVICES.into_iter().zip(devices) {
        attach(&tree?, Path::new(path))?;
    }
    for (name, number) in STREAMS {
        symlink(Path::new("/proc/self/fd").join(number), Path::new("/dev").join(name))?;
    }
    for folder in [TEMPORARY, "/dev/shm"] {
        fs::create_dir(folder)?;
        mount("tmpfs", folder, "tmpfs", NO_SUID_OR_DEVICES, c"mode=1777,size=1g")?;
    }
    for ((path, rule), tree) in layout.rules.iter().zip(sources) {
        match (tree, rule) {
            (Some(tree), _) => attach(&tree, path)?,
            (None, Rule::Link(target)) => with_parents(path, |path| symlink(target, path))?,
            (None, _) => mount("tmpfs", path, "tmpfs", NO_SUID_OR_DEVICES, c"mode=755")?,
        }
    }
    seal(layout)?;
    let table = File::open(MOUNT_TABLE)?;
    let mounted = mount_points()?;
    let is_in_place = |(path, rule): (&PathBuf, &Rule)| matches!(rule, Rule::Link(_)) || mounted.contains(path);
    ensure!(layout.rules.iter().all(is_in_place), "a protected file has just been replaced");
    Ok(table)
}

/// Clones the mount for a rule. Returns `None` for what is created instead: a link, or an empty folder over a hidden
/// one.
fn source(layout: &Layout, path: &Path, rule: &Rule) -> Result<Option<OwnedFd>> {
    Ok(match rule {
        Rule::Link(_) if !layout.is_among_writable(path) => None,
        Rule::Hide if path.is_dir() => None,
        Rule::Hide => Some(clone_mount(Path::new("/dev/null"))?),
        _ => Some(clone_mount(path)?),
    })
}

/// Clones the mount at a canonical path. A link on the way must have been put there since, and is refused.
fn clone_mount(path: &Path) -> io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let place = openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)?;
    let copy = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC | OpenTreeFlags::AT_RECURSIVE;
    Ok(open_tree(place, "", copy | OpenTreeFlags::AT_EMPTY_PATH)?)
}

fn enter_empty_root() -> io::Result<()> {
    // The new root is built on `/dev`, though any folder would do.
    mount("tmpfs", "/dev", "tmpfs", NO_SUID_OR_DEVICES, c"mode=755")?;
    chdir("/dev")?;
    fs::create_dir("proc")?;
    // `/proc` is read-only, since the kernel's settings there ask only that the writer be root.
    mount("proc", "proc", "proc", NO_SUID_OR_DEVICES | MountFlags::NOEXEC | MountFlags::RDONLY, None)?;
    pivot_root(".", ".")?;
    unmount(".", UnmountFlags::DETACH)?;
    Ok(chdir("/")?)
}

fn attach(tree: &OwnedFd, path: &Path) -> io::Result<()> {
    if path.symlink_metadata().is_err() {
        match FileType::from_raw_mode(fstat(tree)?.st_mode) {
            FileType::Directory => fs::create_dir_all(path)?,
            _ => with_parents(path, |path| File::create_new(path).map(drop))?,
        }
    }
    Ok(move_mount(tree, "", CWD, path, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?)
}

fn with_parents(path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    make(path)
}

/// Makes read-only the root and each mount that should be, among them those that came along inside another.
fn seal(layout: &Layout) -> io::Result<()> {
    for point in mount_points()? {
        let added = match layout.rule_at(&point) {
            Some(Rule::Read) => MountFlags::NOSUID,
            // The device that stands in for a hidden file then cannot be opened.
            Some(Rule::Hide) => NO_SUID_OR_DEVICES,
            None if point == Path::new("/") || DEVICES.iter().any(|device| point == Path::new(device)) => {
                MountFlags::NOSUID
            }
            _ => continue,
        };
        let sealed = statvfs(&point).and_then(|now| {
            // The kernel lets none of these be dropped.
            let kept = now.f_flag & (StatVfsMountFlags::NODEV | StatVfsMountFlags::NOEXEC);
            let kept = MountFlags::from_bits_truncate(kept.bits().try_into().unwrap_or_default());
            mount_remount(&point, MountFlags::BIND | MountFlags::RDONLY | added | kept, "")
        });
        // A nested mount may lie under a later one, where nothing can reach it.
        let is_covered = || !layout.rules.contains_key(&point) && layout.rule_at(&point).is_some();
        match sealed {
            Err(rustix::io::Errno::NOENT | rustix::io::Errno::INVAL) if is_covered() => {}
            sealed => sealed?,
        }
    }
    Ok(())
}

fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read(MOUNT_TABLE)?;
    let fields = table.split(|byte| *byte == b'\n').filter_map(|line| line.split(|byte| *byte == b' ').nth(4));
    Ok(fields.map(unescape).collect())
}

/// Decodes a path in the mount table, where a space or a backslash is a backslash and three octal digits.
fn unescape(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|byte| *byte == b'\\');
    let mut bytes = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0, |value, digit| (value << 3) | (digit & 7)));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}
