use super::{archive, assert_says, lines};
use crate::benchmarks::{Error, Twitter};

/// Arcs 0→1, a self-loop and 2→0, column by column.
const INCIDENCE: [f64; 9] = [1.0, -1.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 1.0];

fn npy(fortran: &str, shape: &str, values: &[f64]) -> Vec<u8> {
    let header = format!("{{'descr': '<f8', 'fortran_order': {fortran}, 'shape': {shape}, }}");
    let mut bytes = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    bytes.extend(format!("{header:<117}\n").bytes());
    bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    bytes
}

fn graph(incidence: &[f64], costs: &[f64]) -> Vec<u8> {
    [
        npy("True", "(3, 3)", incidence),
        npy("False", "(3, 2)", &[0.1, 1.0, 0.2, 0.0, -0.3, 1.0]),
        npy("False", &format!("({},)", costs.len()), costs),
    ]
    .concat()
}

/// Pickle opcodes for one trip per fold, with each node as `numpy.scalar(dtype("i8"), bytes)`,
/// except that the validation trip has plain integers.
fn pickle(trips: [[i64; 2]; 3]) -> Vec<u8> {
    let mut bytes = b"\x80\x04}(".to_vec();
    for (fold, ends) in ["test", "train", "validation"].into_iter().zip(trips) {
        bytes.extend([0x8c, fold.len() as u8]);
        bytes.extend(fold.bytes().chain(*b"}K\x00"));
        for node in ends {
            if fold == "validation" {
                bytes.extend([b'K', node as u8]);
                continue;
            }
            bytes.extend(b"cnumpy.core.multiarray\nscalar\ncnumpy\ndtype\n\x8c\x02i8\x85R");
            bytes.extend(b"(K\x03\x8c\x01<tbC\x08");
            bytes.extend(node.to_le_bytes().into_iter().chain(*b"\x86R"));
        }
        bytes.extend(b"\x86s");
    }
    bytes.extend(b"u.");
    bytes
}

fn read(graph: &[u8], pickle: &[u8]) -> Result<Twitter, Error> {
    Twitter::read(archive(&[("Graph_exp.npy", graph), ("instances.pickle", pickle)]).path())
}

#[test]
fn arrays_and_pickle_become_tables() {
    let twitter =
        read(&graph(&INCIDENCE, &[0.5, 1.5, 2.5]), &pickle([[2, 1], [0, 1], [2, 0]])).unwrap();
    assert_eq!(
        lines(|out| twitter.write_arcs(out)),
        [
            "network,arc,from,to,f0,f1,cost",
            "ego,0,0,1,0.1,1,0.5",
            "ego,1,1,1,0.2,0,1.5",
            "ego,2,2,0,-0.3,1,2.5"
        ]
    );
    assert_eq!(
        lines(|out| twitter.write_trips(out)),
        ["trip,source,destination,fold", "0,0,1,train", "1,2,0,validation", "2,2,1,test"]
    );
}

#[test]
fn damage_is_located() {
    let (good, trips) = (graph(&INCIDENCE, &[1.0; 3]), pickle([[0, 1]; 3]));
    assert_says(read(&graph(&[1.0; 9], &[1.0; 3]), &trips), "incidence column 0");
    assert_says(read(&graph(&INCIDENCE, &[1.0; 2]), &trips), "3 arcs, but");
    assert_says(read(&good[..good.len() - 1], &trips), "Graph_exp.npy: the costs");
    assert_says(read(&good, &pickle([[0, 3], [0, 1], [0, 1]])), "test trip 0 is not a pair");
    assert_says(read(&npy("True", &"{".repeat(60), &[]), &trips), "plain numbers");
    assert_says(read(&npy("True", "(4294967296, 4294967296)", &[]), &trips), "unexpected shape");
    assert_says(read(b"\x93NUMPY\x02\x00\xff\xff\xff\xff", &trips), "plain numbers");
    assert_says(read(&good, &trips[..40]), "instances.pickle");
}
