//! `cargo xtask dist`: an archive and a wheel that run without Rust.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::Outcome;
use crate::experiment::{build, root};

#[derive(clap::Args)]
pub struct Dist {
    /// The folder for the archive
    #[arg(long, value_name = "DIR", default_value = "dist")]
    out: PathBuf,
    /// Use this apoc binary, and build none
    #[arg(long, value_name = "FILE")]
    apoc: Option<PathBuf>,
    /// Also build the Python wheel, with maturin
    #[arg(long)]
    wheel: bool,
    /// Leave out HiGHS, which needs CMake, a C++ compiler and libclang to build
    #[arg(long)]
    without_highs: bool,
}

impl Dist {
    pub fn run(&self) -> Outcome {
        let name = format!("apoc-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
        archive.mode(tar::HeaderMode::Deterministic);
        let features: &[&str] = if self.without_highs { &[] } else { &["highs"] };
        let apoc = self.apoc.clone().map_or_else(|| build(features), Ok)?;
        archive.append_path_with_name(apoc, format!("{name}/apoc{EXE_SUFFIX}"))?;
        for file in ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"] {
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
        if self.wheel { self.build_wheel(features) } else { Ok(()) }
    }

    fn build_wheel(&self, features: &[&str]) -> Outcome {
        let mut maturin = Command::new("maturin");
        maturin.current_dir(root()).args(["build", "--release", "--locked", "--out"]);
        maturin.arg(std::path::absolute(&self.out)?);
        maturin.args(features.iter().flat_map(|feature| ["--features", feature]));
        match maturin.status() {
            Ok(status) if status.success() => Ok(()),
            Ok(_) => Err("the wheel did not build; see above".into()),
            Err(cause) => {
                Err(format!("maturin cannot be run ({cause}); pip install maturin").into())
            }
        }
    }
}
