use std::sync::Arc;

use ::parquet::{
    basic::Compression,
    data_type::{BoolType, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type},
    file::{
        properties::WriterProperties,
        writer::{SerializedFileWriter, SerializedRowGroupWriter},
    },
    schema::parser::parse_message_type,
};

use super::*;

type Group<'a, 'b> = SerializedRowGroupWriter<'a, &'b mut Vec<u8>>;

fn file(columns: &str, compression: Compression, fill: impl Fn(&mut Group)) -> Vec<u8> {
    let schema = Arc::new(parse_message_type(&format!("message m {{ {columns} }}")).unwrap());
    let properties = Arc::new(WriterProperties::builder().set_compression(compression).build());
    let mut bytes = Vec::new();
    let mut writer = SerializedFileWriter::new(&mut bytes, schema, properties).unwrap();
    let mut group = writer.next_row_group().unwrap();
    fill(&mut group);
    group.close().unwrap();
    writer.close().unwrap();
    bytes
}

fn put<T: DataType>(group: &mut Group, values: &[T::T], present: Option<&[i16]>) {
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(values, present, None).unwrap();
    column.close().unwrap();
}

fn clean(compression: Compression) -> Vec<u8> {
    let columns = "required int32 day (DATE); required binary item (STRING); optional double price;
        required int64 load (DECIMAL(12,2)); required boolean open;
        required group extra { required int32 inner; }";
    file(columns, compression, |group| {
        put::<Int32Type>(group, &[19_735, 19_735, 19_756], None);
        put::<ByteArrayType>(group, &["Café A".into(), "007".into(), "Beta".into()], None);
        put::<DoubleType>(group, &[12.5, -3.75], Some(&[1, 1, 0]));
        put::<Int64Type>(group, &[123_450, 2_345_625, 98_700], None);
        put::<BoolType>(group, &[true, false, true], None);
        put::<Int32Type>(group, &[1, 2, 3], None);
    })
}

#[test]
fn each_compression_gives_the_clean_result() {
    let (gzip, zstd) =
        (Compression::GZIP(Default::default()), Compression::ZSTD(Default::default()));
    for compression in [Compression::SNAPPY, Compression::LZ4_RAW, gzip, zstd] {
        assert_clean(read(clean(compression)));
    }
}

#[test]
fn stored_values_keep_their_meaning() {
    let columns =
        "required int64 t (TIMESTAMP(NANOS,false)); required int64 id (INTEGER(64,false));
        required float x;";
    let bytes = file(columns, Compression::UNCOMPRESSED, |group| {
        put::<Int64Type>(group, &[1_705_105_800_000_000_000], None);
        put::<Int64Type>(group, &[-1], None);
        put::<FloatType>(group, &[1.234], None);
    });
    let table = read_with(bytes, json!({"decimal": ","})).unwrap();
    assert_eq!(table.columns()[0].times(), Ok(Some(vec![Some(1_705_105_800)])));
    assert_eq!(table.columns()[1].labels().names(), [u64::MAX.to_string()]);
    assert_eq!(*table.columns()[2].numbers().unwrap(), [1.234]);
    assert_eq!(table.place(0), "t.csv, row 1");
}

#[test]
fn faults() {
    let bytes = clean(Compression::SNAPPY);
    assert_says(read(&bytes).unwrap().column("extra"), &["lists, records"]);
    assert_says(read(&bytes[..bytes.len() - 9]), &["Parquet", "cut short"]);
}
