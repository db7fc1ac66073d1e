//! `cargo xtask dist`: an archive that runs without Rust.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::Outcome;
use crate::experiment::{binary, root};

#[derive(clap::Args)]
pub struct Dist {
    /// The folder for the archive
    #[arg(long, value_name = "DIR", default_value = "dist")]
    out: PathBuf,
    /// Use this apoc binary, and build none
    #[arg(long, value_name = "FILE")]
    apoc: Option<PathBuf>,
}

impl Dist {
    pub fn run(&self) -> Outcome {
        let name = format!("apoc-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
        archive.mode(tar::HeaderMode::Deterministic);
        let apoc = binary(self.apoc.as_deref())?;
        archive.append_path_with_name(apoc, format!("{name}/apoc{EXE_SUFFIX}"))?;
        for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
            archive.append_path_with_name(root().join(file), format!("{name}/{file}"))?;
        }
        for folder in ["docs", "examples"] {
            archive.append_dir_all(format!("{name}/{folder}"), root().join(folder))?;
        }
        let path = self.out.join(format!("{name}.tar.gz"));
        let draft = path.with_extension("part");
        fs::create_dir_all(&self.out)?;
        fs::write(&draft, archive.into_inner()?.finish()?)?;
        fs::rename(draft, &path)?;
        println!("{}", path.display());
        Ok(())
    }
}
