//! Where results that can be computed again are kept.

use std::{env, fs, io, path::PathBuf};

/// The folder `name` in betaturn's cache, created if need be.
///
/// The cache is `$BETATURN_CACHE`, or else `betaturn` in the platform's cache folder.
pub fn cache_folder(name: &str) -> io::Result<PathBuf> {
    let chosen = env::var_os("BETATURN_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("betaturn")));
    let folder = root.ok_or_else(|| io::Error::other("there is no home folder; set BETATURN_CACHE"))?.join(name);
    fs::create_dir_all(&folder).map_err(|error| {
        let message = format!("cannot create {} ({error}); set BETATURN_CACHE to a writable folder", folder.display());
        io::Error::new(error.kind(), message)
    })?;
    Ok(folder)
}
