//! Checksums, and files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::Error;

/// Checks a file against its pinned SHA-256.
pub fn verify(path: &Path, expected: &str) -> Result<(), String> {
    match sha256(path) {
        Ok(found) if found == expected => Ok(()),
        Ok(found) => Err(format!("its SHA-256 is {found}, not the pinned {expected}")),
        Err(error) => Err(error.to_string()),
    }
}

fn sha256(path: &Path) -> io::Result<String> {
    let mut file = BufReader::new(File::open(path)?);
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// A temporary file beside `path`, so that [`commit`] is a rename within one file system.
pub fn stage(path: &Path) -> Result<NamedTempFile, Error> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    // The default would leave the finished file readable by its owner alone.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    fs::create_dir_all(folder)
        .and_then(|()| builder.suffix(".part").tempfile_in(folder))
        .map_err(Error::writing(path))
}

/// Moves a staged file into place.
pub fn commit(staged: NamedTempFile, path: &Path) -> Result<(), Error> {
    staged.as_file().sync_all().map_err(Error::writing(path))?;
    staged.persist(path).map(drop).map_err(|failure| Error::writing(path)(failure.error))
}

/// Writes a table and reports it. On failure, whatever was at `path` stays.
pub fn write_table(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let mut out = LineCounter { file: stage(path)?, lines: 0 };
    write(&mut out).map_err(Error::writing(path))?;
    if out.lines < 2 {
        return Err(Error::Empty(path.to_owned()));
    }
    commit(out.file, path)?;
    eprintln!("wrote {} ({} rows)", path.display(), out.lines - 1);
    Ok(())
}

struct LineCounter {
    file: NamedTempFile,
    lines: usize,
}

impl Write for LineCounter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.lines += bytes[..written].iter().filter(|&&byte| byte == b'\n').count();
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
