//! Branches, calls, state spaces and source lines.

use warplab::Engine;
use warplab::device::{Device, FaultKind, Operation};

use super::{fault, module, run};

test_on!([ptx, gpu]: lanes_recurse_to_different_depths, a_table_of_targets_splits_a_warp, generic_addresses_reach_every_space);

fn lanes_recurse_to_different_depths(engine: &Engine) {
    let sum = ".func (.param .b32 total) sum(.param .b32 n) { .reg .pred done; .reg .b32 a, b; .local .u32 kept; \
               ld.param.b32 a, [n]; st.local.u32 [kept], a; mov.b32 b, 0; setp.eq.u32 done, a, 0; @done bra end; \
               { .param .b32 less; .param .b32 rest; sub.u32 a, a, 1; st.param.b32 [less], a; call (rest), sum, (less); \
               ld.param.b32 b, [rest]; } end: ld.local.u32 a, [kept]; add.u32 b, a, b; st.param.b32 [total], b; ret; }";
    let body = ".param .b32 n; .param .b32 total; rem.u32 r0, thread, 7; st.param.b32 [n], r0; call (total), sum, (n);
                ld.param.b32 r0, [total]; st.global.u32 [own], r0;";
    let expected: Vec<u32> = (0..40).map(|thread| (0..=thread % 7).sum()).collect();
    assert_eq!(run(engine.device().unwrap(), 40, &module(sum, body)).unwrap(), expected);
}

fn a_table_of_targets_splits_a_warp(engine: &Engine) {
    let body = "rem.u32 r0, thread, 3; mov.u32 r1, 0; table: .branchtargets two, none, one; brx.idx r0, table;
                two: add.u32 r1, r1, 1; one: { one: add.u32 r1, r1, 1; } none: st.global.u32 [own], r1;";
    assert_eq!(run(engine.device().unwrap(), 4, &module("", body)).unwrap(), [2, 0, 1, 2]);
}

fn generic_addresses_reach_every_space(engine: &Engine) {
    let variables = ".global .u32 g[2] = {0, 1}; .const .u32 c = 20; .global .u64 pointer = generic(g)+4;";
    let body = ".shared .u32 s; .local .u32 l; st.shared.u32 [s], 300; st.local.u32 [l], 4000;
                ld.global.u64 rd0, [pointer]; cvta.const.u64 rd1, c; cvta.shared.u64 rd2, s; cvta.local.u64 rd3, l;
                ld.u32 r0, [rd0]; ld.u32 r1, [rd1]; ld.u32 r2, [rd2]; ld.u32 r3, [rd3];
                isspacep.shared p0, rd2; isspacep.global p1, rd3; @p0 add.u32 r0, r0, r1; @!p1 add.u32 r0, r0, r2;
                add.u32 r0, r0, r3; st.u32 [own], r0;";
    assert_eq!(run(engine.device().unwrap(), 1, &module(variables, body)).unwrap(), [4321]);
}

#[test]
fn lanes_meet_again_after_a_loop_whose_exit_stands_above_it() {
    let body = "mov.u32 r0, 0; bra again; done: activemask.b32 r1; st.global.u32 [own], r1; ret;
                again: add.u32 r0, r0, 1; setp.gt.u32 p0, r0, thread; @p0 bra done; bra again;";
    assert_eq!(run(&Device::ptx(&[]), 32, &module("", body)).unwrap(), [u32::MAX; 32]);
}

#[test]
fn a_report_names_the_callers_line_for_a_header_and_the_line_of_the_ptx() {
    let body = ".loc 1 12 3\n.loc 2 99 1, function_name $L__info_string0, inlined_at 1 12 3\nst.global.u32 [own+4], 1;";
    let files = ".file 1 \"mine.cu\"\n.file 2 \"/cuda/include/atomic.hpp\"\n";
    let found = fault(run(&Device::ptx(&[]), 1, &(module("", body) + files)));
    let at = &found.witnesses[0];
    assert_eq!((found.kind, &*at.file, at.line, at.ptx_line), (FaultKind::OutOfBounds, "mine.cu", 12, Some(8)));
    let at = &fault(run(&Device::ptx(&[]), 1, &module("", body))).witnesses[0];
    assert_eq!((&*at.file, at.line), ("k.ptx", 8));
}

#[test]
fn the_profile_counts_vectors_once_and_local_memory_too() {
    let body =
        ".local .align 16 .b8 depot[16];\nld.global.v4.u32 {r0, r1, r2, r3}, [all];\nst.local.u32 [depot+4], r0;";
    let device = Device::ptx(&[]);
    device.start_profile();
    run(&device, 64, &module("", body)).unwrap();
    let lines: Vec<_> =
        device.take_profile().unwrap().lines.iter().map(|it| (it.line, it.operation, it.requests, it.cost)).collect();
    assert_eq!(lines, [(7, Operation::GlobalLoad, 2, 2), (8, Operation::LocalStore, 2, 8)]);
}

#[test]
fn what_the_interpreter_lacks_is_an_error_with_its_line_even_where_no_thread_goes() {
    for (code, message) in [
        ("wmma.load.a.sync.aligned.row.m16n16k16.f16 {r0}, [all];", "lacks the instruction `wmma.load.a.sync"),
        ("add.relu.s32 r0, r0, r0;", "lacks the instruction `add.relu.s32`"),
        ("ld.mmio.relaxed.sys.u32 r0, [all];", "lacks the instruction `ld.mmio.relaxed.sys.u32`"),
        ("bar.sync 1, 32;", "lacks the instruction `bar.sync` with these operands"),
        ("add.s32 r0, r1;", "lacks the instruction `add.s32` with these operands"),
        ("mov.u32 r0, %pm0;", "`%pm0` is not declared"),
        ("mov.u32 r8, 0;", "`r8` is not a declared register"),
        ("bra nowhere;", "no label `nowhere`"),
        ("call cudaDeviceSynchronize;", "lacks the function `cudaDeviceSynchronize`"),
    ] {
        let error = run(&Device::ptx(&[]), 1, &module("", &format!("ret;\n{code}"))).unwrap_err().to_string();
        assert!(error.starts_with("k.ptx:7: ") && error.contains(message), "{error}");
    }
}
