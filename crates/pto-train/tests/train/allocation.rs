// Counting allocations takes an allocator, and that trait is unsafe.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use pto_solvers::Sense;
use pto_train::Backend;

use crate::data::{Prepared, scenarios};
use crate::{NETWORKS, smooth_loss};

thread_local! {
    static COUNT: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: both calls pass straight to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_warm_step_allocates_nothing() {
    for (shape, hidden) in NETWORKS {
        let data = Prepared::new(&scenarios(shape, 4, 48, Sense::Min), hidden);
        let (mut network, mut loss) = (data.network(), smooth_loss());
        let [cold, warm] = [(); 2].map(|()| {
            let before = COUNT.get();
            for _ in 0..5 {
                network.step(&data.samples, &[0, 1, 2, 3], &mut *loss, 1e-4).unwrap();
            }
            COUNT.get() - before
        });
        assert!(cold > 0 && warm == 0, "{shape:?} {hidden:?}: {cold}, then {warm}");
    }
}
