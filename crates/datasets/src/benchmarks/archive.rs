//! Opening files and the members of zip archives.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use zip::ZipArchive;

use super::Error;

pub(super) fn open(path: &Path) -> Result<BufReader<File>, Error> {
    File::open(path)
        .map(BufReader::new)
        .map_err(|source| Error::Open { path: path.to_owned(), source })
}

/// Streams the first member whose name ends in `ending` through `parse`, and adds the names of the
/// archive and the member to its complaint.
pub(super) fn parse_member<T>(
    path: &Path,
    ending: &str,
    parse: impl FnOnce(&mut dyn Read) -> Result<T, String>,
) -> Result<T, Error> {
    let damaged = |cause| Error::malformed(path, cause);
    let mut archive = ZipArchive::new(open(path)?).map_err(damaged)?;
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        if name.ends_with(ending) {
            return parse(&mut BufReader::new(member))
                .map_err(|cause| Error::malformed(path, format!("{name}: {cause}")));
        }
    }
    Err(Error::malformed(path, format!("the archive holds no *{ending}")))
}
