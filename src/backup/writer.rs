//! Writes the zip file. A file that cannot be read is left out; a failure to write ends the backup.

use std::{
    fs::{File, Metadata},
    io::{self, BufWriter, Read, Write},
    os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
    path::Path,
};

use anyhow::Result;
use chrono::{DateTime, Datelike, Timelike};
use rustix::fs::OFlags;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    MANIFEST, Manifest, ProgressCounter,
    scan::{Item, Skipped},
};

const COMPRESSION_LEVEL: i64 = 3;
/// Files above this size are written as ZIP64. It is safely below the 4 GiB at which they must be.
const LARGE_FILE: u64 = 1 << 30;

/// An archive that is being written.
pub(super) struct Writer<'a> {
    zip: ZipWriter<BufWriter<&'a File>>,
    progress: ProgressCounter<'a>,
    pub skipped: Skipped,
    pub files: usize,
}

impl<'a> Writer<'a> {
    pub fn new(file: &'a File, progress: ProgressCounter<'a>, skipped: Skipped) -> Self {
        Self { zip: ZipWriter::new(BufWriter::new(file)), progress, skipped, files: 0 }
    }

    pub fn add(&mut self, Item { name, path, metadata }: &Item) -> Result<()> {
        if metadata.is_dir() {
            // The slash is added here, because the zip crate would omit it after a name that ends in a backslash.
            self.zip.add_directory(format!("{name}/"), options(metadata))?;
        } else if metadata.is_symlink() {
            if let Some(target) = self.skipped.ok_or_note(path, path.read_link()) {
                self.zip.add_symlink(name, target.to_string_lossy(), options(metadata))?;
            }
        } else if let Some((file, metadata)) = self.skipped.ok_or_note(path, open(path)) {
            let options = options(&metadata).compression_level(Some(COMPRESSION_LEVEL));
            // Only the present length is read, so that a growing file cannot keep the backup from ending.
            self.add_file(name, path, file.take(metadata.len()), options.large_file(metadata.len() > LARGE_FILE))?;
        }
        Ok(())
    }

    fn add_file(&mut self, name: &str, path: &Path, content: impl Read, options: SimpleFileOptions) -> Result<()> {
        let mut source = Source { content, error: None };
        self.zip.start_file(name, options)?;
        self.progress.copy(&mut source, &mut self.zip)?;
        match source.error {
            None => self.files += 1,
            Some(error) => {
                self.zip.abort_file()?;
                self.skipped.add(path, error);
            }
        }
        Ok(())
    }

    pub fn finish(mut self, manifest: &Manifest) -> Result<Skipped> {
        self.zip.start_file(MANIFEST, SimpleFileOptions::default().unix_permissions(0o600))?;
        serde_json::to_writer(&mut self.zip, manifest)?;
        self.zip.finish()?.flush()?;
        Ok(self.skipped)
    }
}

/// Ends at a failed read and keeps the error, so that it is not mistaken for a failed write.
struct Source<R> {
    content: R,
    error: Option<io::Error>,
}

impl<R: Read> Read for Source<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.error.is_some() {
            return Ok(0);
        }
        match self.content.read(buffer) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                self.error = Some(error);
                Ok(0)
            }
            outcome => outcome,
        }
    }
}

/// Opens a regular file only. The path may have become a link or a pipe since the scan.
fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    let file = File::options().read(true).custom_flags(flags).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("it is no longer a file")) }
}

fn options(metadata: &Metadata) -> SimpleFileOptions {
    // The format's earliest time stands in for one that it cannot hold.
    let options = SimpleFileOptions::default().last_modified_time(zip_time(metadata.mtime()).unwrap_or_default());
    options.unix_permissions(metadata.permissions().mode() & 0o700)
}

fn zip_time(seconds: i64) -> Option<zip::DateTime> {
    let at = DateTime::from_timestamp(seconds, 0)?;
    let year = at.year().try_into().ok()?;
    zip::DateTime::from_date_and_time(
        year,
        at.month() as u8,
        at.day() as u8,
        at.hour() as u8,
        at.minute() as u8,
        at.second() as u8,
    )
    .ok()
}

#[cfg(test)]
mod tests {
    use zip::ZipArchive;

    use super::*;

    struct BadSector;

    impl Read for BadSector {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("bad sector"))
        }
    }

    #[test]
    fn a_file_that_fails_halfway_is_named_and_leaves_the_archive_whole() {
        let file = tempfile::tempfile().unwrap();
        let progress = ProgressCounter { done: 0, total: 0, on_progress: &mut |_, _| {} };
        let mut writer = Writer::new(&file, progress, Skipped::default());
        let noise: Vec<u8> = (0..200_000).map(|_| fastrand::u8(..)).collect();
        let options = SimpleFileOptions::default();
        writer.add_file("torn", Path::new("/torn"), noise.as_slice().chain(BadSector), options).unwrap();
        writer.add_file("whole", Path::new("/whole"), "beans".as_bytes(), options).unwrap();
        let skipped = writer.finish(&Manifest::default()).unwrap();

        assert_eq!(skipped.0, ["/torn is not in the backup: bad sector."]);
        let mut zip = ZipArchive::new(file).unwrap();
        assert_eq!(zip.file_names().map(Result::unwrap).collect::<Vec<_>>(), ["whole", MANIFEST]);
        assert_eq!(io::read_to_string(zip.by_name("whole").unwrap()).unwrap(), "beans");
    }
}
