//! The model file, and deciding with whatever opens.
#![no_main]

use datasets::table::Table;
use pto_train::ModelFile;
use safetensors::SafeTensors;

/// `bytes` with a true checksum, so that changes get past it.
fn mended(bytes: &[u8]) -> Option<Vec<u8>> {
    let (_, header) = SafeTensors::read_metadata(bytes).ok()?;
    let (tensors, mut crc) = (SafeTensors::deserialize(bytes).ok()?, crc32fast::Hasher::new());
    crc.update(header.metadata().as_ref()?.get("apoc")?.as_bytes());
    let members = (0..).map_while(|member| tensors.tensor(&format!("member.{member}")).ok());
    members.for_each(|member| crc.update(member.data()));
    let at = tensors.tensor("checksum").ok()?.data().as_ptr().addr() - bytes.as_ptr().addr();
    let mut bytes = bytes.to_vec();
    bytes.get_mut(at..at + 4)?.copy_from_slice(&crc.finalize().to_le_bytes());
    Some(bytes)
}

libfuzzer_sys::fuzz_target!(init: apoc_fuzz::allow_caught_panics(), |bytes: &[u8]| {
    let Ok(file) = ModelFile::from_bytes(mended(bytes).as_deref().unwrap_or(bytes)) else { return };
    for name in ["top-k", "knapsack", "route", "program"] {
        let rows = Table::read(&apoc_fuzz::fixtures().join(name).join("rows.csv"), &file.format);
        let Some(instances) = rows.ok().and_then(|rows| Some(file.schema.due(&rows, None).ok()?.instances)) else {
            continue;
        };
        for (instance, values) in instances.iter().zip(file.model.predict(&instances).unwrap_or_default()) {
            instance.problems().iter().for_each(|problem| drop(problem.solve(&values)));
        }
    }
});
