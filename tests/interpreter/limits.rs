//! A module reaches only its own memory, and uses only its budget.

use warplab::device::{Budget, Device, FaultKind, Limits, Parameter, Shape};

use super::{fault, module, run};

const PRINT: &str =
    ".extern .func (.param .b32 n) vprintf(.param .b64 a, .param .b64 b); .global .b8 text[4] = {104, 105, 10};";
const CALL_PRINT: &str = "{ .param .b64 a; .param .b64 b; .param .b32 n; cvta.global.u64 rd0, text; st.param.b64 [a], rd0; \
                          st.param.b64 [b], 0; call (n), vprintf, (a, b); }";

fn frugal() -> Device {
    let mut budget = Budget::default();
    (budget.block_steps, budget.thread_bytes, budget.output_bytes) = (300_000, 4 << 20, 10);
    Device::ptx_with(&[], Limits::default(), budget)
}

#[test]
fn each_way_out_is_a_fault_and_leaves_the_device_usable() {
    let device = frugal();
    for (functions, body, kind, what) in [
        ("", "again: bra again;", FaultKind::RunsForever, "not ended after 300000"),
        ("", "again: bar.sync 0; bra again;", FaultKind::RunsForever, "not ended after 300000"),
        ("", "again: ld.volatile.u32 r0, [all]; setp.eq.u32 p0, r0, 0; @p0 bra again;", FaultKind::WaitsForever, ""),
        (".func f() { call f; }", "call f;", FaultKind::Limit, "nested more than 256 deep"),
        (".func f() { .local .b8 a[9000]; call f; }", "call f;", FaultKind::Limit, "more than 4194304 bytes"),
        ("", "st.global.u32 [4096], 1;", FaultKind::OutOfBounds, ""),
        ("", "ld.global.u32 r0, [all-8];", FaultKind::OutOfBounds, "offset -8 of 132 bytes of global"),
        ("", "ld.u32 r0, [0];", FaultKind::OutOfBounds, ""),
        ("", "st.shared.u32 [all], 1;", FaultKind::OutOfBounds, "in no shared variable"),
        ("", ".shared .u32 a; st.shared.u32 [a-4], 1;", FaultKind::OutOfBounds, "offset -4 of 4 bytes of shared"),
        ("", ".local .u32 a; st.local.u32 [a+4], 1;", FaultKind::OutOfBounds, "offset 4 of 4 bytes of local"),
        ("", ".local .u64 a; st.local.u32 [a+2], 1;", FaultKind::Misaligned, "local memory"),
        ("", "ld.param.u32 r0, [buffer+8];", FaultKind::OutOfBounds, "offset 8 of 8 bytes of parameter"),
        ("", "st.param.u32 [buffer], 1;", FaultKind::OutOfBounds, "read-only"),
        ("", "call all;", FaultKind::OutOfBounds, "not that of a function"),
        ("", "table: .branchtargets end; brx.idx 1, table; end:", FaultKind::OutOfBounds, "no target 1"),
        ("", "trap;", FaultKind::Trap, "trap"),
        (
            ".func (.param .b64 at) f() { .local .u32 a; .reg .b64 r; cvta.local.u64 r, a; st.param.b64 [at], r; }",
            ".param .b64 at; call (at), f; ld.param.b64 rd0, [at]; st.u32 [rd0], 1;",
            FaultKind::OutOfBounds,
            "in no local variable that exists",
        ),
    ] {
        let found = fault(run(&device, 33, &module(functions, body)));
        assert!(found.kind == kind && found.what.contains(what), "{body}: {found}");
        assert_eq!(run(&device, 2, &module("", "st.u32 [own], thread;")).unwrap(), [0, 1]);
    }
}

#[test]
fn fences_among_many_threads_use_up_the_steps_sooner() {
    let device = frugal();
    let thirty = |code| {
        module(
            "",
            &format!(
                "mov.u32 r1, 0; again: {code} red.add.u32 [all], 1; add.u32 r1, r1, 1; setp.lt.u32 p0, r1, 30; @p0 bra again;"
            ),
        )
    };
    assert_eq!(run(&device, 1024, &thirty("")).unwrap()[0], 30 * 1024);
    assert_eq!(fault(run(&device, 1024, &thirty("membar.gl;"))).kind, FaultKind::RunsForever);
}

#[test]
fn a_grid_that_could_never_end_is_refused_before_it_starts() {
    let device = Device::ptx(&[]);
    let kernel = device.load("k.ptx", &module("", "trap;"), "k").unwrap();
    for grid in [[1 << 26, 1, 1], [i32::MAX as u32, 65_535, 65_535]] {
        // SAFETY: the interpreter checks every access.
        let found = fault(unsafe { kernel.launch(Shape::new(grid, [1024, 1, 1]), &[Parameter::Value(vec![0; 8])]) });
        assert!(found.kind == FaultKind::Limit && found.what.contains("smaller grid"), "{found}");
    }
}

#[test]
fn output_is_kept_up_to_its_limit() {
    let device = frugal();
    device.capture_output();
    run(&device, 2, &module(PRINT, CALL_PRINT)).unwrap();
    assert_eq!(device.take_output(), b"hi\nhi\n");
    assert_eq!(fault(run(&device, 4, &module(PRINT, CALL_PRINT))).kind, FaultKind::Limit);
    assert_eq!(device.take_output(), b"hi\nhi\nhi\nh");
}

#[test]
fn huge_declarations_are_refused_before_they_take_memory() {
    for (functions, body, message) in [
        (".global .b64 a[4000000000][4000000000];", "", "k.ptx:4: a module's variables have at most 33554432 bytes"),
        ("", ".local .b8 a[600000];", "k.ptx:6: a thread has at most 512 KiB"),
        ("", &("{".repeat(100) + &"}".repeat(100)), "k.ptx:6: braces are nested too deep"),
    ] {
        let error = run(&frugal(), 1, &module(functions, body)).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    assert_eq!(
        run(
            &frugal(),
            1,
            &module("", ".reg .b32 many<4000000000>; mov.b32 many3999999999, 5; st.u32 [own], many3999999999;")
        )
        .unwrap(),
        [5]
    );
}
